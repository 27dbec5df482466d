/** Answers that are not sent yet. The browser keeps them through a reload or a failed save. */

import { cards, emit, oneTag, state } from "./state.js";

/** @typedef {import("./state.js").Card} Card @typedef {import("./state.js").Mark} Mark */
/** @typedef {import("./state.js").Group} Group */

/** A card that is less likely than this to be wrong gets suggestions only on request. */
const WORTH_SUGGESTING = 0.1;

/** @type {[Card, Mark | undefined][][]} for each step on this page, the marks that it replaced */
let steps = [];

const sameTags = (a, b) => a.length === b.length && a.every((tag) => b.includes(tag));
const without = (tags, ...unwanted) => tags.filter((tag) => !unwanted.includes(tag));

/** @param {Card} card */
export const markOf = (card) => state.marks.get(card.id);

/** The card's tags, were the page saved now. @param {Card} card */
export const tagsOf = (card) => markOf(card)?.tags ?? card.tags;

/** @param {[Card, Mark | undefined][]} changes */
function put(changes) {
  for (const [card, mark] of changes) {
    const matters = mark && (mark.skipped || mark.excluded || !sameTags(mark.tags, card.tags));
    if (matters) state.marks.set(card.id, mark);
    else state.marks.delete(card.id);
  }
  store(changes.map(([card]) => [card, markOf(card)]));
  for (const [card] of changes) emit("mark", { card });
}

/** @param {[Card, Mark | undefined][]} changes */
function step(changes) {
  // Speech can be recognised after its card has gone.
  const current = changes.filter(([card]) => cards().includes(card));
  if (state.turning || !current.length) return;
  steps.push(current.map(([card]) => [card, markOf(card)]));
  put(current);
}

/** @param {Card} card @param {string} tag @returns {Mark} */
function choosing(card, tag) {
  // An item that was given a second tag keeps it, even where all others have one.
  if (oneTag() && card.tags.length < 2) return { tags: [tag] };
  const others = without(tagsOf(card), markOf(card)?.chosen, card.problem === "wrong" ? card.tag : null);
  return others.includes(tag) ? { tags: others } : { tags: [...others, tag], chosen: tag };
}

/** The answer that the question fears: the tag is wrong, or is missing. @param {Card} card @returns {Mark} */
const flagging = (card) => ({
  tags: card.problem === "wrong" ? without(card.tags, card.tag) : [...card.tags, card.tag],
});

/** The tag that Relook would put in place of a wrong one. With several tags an image, it would only remove. */
export const replacementFor = (card) =>
  oneTag() && card.problem === "wrong" && card.probability >= WORTH_SUGGESTING ? card.suggestions[0] : undefined;

/** The unmarked cards that accepting their group would change. None that nobody has seen. @param {Group} group */
export const suggestedIn = (group) =>
  group.cards.filter((card) => state.seen.has(card.id) && !markOf(card) && (!oneTag() || card.problem === "missing" || replacementFor(card)));

/** Each of these takes a card, and some a tag. */
export const flag = (card) => step([[card, flagging(card)]]);
export const clear = (card) => step([[card, undefined]]);
export const setTag = (card, tag) => step([[card, choosing(card, tag)]]);
export const removeTag = (card, tag = card.tag) => step([[card, { tags: without(tagsOf(card), tag) }]]);
export const skip = (card) => step([[card, { tags: card.tags, skipped: true }]]);
export const exclude = (card) => step([[card, { tags: card.tags, excluded: true }]]);

/** @param {Card} card @param {string} tag */
export function addTag(card, tag) {
  step([[card, { tags: state.project.one_tag_only ? [tag] : [...without(tagsOf(card), tag), tag] }]]);
}

/** Takes the suggestion on the `open` cards, or clears `all` if none is open. @param {Card[]} open @param {Card[]} all */
function accept(open, all) {
  const suggested = (card) => (replacementFor(card) ? choosing(card, replacementFor(card)) : flagging(card));
  step(open.length ? open.map((card) => [card, suggested(card)]) : all.map((card) => [card, undefined]));
}

/** @param {Group} group */
export const acceptGroup = (group) => accept(suggestedIn(group), group.cards);

export function acceptPage() {
  const likely = (card) => card.probability >= WORTH_SUGGESTING;
  accept(state.page?.groups.flatMap(suggestedIn).filter(likely) ?? [], cards());
}

/** Takes back the last step on this page. @returns {boolean} whether there was one */
export function stepBack() {
  const last = steps.pop();
  if (last) put(last);
  return Boolean(last);
}

/** Begins a page, with the marks that its cards had when they were last shown. */
export function restoreMarks() {
  const kept = stored();
  steps = [];
  state.marks.clear();
  for (const card of cards()) {
    const { base, mark } = kept[keyOf(card)] ?? {};
    // A mark made on other tags would overwrite whatever changed them.
    if (mark && sameTags(base, card.tags)) state.marks.set(card.id, mark);
  }
}

const keyOf = (card) => JSON.stringify([card.item, card.tag]);
const storageKey = () => `relook marks ${state.project.key} ${state.project.reviewer}`;

function stored() {
  try {
    return JSON.parse(localStorage.getItem(storageKey())) ?? {};
  } catch {
    return {};
  }
}

/** Keeps marks in the browser, or forgets those that are undefined. @param {[Card, Mark | undefined][]} marks */
export function store(marks) {
  const kept = stored();
  for (const [card, mark] of marks) kept[keyOf(card)] = mark && { base: card.tags, mark };
  try {
    if (Object.values(kept).some(Boolean)) localStorage.setItem(storageKey(), JSON.stringify(kept));
    else localStorage.removeItem(storageKey());
  } catch {
    // With storage switched off, marks last until a reload.
  }
}
