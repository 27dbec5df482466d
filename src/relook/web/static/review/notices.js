/** Lines above the cards that stay until their cause is gone. */

import { h } from "../base/dom.js";
import { glyph } from "./icons.js";

const area = document.getElementById("notices");

/** Shows a notice in place of the last one on that subject. @param {string} subject @param {string} [text] */
export function notice(subject, text, { bad = true } = {}) {
  area.querySelector(`[data-subject="${subject}"]`)?.remove();
  if (!text) return;
  const dismiss = h("button", { class: "icon quiet", "aria-label": "Dismiss", onclick: () => notice(subject) }, glyph("close"));
  area.append(h("div", { class: bad ? "notice bad" : "notice", "data-subject": subject }, h("p", {}, text), dismiss));
}
