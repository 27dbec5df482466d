/** Which card the keys act on: the one pointed at or focused, whichever came last. */

import { announce } from "../base/dom.js";
import { pictureOf } from "./card.js";
import { cardOf, cardsInOrder, scroller } from "./grid.js";
import { cards, emit, on, state } from "./state.js";
import { count } from "./words.js";

/** @typedef {import("./state.js").Card} Card */

/** @param {Card | null} card */
function indicate(card) {
  if (card === state.indicated) return;
  state.indicated?.element.classList.remove("indicated");
  state.indicated = card;
  card?.element.classList.add("indicated");
  const twins = card?.twins ?? [];
  for (const other of cards()) other.element.classList.toggle("twin", twins.includes(other));
  emit("indicated");
}

/** @param {Card | undefined} card */
export function focusCard(card) {
  if (!card) return;
  pictureOf(card).focus({ preventScroll: true });
  indicate(card);
  card.element.scrollIntoView({ block: "nearest" });
}

/** Moves through the cards in reading order. @param {1 | -1} direction */
export function moveAlong(direction) {
  const order = cardsInOrder();
  focusCard(state.indicated ? order[order.indexOf(state.indicated) + direction] : order[0]);
}

/** Moves to the nearest card of the row below or above. @param {1 | -1} direction */
export function moveAcross(direction) {
  if (!state.indicated) return moveAlong(1);
  const from = state.indicated.element.getBoundingClientRect();
  const reach = (card) => {
    const to = card.element.getBoundingClientRect();
    return { card, down: (to.top - from.top) * direction, across: Math.abs(to.left + to.right - from.left - from.right) };
  };
  const beyond = cards().map(reach).filter(({ down }) => down > from.height / 2);
  focusCard(beyond.sort((a, b) => a.down - b.down || a.across - b.across)[0]?.card);
}

// Scrolling under a resting pointer fires no pointermove, so it leaves the keyboard's card alone.
scroller.addEventListener("pointermove", (event) => indicate(cardOf(event.target)));
scroller.addEventListener("focusin", (event) => {
  const card = cardOf(event.target);
  if (!card) return;
  indicate(card);
  // Tab stops at one card only; the arrows do the rest.
  for (const other of cards()) pictureOf(other).tabIndex = other === card ? 0 : -1;
});

on("page", () => {
  indicate(null);
  if (!state.page) return;
  pictureOf(cardsInOrder()[0]).tabIndex = 0;
  if (!document.querySelector("dialog[open]")) scroller.focus({ preventScroll: true });
  announce(`A new page: ${count(cards().length, "card")} in ${count(state.page.groups.length, "group")}.`);
});
