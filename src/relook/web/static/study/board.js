/** One page of images, with a menu or a click for each. */

import { fill, h } from "../base/dom.js";
import { tagList } from "./sheets.js";

/** @typedef {(image: number, how: "click" | "clear" | "menu", tag?: string) => void} OnMark */

export class Board {
  /** @type {Map<number, HTMLElement>} */
  figures = new Map();
  /** Each image clicked, and when. */
  #clicks = [];
  #notes = new Map();
  #state;
  #onMark;

  /** @param {import("./main.js").State} state @param {OnMark} onMark */
  constructor(state, onMark) {
    this.id = state.page.id;
    this.#onMark = onMark;
    this.#state = state;
    state.page.images.forEach(({ id }, place) => this.figures.set(id, this.#figure(id, place + 1)));
    this.element = h(
      "section",
      { class: "board stack", "data-page": this.id },
      h("h1", {}, `Which of these do not show “${state.tag}”?`),
      state.variant !== "baseline" && tagList(state.vocabulary),
      h("div", { class: "images" }, [...this.figures.values()]),
    );
    this.update(state);
  }

  /** Resolves once every image can be drawn, so that loading is not counted as the participant's time. */
  loaded() {
    return Promise.allSettled([...this.element.querySelectorAll("img")].map((image) => image.decode()));
  }

  /** The image that speech is about: the last one clicked by then. @param {number} ms @returns {?number} */
  chosenAt(ms) {
    return this.#clicks.findLast((click) => click.ms <= ms)?.id ?? null;
  }

  /** @param {number} id @param {string} text shown beside the image's tag until the next note */
  note(id, text) {
    this.#notes.set(id, text);
    this.update(this.#state);
  }

  /** @param {import("./main.js").State} state */
  update(state) {
    this.#state = state;
    for (const { id, wrong, tag } of state.page.images) {
      const figure = this.figures.get(id);
      figure.classList.toggle("wrong", wrong);
      const chosen = wrong && id === this.chosenAt(Infinity);
      figure.classList.toggle("chosen", chosen);
      const menu = figure.querySelector("select");
      if (menu) {
        menu.value = tag ?? state.tag;
        continue;
      }
      const prompt = chosen ? "Say what it shows" : "Click it, then speak";
      const words = wrong ? [tag, this.#notes.get(id)].filter(Boolean).join(" · ") || prompt : state.tag;
      const undo = h("button", { class: "quiet", onclick: () => this.#clear(id) }, "Undo");
      fill(figure.querySelector("figcaption"), h("span", { class: wrong ? null : "muted" }, words), wrong && undo);
    }
  }

  #clear(id) {
    this.#clicks.push({ id: null, ms: performance.now() });
    this.#notes.delete(id);
    this.#onMark(id, "clear");
  }

  #click(id) {
    this.#clicks.push({ id, ms: performance.now() });
    this.#onMark(id, "click");
  }

  #figure(id, number) {
    const image = h("img", { src: `images/${id}`, alt: `Image ${number}`, draggable: "false" });
    const caption = h("figcaption", { class: "row" });
    if (this.#state.variant !== "baseline") {
      const picture = h("button", { class: "picture", onclick: () => this.#click(id) }, image);
      return h("figure", { "data-id": id }, picture, caption);
    }
    const menu = h(
      "select",
      { "aria-label": `Tag of image ${number}`, onchange: () => this.#onMark(id, "menu", menu.value) },
      this.#state.vocabulary.map((tag) => h("option", { value: tag }, tag)),
    );
    return h("figure", { "data-id": id }, image, fill(caption, menu));
  }
}
