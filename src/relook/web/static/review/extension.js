/** What voice and gaze may do on the page. Each is a module whose `start(review)` is called with this. */

import { openChooser } from "./chooser.js";
import { BINDINGS } from "./keys.js";
import { addTag, markOf, removeTag, setTag, skip } from "./marks.js";
import { notice } from "./notices.js";
import { cards, on, state, vocabulary } from "./state.js";
import { save, submitHooks, undo } from "./turning.js";

/** @typedef {import("./state.js").Card} Card */

const review = {
  cards,
  on,
  setTag,
  addTag,
  removeTag,
  skip,
  undo,
  nextPage: save,
  offer: openChooser,

  /** @returns {string | null} */
  get pageId() {
    return state.page?.id ?? null;
  },
  get vocabulary() {
    return vocabulary();
  },
  /** A dialog is open, or a save is under way. */
  get busy() {
    return state.turning || Boolean(document.querySelector("dialog[open]"));
  },
  /** Puts a control in the bar. @param {HTMLElement} element */
  toolbar: (element) => document.getElementById("extensions").append(element),
  /** @param {Card} card */
  isMarked: (card) => Boolean(markOf(card)),
  /** It is marked as unsure or as junk. @param {Card} card */
  isSetAside: (card) => Boolean(markOf(card)?.skipped || markOf(card)?.excluded),
  /** The card that is pointed at or focused. @returns {Card | null} */
  indicated: () => state.indicated,
  /** A line on a card. Empty text clears it. @param {Card} card @param {string} text */
  note: (card, text) => (card.element.querySelector(".note").textContent = text),
  /** Adds `unseen`, `second_look` and `gaze` to each save. @param {(typeof submitHooks)[number]} hook */
  beforeSubmit: (hook) => submitHooks.push(hook),
  /** @param {{key: string, label: string, down: () => void, up?: () => void}} binding */
  key: ({ key, ...binding }) => (BINDINGS["Voice and gaze"] ??= []).push({ keys: [key], ...binding }),
};

/** @param {string[]} modules paths under static/ */
export function startExtensions(modules) {
  for (const path of modules) {
    import(`../${path}`)
      .then((module) => module.start(review))
      .catch((error) => {
        notice("extension", `Part of the page could not start (${path}): ${error.message}`);
        reportError(error);
      });
  }
}
