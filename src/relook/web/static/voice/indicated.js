/** Which card was indicated when speech began. */

/**
 * @typedef {import("../review/state.js").Card} Card
 * @typedef {(times: {startMs: number, endMs: number}) => ?number | Promise<?number>} Indicator gives a card's id
 */

/** A hand that moved this recently says more than the eyes do. */
const HAND_WINS_MS = 1500;
const MEMORY_MS = 30_000;

/** @type {Set<Indicator>} */
const indicators = new Set();

/** Adds another way to tell, such as gaze. @param {Indicator} indicator @returns {() => void} removes it */
export function addIndicator(indicator) {
  indicators.add(indicator);
  return () => indicators.delete(indicator);
}

/** Remembers where the pointer and the focus have been. */
export class Trail {
  #review;
  /** @type {{atMs: number, card: Card | null, byHand: boolean, choosing: boolean, cards: Card[], pageId: ?string}[]} */
  #steps = [];

  /** @param {object} review see review/extension.js */
  constructor(review) {
    this.#review = review;
    // The page's own listeners are nearer to the cards, so they have run by now.
    for (const name of ["pointermove", "click", "focusin"]) document.addEventListener(name, () => this.#note(true));
    review.on("page", () => this.#note(false));
    this.#note(false);
  }

  #note(byHand) {
    const [atMs, cards, { pageId }] = [performance.now(), this.#review.cards(), this.#review];
    const card = this.#review.indicated() ?? cards.find(({ element }) => element.matches(".choosing, :focus-within")) ?? null;
    this.#steps.push({ atMs, card, byHand, choosing: Boolean(card?.element.matches(".choosing")), cards, pageId });
    while (this.#steps[1]?.atMs < atMs - MEMORY_MS) this.#steps.shift();
  }

  /** The page that was shown at that time, and what the hand indicated on it. @param {number} ms */
  at(ms) {
    return this.#steps.findLast(({ atMs }) => atMs <= ms) ?? this.#steps[0];
  }

  /** @param {{startMs: number, endMs: number}} times @returns {Promise<Card | null>} */
  async cardFor({ startMs, endMs }) {
    const { atMs, card, byHand, choosing, cards } = this.at(startMs);
    if (card && (choosing || (byHand && startMs - atMs < HAND_WINS_MS))) return card;
    for (const indicator of indicators) {
      const id = await indicator({ startMs, endMs });
      const other = cards.find((each) => each.id === id);
      if (other) return other;
    }
    return card;
  }
}
