/** The page's icons, as paths on a grid of 24 by 24. */

import { icon } from "../base/dom.js";

const PATHS = {
  accept: "M3 13l4 4 9-10M12.5 16l1 1 8-10",
  audit: "M12 3l7 3v5.5c0 4.5-3 7.7-7 9.5-4-1.8-7-5-7-9.5V6zM9 12l2.2 2.2L15 10",
  close: "M7 7l10 10M17 7L7 17",
  done: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M8 12.3l2.8 2.8L16 9.5",
  down: "M12 5v14M6 13l6 6 6-6",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  edit: "M4 20l1-4L16.5 4.5a2.1 2.1 0 0 1 3 3L8 19z",
  history: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 7.5V12l3 2",
  keys: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M9.5 9.5a2.5 2.5 0 1 1 3.6 2.2c-.7.4-1.1.9-1.1 1.8M12 16.8h.01",
  report: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h6",
  sidebar: "M4 5h16v14H4zM9.5 5v14",
  undo: "M8 5L4 9l4 4M4 9h10a5.5 5.5 0 0 1 0 11h-3",
  zoom: "M14 4h6v6M20 4l-6 6M10 20H4v-6M4 20l6-6",
};

/** @param {keyof typeof PATHS} name */
export const glyph = (name) => icon(PATHS[name]);
