/** One card: its picture, what has been said of it, and what a click does. */

import { announce, fill, h } from "../base/dom.js";
import { closeChooser, isChoosing, openChooser } from "./chooser.js";
import { glyph } from "./icons.js";
import * as marks from "./marks.js";
import { short } from "./names.js";
import { thumbnail } from "./pictures.js";
import { on, state } from "./state.js";
import { changeInWords, difference } from "./words.js";
import { zoom } from "./zoom.js";

/** @typedef {import("./state.js").Card} Card */

/** Marks an unmarked card, and offers tags for it. A missing tag needs no choice, so it only toggles. */
export function press(card) {
  if (isChoosing(card) || (card.problem === "missing" && marks.markOf(card))) {
    closeChooser();
    return marks.clear(card);
  }
  if (!marks.markOf(card)) marks.flag(card);
  if (card.problem === "wrong") openChooser(card);
}

/** Builds `card.element`. @param {Card} card */
export function buildCard(card) {
  const tool = (name, label, act) =>
    h("button", { class: "icon", tabindex: -1, title: label, "aria-label": label, onclick: act }, glyph(name));
  const clicked = () => {
    picture.focus({ preventScroll: true });
    press(card);
  };
  const image = thumbnail(card.id, { onerror: () => fill(picture, "This image could not be shown") });
  const picture = h("button", { class: "picture", tabindex: -1, onclick: clicked }, image);
  card.element = h(
    "article",
    { class: "card", "data-id": card.id, "data-file": card.file, "data-tag": card.tag },
    picture,
    h(
      "div",
      { class: "badges" },
      card.machine_tagged && h("span", { class: "machine" }, "auto-tagged"),
      card.twinNumber > 0 && h("span", { class: "duplicate" }, `duplicate ${card.twinNumber}`),
      card.second_look && h("span", {}, "second look"),
    ),
    h(
      "div",
      { class: "tools" },
      tool("edit", "Choose a tag (T)", () => openChooser(card)),
      tool("zoom", "Zoom (Z)", () => zoom(card)),
    ),
    h("div", { class: "caption" }),
    h("p", { class: "note", role: "status" }),
  );
  paint(card);
}

/** @param {Card} card */
export const pictureOf = (card) => card.element.querySelector(".picture");

/** @param {Card} card */
function answerInWords(card) {
  const mark = marks.markOf(card);
  if (mark?.excluded) return "Excluded";
  if (mark?.skipped) return "Unsure";
  return mark ? changeInWords(card.tags, mark.tags) : "No change";
}

/** @param {Card} card */
function caption(card) {
  const mark = marks.markOf(card);
  if (mark) {
    const { added, removed } = difference(card.tags, mark.tags);
    const words = answerInWords(card);
    const brief = added.length ? `${removed.length ? "→" : "+"}\u00a0${added.join(", ")}` : words;
    return h("span", { class: "answer", title: words }, brief);
  }
  const tag = marks.replacementFor(card);
  if (!tag) return null;
  const label = `Change to ${tag}`;
  const take = () => marks.setTag(card, tag);
  return h("button", { class: "suggestion", tabindex: -1, title: label, "aria-label": label, onclick: take }, `${short(tag)}?`);
}

/** @param {Card} card */
function paint(card) {
  const mark = marks.markOf(card);
  const { classList } = card.element;
  classList.toggle("skipped", Boolean(mark?.skipped));
  classList.toggle("excluded", Boolean(mark?.excluded));
  classList.toggle("changed", Boolean(mark && !mark.skipped && !mark.excluded));
  fill(card.element.querySelector(".caption"), caption(card));
  const tagged = card.tags.length ? `tagged ${card.tags.join(", ")}` : "untagged";
  const by = card.machine_tagged ? " by Relook" : "";
  const [twin] = card.twins;
  const like = twin ? `, nearly the same as ${twin.item}` : "";
  pictureOf(card).setAttribute("aria-label", `${card.item}, ${tagged}${by}${like}. ${answerInWords(card)}`);
  pictureOf(card).setAttribute("aria-pressed", Boolean(mark));
}

on("mark", ({ card }) => {
  paint(card);
  if (card === state.indicated) announce(answerInWords(card));
});
