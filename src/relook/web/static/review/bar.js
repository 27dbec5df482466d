/** The bar under the cards. */

import { fill, h } from "../base/dom.js";
import { downloadReport, downloadTags } from "./downloading.js";
import { scroller } from "./grid.js";
import { openHistory } from "./history.js";
import { glyph } from "./icons.js";
import { markOf } from "./marks.js";
import { short } from "./names.js";
import { notice } from "./notices.js";
import { cards, on, state } from "./state.js";
import { chooseScope, save, undo } from "./turning.js";
import { count } from "./words.js";

const AUDIT =
  "Audit: these cards are a random sample. Answer them as usual. Each page tightens the bound on how many tags are still wrong.";

export const toggleSidebar = () => document.body.classList.toggle("no-sidebar");
export const toggleAudit = () => chooseScope({ audit: !state.scope.audit });

const tool = (name, label, title, onclick) =>
  h("button", { class: "quiet tool", title, "aria-label": label, onclick }, glyph(name), h("span", {}, label));

const audit = tool("audit", "Audit", "Check a random sample, for an exact bound on errors left (Shift+R)", toggleAudit);
const tally = h("span", { id: "tally", class: "muted" });
const below = h("button", {
  id: "below",
  class: "quiet",
  title: "Cards that were never on screen are not confirmed. They come back.",
  hidden: true,
  onclick: () => scroller.scrollBy({ top: 0.8 * scroller.clientHeight, behavior: "smooth" }),
});
const saveButton = h(
  "button",
  // The second click of a double click would confirm the next page unread.
  { id: "save", class: "primary", disabled: true, onclick: (event) => event.detail < 2 && save() },
  "Save and next",
  h("kbd", { "aria-hidden": true }, "Enter"),
);

/** @param {() => void} showKeys */
export function buildBar(showKeys) {
  const iconButton = (name, label, onclick) => h("button", { class: "icon quiet", title: label, "aria-label": label, onclick }, glyph(name));
  fill(
    document.getElementById("bar-start"),
    iconButton("sidebar", "Show or hide the overview (O)", toggleSidebar),
    tool("undo", "Undo", "Take back the last mark, or the last page (U)", undo),
    tool("history", "History", "See and change past decisions (H)", openHistory),
    audit,
    tool("download", "Download", "Download the corrected tags (D)", downloadTags),
    iconButton("report", "Download a report (R)", downloadReport),
    iconButton("keys", "Keys (?)", showKeys),
  );
  fill(document.getElementById("bar-end"), below, tally, saveButton);
}

function paint() {
  const foot = scroller.getBoundingClientRect().bottom;
  const isBelow = (card) => !state.seen.has(card.id) && !markOf(card) && card.element.getBoundingClientRect().bottom > foot;
  const hidden = cards().filter(isBelow).length;
  below.hidden = !hidden;
  fill(below, glyph("down"), `${hidden} more`);
  tally.textContent = state.page ? (state.marks.size ? `${state.marks.size} of ${cards().length} marked` : count(cards().length, "card")) : "";
  saveButton.disabled = !state.page;
}

/** Names the card that the keys would act on. A screen reader has that from the card itself. */
function describe() {
  const card = state.indicated;
  const others = card?.tags.filter((tag) => tag !== card.tag) ?? [];
  fill(document.getElementById("about"), card && [others.length > 0 && h("b", {}, `Also ${others.map(short).join(", ")} `), card.item]);
}

on("indicated", describe);
on("seen", paint);
on("mark", paint);
on("turning", () => scroller.setAttribute("aria-busy", state.turning));
on("page", () => {
  const started = state.scope.audit && audit.getAttribute("aria-pressed") !== "true";
  if (started || !state.scope.audit) notice("audit", started ? AUDIT : "", { bad: false });
  audit.setAttribute("aria-pressed", state.scope.audit);
});
