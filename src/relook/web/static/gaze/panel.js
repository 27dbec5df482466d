/** The tracker's state as a button, the dialog behind it, and the gaze point. */

import { h, openDialog } from "../base/dom.js";
import { placement } from "./geometry.js";
import { describe, describeCheck } from "./words.js";

export class Panel {
  /** Ways to check the tracker, by the label on their button. @type {Map<string, () => any>} */
  checks = new Map();
  showsPoint = false;
  /** What gaze does on this page. */
  purpose = "";
  #gaze;
  #title = h("span", { role: "status" });
  #source = h("p", { class: "muted" });
  #detail = h("p", { class: "gaze-detail" });
  #accuracy = h("p", { class: "gaze-accuracy" });
  #point = h("div", { class: "gaze-point", popover: "manual", "aria-hidden": true });
  #button = h("button", { class: "gaze-state quiet", onclick: () => this.open() }, this.#title);

  /** @param {import("./index.js").Gaze} gaze @param {Element} mount */
  constructor(gaze, mount) {
    this.#gaze = gaze;
    mount.append(this.#button);
    document.body.append(this.#point);
  }

  draw() {
    const { state, link } = this.#gaze;
    const [tone, title, detail] = describe(state, link.inUse);
    const drift = state?.drift_deg >= 0.1 ? ` Your clicks have corrected ${state.drift_deg.toFixed(1)}° of drift.` : "";
    const write = (element, text) => element.textContent !== text && (element.textContent = text);
    write(this.#title, title);
    write(this.#detail, detail);
    write(this.#source, state?.source ?? "");
    write(this.#accuracy, (state?.check ? describeCheck(state.check) : "") + drift);
    this.#button.dataset.tone = tone;
    this.#button.title = detail;
    const point = this.showsPoint && !document.querySelector(".gaze-stage") && state?.point;
    this.#point.togglePopover(Boolean(point));
    if (point) this.#point.style.translate = placement().toPage(...point).map((at) => `${at}px`).join(" ");
  }

  togglePoint() {
    this.showsPoint = !this.showsPoint;
  }

  open() {
    const { link } = this.#gaze;
    const actions = link.inUse ? [["Use it here", () => link.connect(true)]] : [...this.checks];
    const button = ([label, act], place) =>
      h("button", { class: place ? null : "primary", onclick: () => (dialog.close(), act()) }, label);
    const box = h("input", { type: "checkbox", checked: this.showsPoint, onchange: () => this.togglePoint() });
    const dialog = openDialog(
      "Eye tracker",
      this.#source,
      this.purpose && h("p", {}, this.purpose),
      this.#detail,
      this.#accuracy,
      h("label", { class: "row" }, box, "Show where I am looking"),
      h("div", { class: "row" }, actions.map(button)),
    );
  }
}
