/** The small menu beside a card: suggestions, a search of all tags, and the other answers. */

import { fill, h } from "../base/dom.js";
import { chip } from "./editing.js";
import { examplesOf, pictured } from "./examples.js";
import * as marks from "./marks.js";
import { short } from "./names.js";
import { fold, search } from "./search.js";
import { on, oneTag, state, vocabulary } from "./state.js";

/** @typedef {import("./state.js").Card} Card */
/** @typedef {{label: string, tag?: string, key?: string, other?: boolean, act: (also: boolean) => void}} Option */

const SHOWN = 6;
const EXAMPLES = 3;

const input = h("input", {
  role: "combobox",
  "aria-label": "Search tags, or make a new one",
  "aria-controls": "options",
  "aria-expanded": true,
  "aria-autocomplete": "list",
  autocomplete: "off",
  spellcheck: "false",
  maxlength: 200,
  oninput: list,
  onkeydown: pressed,
});
const options = h("div", { id: "options", role: "listbox", "aria-label": "Answers" });
const chips = h("div", { class: "chips" });
const typical = h("div", { class: "typical", "aria-hidden": true });
const menu = h("div", { id: "chooser", role: "dialog", "aria-label": "Choose a tag", hidden: true }, input, chips, options, typical);
document.body.append(menu);

/** @type {{card: Card, offered: string[], adding: boolean, options: Option[], active: number} | null} */
let open = null;

/** @param {Card} [card] any card, if left out */
export const isChoosing = (card) => Boolean(open) && (!card || open.card === card);

/** The tags that the number keys stand for. @param {Card} card */
export const offeredFor = (card) =>
  [...new Set(card.problem === "missing" ? [card.tag, ...card.suggestions] : card.suggestions)].slice(0, 5);

/** @param {Card} card @param {string[]} [offered] @param {boolean} [adding] the choice goes beside its other tags */
export function openChooser(card, offered = offeredFor(card), adding = false) {
  if (state.turning || !card.element.isConnected) return;
  closeChooser();
  open = { card, offered, adding, options: [], active: 0 };
  const numeric = vocabulary().some((tag) => /^\d/.test(tag));
  input.placeholder = numeric ? "Search (space first for digits)" : "Search or make a tag";
  input.value = "";
  delete typical.dataset.tag;
  menu.hidden = false;
  card.element.classList.add("choosing");
  list();
  place(card);
  input.focus({ preventScroll: true });
}

export function closeChooser() {
  if (!open) return;
  const { element } = open.card;
  open = null;
  element.classList.remove("choosing");
  if (menu.contains(document.activeElement)) element.querySelector(".picture").focus({ preventScroll: true });
  menu.hidden = true;
}

/** Beside the card, so that its picture stays in view. @param {Card} card */
function place(card) {
  const { left, right, top } = card.element.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = menu;
  const x = right + width + 16 < innerWidth ? right + 8 : left - width - 8;
  menu.style.left = `${Math.max(8, x)}px`;
  menu.style.top = `${Math.max(8, Math.min(top - 4, innerHeight - height - 8))}px`;
}

/** @param {Card} card @param {string} tag @returns {Option} */
const tagOption = (card, tag, more = {}) => ({
  label: short(tag),
  tag,
  act: (also) => (also ? marks.addTag : marks.setTag)(card, tag),
  ...more,
});

/** @returns {Option[]} */
function answers({ card, offered }) {
  const wrong = card.problem === "wrong";
  const others = [
    wrong && { label: card.box ? "No tag: remove the box" : "Just remove the tag", key: "Del", act: () => marks.removeTag(card) },
    { label: wrong ? `Keep ${short(card.tag)}` : "No change", act: () => marks.clear(card) },
    { label: "Unsure: skip", act: () => marks.skip(card) },
    { label: "Exclude: junk or duplicate", act: () => marks.exclude(card) },
  ];
  return [
    ...offered.map((tag, place) => tagOption(card, tag, { key: String(place + 1) })),
    ...others.filter(Boolean).map((option) => ({ ...option, other: true })),
  ];
}

