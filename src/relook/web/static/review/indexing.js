/** Follows the features as they are computed, and fills the page's place while there are no cards. */

import { get } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { downloadTags } from "./downloading.js";
import { scroller } from "./grid.js";
import { glyph } from "./icons.js";
import { notice } from "./notices.js";
import { on, state } from "./state.js";
import { chooseScope, refreshStatus, reload } from "./turning.js";
import { count, number } from "./words.js";

const POLL_MS = { waiting: 250, reviewing: 1500 };

function meter() {
  const { step, done, total } = state.indexing;
  const label = step || "Loading the model";
  return [
    h("p", { class: "meter muted" }, h("span", {}, label), total > 0 && h("span", {}, `${number(done)} of ${number(total)}`)),
    h("progress", { value: done, max: total || 1, "aria-label": label }),
  ];
}

function waiting() {
  const { error } = state.indexing;
  if (error) return [h("h2", {}, "The images could not be analysed"), h("p", { class: "notice bad", role: "alert" }, error)];
  return [
    h("h2", {}, "Getting to know your images"),
    h("p", { class: "muted" }, "The first cards come as soon as some images are analysed. The rest is done while you review."),
    meter(),
  ];
}

function finished() {
  const { tag, audit } = state.scope;
  const { errors_fixed: fixed, cards_seen: seen } = state.status;
  const others = state.project.team ? " Other reviewers may still hold some." : "";
  return [
    glyph("done"),
    h("h2", {}, tag === null ? "No cards are left" : `No cards are left for ${tag}`),
    h("p", { class: "muted" }, `${count(fixed, "error")} fixed in ${count(seen, "card")}.${others}`),
    tag !== null || audit
      ? h("button", { class: "primary", onclick: () => chooseScope({}) }, "Review all tags")
      : h("button", { class: "primary", onclick: downloadTags }, "Download the corrected tags"),
  ];
}

function paint() {
  const section = document.getElementById("indexing");
  section.hidden = !state.indexing.running || state.waiting;
  fill(section, meter());
  if (state.page || !("page" in scroller.dataset || state.waiting)) return;
  fill(scroller, h("div", { class: "empty stack" }, state.waiting ? waiting() : finished()));
}

/** Polls until all features are there. */
export async function followIndexing() {
  const before = state.indexing;
  const now = (state.indexing = await get("api/indexing").catch(() => before));
  if (now.ready && now.error) notice("indexing", `${now.error} The review goes on with the features that it has.`, { bad: false });
  if (state.waiting && now.ready) await reload();
  else if (before.running && (now.step !== before.step || !now.running)) await refreshStatus().catch(() => {});
  paint();
  if (now.running || (state.waiting && !now.error)) setTimeout(followIndexing, POLL_MS[state.waiting ? "waiting" : "reviewing"]);
}

on("page", paint);
on("status", paint);
