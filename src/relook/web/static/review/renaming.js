/** Renaming a tag, and merging tags that are spelled alike. */

import { h, openDialog, toast } from "../base/dom.js";
import { change, form, tagInput } from "./editing.js";
import { state } from "./state.js";
import { number } from "./words.js";

/** @param {[string, string][]} names @param {HTMLDialogElement} dialog @param {string} done */
async function rename(names, dialog, done) {
  // A large collection is then ranked anew, which takes seconds.
  const button = dialog.querySelector(".primary");
  const label = button.textContent;
  Object.assign(button, { disabled: true, textContent: "Working…" });
  const saved = await change("api/rename", { names });
  Object.assign(button, { disabled: false, textContent: label });
  if (!saved) return;
  dialog.close();
  toast(`${done} Undo takes it back.`);
}

/** @param {string} tag */
export function openRenaming(tag) {
  const { input, element } = tagInput({ value: tag, required: true, autofocus: true, "aria-label": "New name" });
  const send = () => rename([[tag, input.value]], dialog, `Renamed ${tag} to ${input.value.trim()}.`);
  const dialog = openDialog(
    `Rename ${tag}`,
    h("p", { class: "muted" }, "The tag changes on every item. Give the name of another tag to merge the two."),
    form(send, element, h("button", { class: "primary" }, "Rename")),
  );
  input.select();
}

export function openLookAlikes() {
  const { look_alikes: sets, tags } = state.status;
  const items = new Map(tags.map((row) => [row.tag, row.items]));
  const choices = sets.map((set) =>
    h(
      "select",
      { "aria-label": `Merge ${set.join(" and ")} into` },
      set.map((tag) => h("option", {}, `Merge into “${tag}”`)),
      h("option", {}, "Keep apart"),
    ),
  );
  const merge = () => {
    const names = sets.flatMap((set, place) => {
      const kept = set[choices[place].selectedIndex];
      return kept === undefined ? [] : set.filter((tag) => tag !== kept).map((tag) => [tag, kept]);
    });
    return names.length ? rename(names, dialog, "Merged.") : dialog.close();
  };
  const row = (set, place) =>
    h("li", {}, h("p", { class: "about" }, set.map((tag) => `“${tag}” (${number(items.get(tag))})`).join(", ")), choices[place]);
  const dialog = openDialog(
    "Tags that look alike",
    h("p", { class: "muted" }, "These differ only in case or spacing."),
    h("ul", { class: "entries" }, sets.map(row)),
    h("div", { class: "row end" }, h("button", { class: "primary", onclick: merge }, "Merge")),
  );
}
