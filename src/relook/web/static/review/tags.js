/** The overview of tags. Choosing one reviews only that tag. */

import { fill, h } from "../base/dom.js";
import { glyph } from "./icons.js";
import { short } from "./names.js";
import { openRenaming } from "./renaming.js";
import { search } from "./search.js";
import { on, state } from "./state.js";
import { chooseScope } from "./turning.js";
import { count, number } from "./words.js";

/** More tags than this get a search box, and are listed by likely errors. */
const FEW = 25;
const LISTED = 100;

const filter = h("input", {
  type: "search",
  placeholder: "Find a tag",
  "aria-label": "Find a tag",
  oninput: paint,
  onkeydown: (event) => event.key === "Enter" && list.querySelector("[data-tag] .scope")?.click(),
});
const heads = h("div", { class: "heads muted", "aria-hidden": true }, ["Tag", "Items", "Errors"].map((head) => h("span", {}, head)));
const list = h("ul", { onkeydown: walk });
fill(document.getElementById("tags"), filter, heads, list);

export const focusTags = () => (filter.hidden ? list.querySelector(".scope") : filter).focus();

/** @param {KeyboardEvent} event */
function walk(event) {
  const row = event.target.closest("li");
  const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[event.key];
  if (next === undefined) return;
  next?.querySelector(".scope")?.focus();
  event.preventDefault();
}

/** @param {{tag: string | null, items: number, fixed: number, likely_errors: number | null}} row */
function buildRow({ tag, items, fixed, likely_errors: likely }) {
  const name = tag ?? "All tags";
  const about = `${name}: ${count(items, "item")}, ${number(fixed)} fixed${likely === null ? "" : `, about ${count(likely, "error")} left`}`;
  const current = tag === state.scope.tag && !state.scope.audit;
  return h(
    "li",
    { "data-tag": tag },
    h(
      "button",
      { class: "scope", title: about, "aria-label": about, "aria-current": current, onclick: () => chooseScope({ tag }) },
      h("span", { class: "name" }, tag === null ? name : short(tag)),
      h("span", { class: "muted" }, number(items)),
      h("span", { class: likely >= 0.5 ? "likely" : "muted" }, likely === null ? "" : number(likely)),
      h("progress", { value: fixed, max: fixed + likely || 1, "aria-hidden": true }),
    ),
    tag !== null &&
      h("button", { class: "rename icon quiet", title: "Rename or merge", "aria-label": `Rename ${tag}`, onclick: () => openRenaming(tag) }, glyph("edit")),
  );
}

function paint() {
  const { tags, items, errors_fixed: fixed, errors_left: left } = state.status;
  filter.hidden = tags.length <= FEW;
  const first = (row) => row.tag === state.scope.tag;
  const ordered = filter.hidden ? tags : tags.toSorted((a, b) => first(b) - first(a) || b.likely_errors - a.likely_errors);
  const byName = new Map(ordered.map((row) => [row.tag, row]));
  const rows = filter.value ? search([...byName.keys()], filter.value).map((tag) => byName.get(tag)) : ordered;
  const buttons = () => [...list.querySelectorAll("button")];
  const focused = buttons().indexOf(document.activeElement);
  fill(
    list,
    buildRow({ tag: null, items, fixed, likely_errors: left?.estimate ?? null }),
    rows.slice(0, LISTED).map(buildRow),
    rows.length > LISTED && h("li", { class: "more muted" }, `Search for the other ${number(rows.length - LISTED)}`),
  );
  buttons()[focused]?.focus();
}

on("status", paint);
