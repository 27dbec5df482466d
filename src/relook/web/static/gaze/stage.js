/** A blank stage over the page, for dots and pictures. Escape leaves it. */

import { fill, h } from "../base/dom.js";

const CROSS_MS = 700;
const LATE_SAMPLES_MS = 150;
/** The centre first, then round the edge in long steps, so that no dot can be taken for the last. */
const DOTS = [[50, 50], [8, 12], [92, 50], [8, 88], [50, 12], [92, 88], [8, 50], [92, 12], [50, 88]];
const DOT_MS = 1100;

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

let picturesShown = 0;

export class Stage {
  /** @param {string} title */
  constructor(title) {
    this.dialog = h("dialog", { class: "gaze-stage", "aria-label": title, onclose: () => this.dialog.remove() });
    // The page beneath must not take a key meant for the stage as a decision.
    this.dialog.addEventListener("keydown", (event) => event.stopPropagation());
    document.body.append(this.dialog);
    this.dialog.showModal();
  }

  get open() {
    return this.dialog.open;
  }

  close() {
    this.dialog.close();
  }

  /** Shows a line, for a while if `ms` is given. @param {string} text */
  async say(text, ms = 0) {
    fill(this.dialog, h("p", { role: "status" }, text));
    await pause(ms);
  }

  /**
   * Shows the dots in turn.
   * @param {(x: number, y: number) => number[]} toScreen
   * @returns {Promise<number[][]>} for each, where it was on the screen, and from when to when
   */
  async showDots(toScreen) {
    const shown = [];
    for (const [left, top] of DOTS) {
      if (!this.open) break;
      const dot = h("div", { class: "gaze-dot" });
      Object.assign(dot.style, { left: `${left}%`, top: `${top}%`, animationDuration: `${DOT_MS}ms` });
      fill(this.dialog, dot);
      const { x, y, width, height } = dot.getBoundingClientRect();
      const startMs = performance.now();
      await pause(DOT_MS);
      shown.push([...toScreen(x + width / 2, y + height / 2), startMs, performance.now()]);
    }
    await pause(LATE_SAMPLES_MS);
    return shown;
  }

  /**
   * Shows a cross and then a picture, as large as fits, while `gaze` watches it.
   * @param {import("./index.js").Gaze} gaze @param {string} url @param {number} ms
   * @returns {Promise<string>} the id under which the server holds this viewing
   */
  async showPicture(gaze, url, ms) {
    const picture = h("img", { src: url, alt: "", draggable: "false" });
    fill(this.dialog, h("div", { class: "gaze-cross" }));
    await Promise.all([picture.decode(), pause(CROSS_MS)]);
    picture.style.width = `min(100vw, ${(100 * picture.naturalWidth) / picture.naturalHeight}vh)`;
    fill(this.dialog, picture);
    const id = `picture ${performance.timeOrigin} ${++picturesShown}`;
    await gaze.watchFor(id, () => new Map([[0, picture]]), ms);
    fill(this.dialog, h("div", { class: "gaze-cross" }));
    await pause(LATE_SAMPLES_MS);
    // Once this is answered, the server has read every message before it.
    await gaze.link.ask("state");
    return id;
  }
}
