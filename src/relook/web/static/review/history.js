/** Past decisions, newest first. Any of them can be changed. */

import { get } from "../base/api.js";
import { fill, h, openDialog, toast } from "../base/dom.js";
import { change, chip, form, tagInput, withTag } from "./editing.js";
import { oneTag, state } from "./state.js";
import { changeInWords } from "./words.js";
import { zoomable } from "./zoom.js";

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function decisionInWords({ answer, tag, before, after }) {
  if (answer === "changed") return changeInWords(before, after);
  if (answer === "excluded") return "Excluded";
  if (answer === "skipped") return `Unsure of ${tag}`;
  if (answer === "second look") return `${tag}, due a second look`;
  if (tag === null) return "Kept as it was";
  return before.includes(tag) ? `Confirmed ${tag}` : `Confirmed: no ${tag}`;
}

/** One decision, with controls for its item's tags as they are now. */
function buildEntry(entry, revise) {
  const { index, item, tags, excluded, reviewer, at } = entry;
  const { input, element } = tagInput({
    required: true,
    placeholder: oneTag() ? "Change to…" : "Add a tag…",
    "aria-label": `${oneTag() ? "New tag" : "Add a tag"} for ${item}`,
  });
  const by = state.project.team ? `${reviewer}, ` : "";
  return h(
    "li",
    { "data-item": item },
    zoomable(index, item),
    h(
      "div",
      { class: "about" },
      h("p", { class: entry.answer === "changed" ? "changed" : null }, decisionInWords(entry)),
      h("small", { class: "muted" }, `${item} · ${by}${TIME.format(new Date(at))}`),
    ),
    h("div", { class: "chips" }, tags.map((tag) => chip(tag, () => revise(entry, { tags: tags.filter((other) => other !== tag) })))),
    form(() => revise(entry, { tags: withTag(tags, input.value.trim()) }), element),
    h("button", { class: "quiet", "aria-pressed": excluded, onclick: () => revise(entry, { excluded: !excluded }) }, "Exclude"),
  );
}

export function openHistory() {
  const list = h("ul", { class: "entries" });
  const all = h("input", { type: "checkbox", onchange: () => load(0) });
  const more = h("button", { hidden: true, onclick: () => load(entries.length) }, "Show older");
  let entries = [];

  async function load(skip) {
    const batch = await get(`api/history?skip=${skip}&changes_only=${!all.checked}`).catch((error) => {
      toast(error.message, { bad: true });
    });
    if (!batch) return;
    const fresh = batch.entries.map((entry) => ({ ...entry, as_of: batch.as_of }));
    entries = [...entries.slice(0, skip), ...fresh];
    more.hidden = !batch.more;
    paint();
  }

  async function revise(entry, revision) {
    const saved = await change("api/revise", { id: entry.index, as_of: entry.as_of, ...revision });
    if (!saved) return load(0);
    // Rows stay where they are, so that the reviewer keeps their place.
    for (const other of entries) if (other.index === entry.index) Object.assign(other, revision, saved);
    paint();
    list.children[entries.indexOf(entry)]?.querySelector("input").focus();
    toast("Saved.");
  }

  function paint() {
    const rows = entries.map((entry) => buildEntry(entry, revise));
    fill(list, rows.length ? rows : h("li", { class: "muted" }, "Nothing has been saved yet."));
  }

  const dialog = openDialog("History", h("label", { class: "row muted" }, all, "Also show confirmed cards"), list, more);
  dialog.classList.add("wide");
  load(0);
}
