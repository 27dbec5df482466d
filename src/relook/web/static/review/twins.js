/** Near-duplicates on the page, and an order of cards that keeps like with like. */

import { replacementFor } from "./marks.js";
import { cards } from "./state.js";

/** @typedef {import("./state.js").Card} Card */

/** The page's other cards that show nearly the same picture. @param {Card} card */
export const twinsOf = (card) =>
  card.bundle === null ? [] : cards().filter((other) => other !== card && other.bundle === card.bundle);

/** Counts from 1 on each page, and is 0 for a card without twins. @param {Card} card */
export function setNumber(card) {
  if (!twinsOf(card).length) return 0;
  const sets = new Set(cards().filter((other) => twinsOf(other).length).map((other) => other.bundle));
  return [...sets].indexOf(card.bundle) + 1;
}

/** Twins side by side, then cards with the same suggestion, and otherwise as they were. @param {Card[]} group */
export function likeWithLike(group) {
  const sets = [...Map.groupBy(group, (card) => card.bundle ?? card).values()];
  return [...Map.groupBy(sets, ([first]) => replacementFor(first)).values()].flat(2);
}
