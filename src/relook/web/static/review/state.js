/** The page's one store of state, and the events that tell its parts of a change. */

/**
 * @typedef {object} Card
 * @property {number} id the item's place in the collection
 * @property {string} item
 * @property {string} file
 * @property {boolean} box the item is one box in that file
 * @property {string} tag the tag asked about
 * @property {"wrong" | "missing"} problem
 * @property {string[]} tags the item's saved tags
 * @property {string[]} suggestions
 * @property {number} probability
 * @property {number | null} bundle near-duplicates share it
 * @property {boolean} machine_tagged
 * @property {boolean} second_look it was stared at and passed before
 * @property {Card[]} twins the page's other cards of that bundle
 * @property {number} twinNumber counts the page's sets of twins from 1; 0 without twins
 * @property {HTMLElement} element
 *
 * @typedef {{tag: string, problem: "wrong" | "missing", examples: number[], cards: Card[]}} Group
 * @typedef {{id: string, groups: Group[]}} Page
 * @typedef {{tag: string | null, audit: boolean}} Scope which cards are being reviewed
 * @typedef {{tags: string[], chosen?: string, skipped?: boolean, excluded?: boolean}} Mark an unsent answer
 */

export const state = {
  /** What stays the same for the whole run. */
  project: { key: "", name: "", reviewer: "", team: false, one_tag_only: false, modules: [] },
  /** Counts, the curve and all that needs attention, as of the last save. */
  status: null,
  /** How far the features have come. */
  indexing: { ready: false, running: false, step: "", done: 0, total: 0, error: null },
  /** @type {Scope} */
  scope: { tag: null, audit: false },
  /** @type {Page | null} */
  page: null,
  /** There is no page because the first features are still being computed. */
  waiting: false,
  /** @type {Map<number, Mark>} by card id */
  marks: new Map(),
  /** @type {Set<number>} cards that have been on screen, with their picture */
  seen: new Set(),
  /** @type {Card | null} the card pointed at or focused, whichever came last */
  indicated: null,
  /** A request that will bring another page is under way. */
  turning: false,
};

const events = new EventTarget();

/** @typedef {"page" | "indicated" | "mark" | "saved" | "seen" | "status" | "turning"} EventName */

/** @param {EventName} name @param {(detail: any) => void} listener */
export const on = (name, listener) => events.addEventListener(name, (event) => listener(event.detail));

/** @param {EventName} name */
export const emit = (name, detail = {}) => events.dispatchEvent(new CustomEvent(name, { detail }));

/** @returns {Card[]} */
export const cards = () => state.page?.groups.flatMap((group) => group.cards) ?? [];

/** Items came with one tag at most, so choosing a tag replaces the old one. */
export const oneTag = () => state.status.one_tag;

/** @param {Card} card */
export const groupOf = (card) => state.page.groups.find((group) => group.cards.includes(card));

/** Every tag, with those made on this page. @returns {string[]} */
export function vocabulary() {
  const saved = state.status.tags.map((row) => row.tag);
  return [...new Set([...saved, ...[...state.marks.values()].flatMap((mark) => mark.tags)])];
}
