/** Near-duplicates on the page, and an order of cards that keeps like with like. */

import { replacementFor } from "./marks.js";
import { cards } from "./state.js";

/** @typedef {import("./state.js").Card} Card */

/** @param {Card[]} some @returns {Card[][]} */
const bundled = (some) => [...Map.groupBy(some, (card) => card.bundle ?? card).values()];

/** Gives each card of a new page its `twins` and its `twinNumber`. */
export function findTwins() {
  let number = 0;
  for (const set of bundled(cards())) {
    const twinNumber = set.length > 1 ? ++number : 0;
    for (const card of set) Object.assign(card, { twins: set.filter((other) => other !== card), twinNumber });
  }
}

/** Twins side by side, then cards with the same suggestion, and otherwise as they were. @param {Card[]} group */
export const likeWithLike = (group) => [...Map.groupBy(bundled(group), ([first]) => replacementFor(first)).values()].flat(2);
