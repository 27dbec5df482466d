/** A tag's typical images: beside its question, under the pointer, in a card's menu, and in a dialog. */

import { post } from "../base/api.js";
import { fill, h, openDialog, toast } from "../base/dom.js";
import { thumbnail } from "./pictures.js";
import { on } from "./state.js";
import { zoomable } from "./zoom.js";

const EDGE = 8;

/** @type {Map<string, Promise<number[]>>} by tag, for as long as the page is shown */
const asked = new Map();

/** @param {string} tag */
export function examplesOf(tag) {
  if (!asked.has(tag)) asked.set(tag, post("api/examples", { tag }));
  return asked.get(tag);
}

/** They give way to the cards' own pictures. @param {number[]} ids */
export const pictured = (ids) =>
  ids.map((id) => thumbnail(id, { fetchpriority: "low", decoding: "async", onerror: (event) => event.target.remove() }));

/** @param {{tag: string}} group */
export async function showExamples({ tag }) {
  const gallery = h("div", { class: "gallery" });
  const dialog = openDialog(`Typical examples of ${tag}`, gallery);
  dialog.classList.add("wide");
  dialog.addEventListener("keydown", ({ key }) => key.toLowerCase() === "e" && dialog.close());
  try {
    const ids = await examplesOf(tag);
    fill(gallery, ids.length ? ids.map((id) => zoomable(id, `An example of ${tag}`)) : "There are none yet.");
  } catch (error) {
    asked.delete(tag);
    toast(error.message, { bad: true });
  }
}

const peek = h("div", { id: "peek", hidden: true, "aria-hidden": true });
document.body.append(peek);
const hidePeek = () => (peek.hidden = true);

/** Above the button where there is room, so that the group's cards stay in view. */
function showPeek(button, ids) {
  fill(peek, pictured(ids)).hidden = false;
  const { left, top, bottom } = button.getBoundingClientRect();
  const above = top - peek.offsetHeight - EDGE;
  peek.style.left = `${Math.max(EDGE, Math.min(left, innerWidth - peek.offsetWidth - EDGE))}px`;
  peek.style.top = `${above > 0 ? above : bottom + EDGE}px`;
}

/** The small pictures beside a question. @param {import("./state.js").Group} group */
export const examplesButton = (group) =>
  h(
    "button",
    {
      class: "examples",
      tabindex: -1,
      "aria-label": `Typical examples of ${group.tag}`,
      onclick: () => showExamples(group),
      // Not on entering, which a new page under a resting pointer would also cause.
      onpointermove: ({ currentTarget }) => peek.hidden && showPeek(currentTarget, group.examples),
      onpointerleave: hidePeek,
    },
    h("small", {}, "like"),
    pictured(group.examples),
  );

on("page", () => {
  asked.clear();
  hidePeek();
});
