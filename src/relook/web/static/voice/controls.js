/** The microphone's button, mode and level meter. */

import { h, icon, loadStyle, toast } from "../base/dom.js";

const MICROPHONE = "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21";
const HINTS = {
  open: "Point at a card and say its tag, or “add”, “remove”, “skip”, “undo” or “next page”.",
  hold: "Point at a card, hold V, and say its tag. While a card’s menu is open, hold F2.",
};

export class Controls {
  #microphone;
  #prepare;
  #on = false;
  #held = false;
  #button = h(
    "button",
    { class: "quiet tool", "aria-label": "Microphone", title: "Say tags aloud (M)", onclick: () => this.toggle() },
    icon(MICROPHONE),
    h("span", {}, "Voice"),
  );
  #mode = h(
    "select",
    { "aria-label": "Microphone mode", onchange: () => this.#choose(this.#mode.value) },
    h("option", { value: "open" }, "Open microphone"),
    h("option", { value: "hold" }, "Hold V to talk"),
  );
  #meter = h("progress", { "aria-label": "Microphone level", max: 1, value: 0 });
  #loading = h("span", { class: "muted loading", role: "status" }, "Loading the speech model…");
  element = h("div", { id: "voice", class: "row" }, this.#button, this.#meter, this.#mode, this.#loading);

  /** @param {import("./microphone.js").Microphone} microphone @param {() => Promise<void>} prepare loads the model */
  constructor(microphone, prepare) {
    loadStyle(new URL("./voice.css", import.meta.url));
    this.#microphone = microphone;
    this.#prepare = prepare;
    microphone.mode = this.#mode.value;
    microphone.addEventListener("level", ({ detail }) => (this.#meter.value = detail));
    microphone.addEventListener("lost", ({ detail }) => this.#fail(detail));
    this.#show("off");
  }

  toggle() {
    return this.#on ? this.#stop() : this.#start();
  }

  /** Holding the key while the microphone is off turns it on, to be held to talk. */
  press() {
    this.#held = true;
    if (this.#on) return this.#microphone.press();
    this.#microphone.mode = this.#mode.value = "hold";
    this.#start();
  }

  release() {
    this.#held = false;
    this.#microphone.release();
  }

  async #start() {
    this.#show("opening");
    try {
      await this.#microphone.open();
      if (!this.#on) return;
      if (this.#held) this.#microphone.press();
      this.#show("loading");
      toast(HINTS[this.#mode.value]);
      await this.#prepare();
      if (this.#on) this.#show("ready");
    } catch (error) {
      this.#fail(error.message);
    }
  }

  #stop() {
    this.#microphone.close();
    this.#show("off");
    this.element.dispatchEvent(new Event("off"));
  }

  #fail(message) {
    this.#stop();
    toast(`${message} The keys still work.`, { bad: true });
  }

  #choose(mode) {
    this.#microphone.mode = mode;
    // A focused list would keep the keys to itself.
    this.#mode.blur();
    toast(HINTS[mode]);
  }

  /** @param {"off" | "opening" | "loading" | "ready"} state */
  #show(state) {
    this.#on = state !== "off";
    this.element.dataset.state = state;
    this.#button.setAttribute("aria-pressed", this.#on);
  }
}
