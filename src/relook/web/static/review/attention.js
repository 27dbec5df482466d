/** The foot of the sidebar: look-alike tags, conflicts, and images that could not be read. */

import { fill, h, openDialog } from "../base/dom.js";
import { change } from "./editing.js";
import { openLookAlikes } from "./renaming.js";
import { on, state } from "./state.js";
import { count, number } from "./words.js";
import { zoomable } from "./zoom.js";

const cut = ({ count: all, first }) =>
  all > first.length && h("p", { class: "muted" }, `The first ${number(first.length)} of ${number(all)} are listed.`);
const listed = (tags) => tags.join(", ") || "no tag";

function openConflicts() {
  const { conflicts, as_of } = state.status;
  const row = ({ index, item, reason, source, tags }) => {
    const settle = async (chosen) => {
      if (!(await change("api/revise", { id: index, tags: chosen, as_of }))) return;
      entry.remove();
      (dialog.querySelector(".entries button") ?? dialog.querySelector("button")).focus();
    };
    const entry = h(
      "li",
      {},
      zoomable(index, item),
      h("div", { class: "about" }, h("p", {}, item), h("small", { class: "muted" }, reason)),
      h("button", { onclick: () => settle(tags) }, `Keep the review’s: ${listed(tags)}`),
      listed(source) !== listed(tags) && h("button", { onclick: () => settle(source) }, `Take the file’s: ${listed(source)}`),
    );
    return entry;
  };
  const dialog = openDialog(
    "Conflicts",
    h("p", { class: "muted" }, "These changed outside Relook after they were reviewed. The review’s tags stand until you choose."),
    h("ul", { class: "entries" }, conflicts.first.map(row)),
    cut(conflicts),
  );
  dialog.classList.add("wide");
}

function openUnreadable() {
  const { unreadable } = state.status;
  const row = ([file, reason]) => h("li", {}, h("div", { class: "about" }, h("p", {}, file), h("small", { class: "muted" }, reason)));
  openDialog(
    "Unreadable images",
    h("p", { class: "muted" }, "These are set aside. They keep their tags, also in an export."),
    h("ul", { class: "entries" }, unreadable.first.map(row)),
    cut(unreadable),
  );
}

on("status", () => {
  const { look_alikes: lookAlikes, conflicts, unreadable } = state.status;
  const line = (text, onclick) => h("button", { onclick }, text);
  fill(
    document.getElementById("attention"),
    lookAlikes.length > 0 && line(`Merge ${lookAlikes.flat().length} look-alike tags?`, openLookAlikes),
    conflicts.count > 0 && line(count(conflicts.count, "conflict"), openConflicts),
    unreadable.count > 0 && line(count(unreadable.count, "unreadable image"), openUnreadable),
  );
});
