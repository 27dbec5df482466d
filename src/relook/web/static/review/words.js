/** How numbers, questions and changes are put into words. */

import { short } from "./names.js";

/** @param {number} value */
export const number = (value) => Math.round(value).toLocaleString("en");

/** @param {number} value @param {string} noun */
export const count = (value, noun) => `${number(value)} ${noun}${Math.round(value) === 1 ? "" : "s"}`;

/** The names of the tags that come and go. @param {string[]} before @param {string[]} after */
export const difference = (before, after) => ({
  added: after.filter((tag) => !before.includes(tag)).map(short),
  removed: before.filter((tag) => !after.includes(tag)).map(short),
});

/** A change as a short phrase. @param {string[]} before @param {string[]} after */
export function changeInWords(before, after) {
  const { added, removed } = difference(before, after);
  if (added.length && removed.length) return `${removed.join(", ")} → ${added.join(", ")}`;
  return added.length ? `Add ${added.join(", ")}` : `Not ${removed.join(", ")}`;
}

/** The words that come before the tag. @param {import("./state.js").Group} group */
export function question({ problem, cards }) {
  const one = cards.length === 1;
  if (problem === "wrong") return one ? "Is this" : "Are these all";
  const also = cards.some((card) => card.tags.length) ? " also" : "";
  return one ? `Does this${also} show` : `Do these${also} show`;
}
