/** The page of cards: groups under their questions, sized to the window. */

import { fill, h } from "../base/dom.js";
import { buildCard, pictureOf } from "./card.js";
import { examplesButton } from "./examples.js";
import { glyph } from "./icons.js";
import { acceptGroup, markOf, replacementFor, suggestedIn } from "./marks.js";
import { short } from "./names.js";
import { pack } from "./packing.js";
import { aspectOf } from "./pictures.js";
import { cards, emit, on, oneTag, state } from "./state.js";
import { findTwins, likeWithLike } from "./twins.js";
import { question } from "./words.js";

/** @typedef {import("./state.js").Card} Card @typedef {import("./state.js").Group} Group */

export const scroller = document.getElementById("cards");

const MARGIN = 12;
const LEAST_WIDTH = 160;
const PICTURE_HEIGHTS = [108, 320];
/** Narrower or wider pictures are shown whole, inside a frame of this shape. */
const ASPECTS = [0.72, 2.4];
/** The characters that fit under a picture. */
const ONE_LINE = 22;
const METRICS = {
  gap: 8,
  groupGap: 10,
  header: (pictureHeight) => Math.round(Math.min(96, Math.max(50, pictureHeight * 0.38))),
};

/** @type {HTMLElement[]} one for each of the page's groups */
let sections = [];
/** The reviewer's own least height for a picture, in pixels. */
let wantedHeight = 0;
let pictureHeight = 0;

/** A verb, and the words that follow it where there is room. @param {Group} group */
function acceptLabel(group) {
  const several = group.cards.length > 1;
  if (!suggestedIn(group).length && group.cards.some(markOf)) return ["Clear", " marks"];
  if (group.problem === "missing") return ["Add", several ? " to all" : ""];
  return oneTag() ? ["Accept", several ? " suggestions" : ""] : ["Remove", several ? " from all" : ""];
}

/** @param {Group} group @param {HTMLElement} section */
function labelAccept(group, section) {
  const button = section.querySelector(".accept");
  const [verb, rest] = acceptLabel(group);
  button.disabled = !suggestedIn(group).length && !group.cards.some(markOf);
  const title = `${verb}${rest} (A)`;
  if (button.title === title) return;
  button.title = title;
  button.setAttribute("aria-label", `${verb}${rest}: ${group.tag}`);
  fill(button, glyph(verb === "Clear" ? "close" : "accept"), h("span", {}, verb, h("span", {}, rest)));
}

/** @param {Group} group @param {number} place */
function buildGroup(group, place) {
  group.cards = likeWithLike(group.cards);
  group.cards.forEach(buildCard);
  return h(
    "section",
    { class: `group ${group.problem}`, role: "group", "aria-labelledby": `question-${place}` },
    h(
      "header",
      {},
      h("h2", { id: `question-${place}`, title: group.tag }, question(group), " ", h("span", {}, h("b", {}, short(group.tag)), "?")),
      group.examples.length > 0 && examplesButton(group),
      h("button", { class: "accept quiet", tabindex: -1, onclick: () => acceptGroup(group) }),
    ),
    h("div", { class: "pictures" }, group.cards.map((card) => card.element)),
  );
}

/** Room for the tag on two lines at most, an example, and for several cards a button. @param {Group} group */
function questionWidth({ tag, cards }) {
  const tagWidth = Math.min(200, 8 * Math.max(12, short(tag).length / 1.6));
  return Math.round(tagWidth) + (cards.length > 1 ? 140 : 64);
}

/** Room for a suggestion under each picture, on two lines where names are long. */
function captionHeight() {
  if (!oneTag()) return 0;
  return cards().some((card) => short(replacementFor(card) ?? "").length > ONE_LINE) ? 32 : 18;
}

function arrange() {
  if (!state.page) return;
  const { groups } = state.page;
  const shape = (card) => Math.min(ASPECTS[1], Math.max(ASPECTS[0], aspectOf(card.id) ?? 4 / 3));
  const aspects = groups.map((group) => group.cards.map(shape));
  const metrics = { ...METRICS, caption: captionHeight(), questionWidths: groups.map(questionWidth) };
  // A scroll bar, if one is needed, takes the right margin.
  const width = Math.max(LEAST_WIDTH, scroller.offsetWidth - 2 * MARGIN);
  const range = wantedHeight ? [wantedHeight, wantedHeight] : PICTURE_HEIGHTS;
  const packing = pack(aspects, { width, height: scroller.clientHeight - 2 * MARGIN }, range, metrics);
  pictureHeight = packing.pictureHeight;

  const board = h("div", { class: "board", "data-caption": metrics.caption || null });
  const { gap, caption, header } = metrics;
  setPixels(board, { width, height: packing.height, margin: MARGIN, "--gap": gap, "--caption": caption, "--header": header(pictureHeight) });
  const focused = document.activeElement;
  for (const { group, pictureHeight: height, ...box } of packing.places) {
    for (const card of groups[group].cards) setPixels(card.element, { width: Math.floor(shape(card) * height) });
    setPixels(sections[group], { ...box, "--picture": height });
    board.append(sections[group]);
  }
  fill(scroller, board);
  if (scroller.contains(focused)) focused.focus({ preventScroll: true });
  noteSeen();
}

/** @param {HTMLElement} element @param {Record<string, number>} lengths */
function setPixels(element, lengths) {
  for (const [name, pixels] of Object.entries(lengths)) element.style.setProperty(name, `${pixels}px`);
}

/** Makes pictures larger or smaller by a factor. Zero fits them to the window again. @param {number} factor */
export function resizePictures(factor) {
  wantedHeight = factor && Math.round(Math.min(480, Math.max(64, pictureHeight * factor)));
  arrange();
}

/** Records the cards that are on screen with their picture. Only those can be confirmed. */
export function noteSeen() {
  const view = scroller.getBoundingClientRect();
  for (const card of cards()) {
    const image = pictureOf(card).querySelector("img");
    const { top, bottom, height } = pictureOf(card).getBoundingClientRect();
    const visible = Math.min(bottom, view.bottom) - Math.max(top, view.top);
    if (image?.naturalWidth && visible >= 0.6 * Math.min(height, view.height)) state.seen.add(card.id);
  }
  emit("seen");
}

/** @param {Element | null} element @returns {Card | null} */
export const cardOf = (element) => cards().find((card) => card.element.contains(element)) ?? null;

/** The cards in reading order. */
export const cardsInOrder = () => [...scroller.querySelectorAll(".card")].map(cardOf);

on("page", () => {
  if (!state.waiting) scroller.dataset.page = state.page?.id ?? "";
  findTwins();
  sections = state.page?.groups.map(buildGroup) ?? [];
  arrange();
  scroller.scrollTop = 0;
  state.seen.clear();
  noteSeen();
});
for (const event of ["mark", "seen"]) on(event, () => state.page?.groups.forEach((group, place) => labelAccept(group, sections[place])));
scroller.addEventListener("scroll", noteSeen, { passive: true });
scroller.addEventListener("load", noteSeen, { capture: true });
new ResizeObserver(arrange).observe(scroller, { box: "border-box" });