/** @returns {Option[]} */
function matches({ card, offered }, query) {
  const found = search([...new Set([...offered, ...vocabulary()])], query).slice(0, SHOWN);
  const fresh = !found.some((tag) => fold(tag) === fold(query));
  const make = tagOption(card, query, { label: `New tag “${query}”`, other: true });
  return [...found.map((tag) => tagOption(card, tag)), ...(fresh ? [make] : [])];
}

function list() {
  const { card } = open;
  const query = input.value.trim();
  open.options = query ? matches(open, query) : answers(open);
  const row = ({ label, tag, key, other }, place) =>
    h(
      "div",
      {
        id: `option-${place}`,
        class: other ? "other" : "tag",
        role: "option",
        title: tag,
        onclick: (event) => choose(place, event.shiftKey),
        onpointermove: () => activate(place),
      },
      h("span", {}, label),
      key && h("kbd", {}, key),
    );
  fill(options, open.options.map(row));
  const remove = (tag) => {
    marks.removeTag(card, tag);
    input.focus();
  };
  fill(chips, !oneTag() && marks.tagsOf(card).map((tag) => chip(tag, () => remove(tag))));
  // Where images have several tags, a wrong one usually has no replacement.
  const onlyRemove = !query && !oneTag() && card.problem === "wrong";
  activate(onlyRemove ? open.offered.length : 0);
}

/** @param {number} place */
function activate(place) {
  open.active = (place + open.options.length) % open.options.length;
  [...options.children].forEach((row, other) => row.setAttribute("aria-selected", other === open.active));
  input.setAttribute("aria-activedescendant", `option-${open.active}`);
  illustrate(open.options[open.active].tag ?? open.card.tag);
}

/** Shows what the highlighted tag looks like, since few know every name by sight. @param {string} tag */
async function illustrate(tag) {
  if (typical.dataset.tag === tag) return;
  typical.dataset.tag = tag;
  fill(typical);
  const ids = await examplesOf(tag).catch(() => []);
  if (typical.dataset.tag !== tag) return;
  fill(typical, h("p", { class: "muted" }, ids.length ? "Typical " : "No examples yet of ", h("b", {}, short(tag))), pictured(ids.slice(0, EXAMPLES)));
}

/** @param {number} place @param {boolean} also add the tag beside the others */
function choose(place, also) {
  const [option, { adding }] = [open.options[place], open];
  closeChooser();
  option.act(also || adding);
}

/** @param {KeyboardEvent} event */
function pressed(event) {
  if (event.isComposing || event.ctrlKey || event.metaKey) return;
  const key = { Delete: "Del", Backspace: "Del" }[event.key] ?? event.key;
  const shortcut = input.value || event.repeat ? -1 : open.options.findIndex((option) => option.key === key);
  if (shortcut >= 0) choose(shortcut, false);
  else if (key === "Enter") choose(open.active, event.shiftKey);
  else if (key === "ArrowDown") activate(open.active + 1);
  else if (key === "ArrowUp") activate(open.active - 1);
  else return;
  event.preventDefault();
  event.stopPropagation();
}

menu.addEventListener("keydown", (event) => event.key === "Escape" && closeChooser());
menu.addEventListener("mousedown", (event) => event.target !== input && event.preventDefault());
document.addEventListener("focusin", ({ target }) => {
  if (open && !menu.contains(target) && !open.card.element.contains(target)) closeChooser();
});
document.addEventListener("pointerdown", ({ target }) => {
  if (open && !menu.contains(target) && !open.card.element.contains(target)) closeChooser();
});
document.addEventListener("scroll", () => open && place(open.card), { capture: true, passive: true });
on("turning", closeChooser);
// A card may be answered in another way, such as by voice, while its menu is open.
on("mark", ({ card }) => isChoosing(card) && (oneTag() ? closeChooser() : list()));
