/** One image at full size. */

import { h, openDialog } from "../base/dom.js";
import { thumbnail, thumbnailUrl } from "./pictures.js";

/** @param {number} id @param {string} name @param {string} [detail] @returns {HTMLDialogElement} */
function openImage(id, name, detail = "") {
  // The thumbnail stands in until the whole image has come.
  const image = thumbnail(id, { alt: name });
  h("img", { src: `${thumbnailUrl(id)}/full`, onload: ({ target }) => (image.src = target.src) });
  const toggle = () => frame.classList.toggle("actual");
  const frame = h("button", { class: "frame", autofocus: true, "aria-label": "Fit or actual size", onclick: toggle }, image);
  const dialog = openDialog(name, h("div", { class: "stage" }, frame), h("p", { class: "muted" }, detail));
  dialog.classList.add("zoom");
  dialog.addEventListener("keydown", ({ key }) => key.toLowerCase() === "z" && dialog.close());
  return dialog;
}

/** @param {import("./state.js").Card} card */
export function zoom(card) {
  const tagged = card.tags.length ? `Tagged ${card.tags.join(", ")}${card.machine_tagged ? " by Relook" : ""}.` : "Untagged.";
  const chance = `${Math.round(100 * card.probability)}% likely that ${card.tag} is ${card.problem}.`;
  // The focus returns here when the dialog closes, and the keys then act on this card.
  card.element.querySelector(".picture").focus({ preventScroll: true });
  openImage(card.id, card.item, `${tagged} ${chance} The arrows go to other cards, and a card’s keys answer.`).classList.add("of-card");
}

/** A thumbnail that opens its image. @param {number} id @param {string} name */
export const zoomable = (id, name) =>
  h("button", { class: "zoomable", "aria-label": `Zoom: ${name}`, onclick: () => openImage(id, name) }, thumbnail(id, { loading: "lazy" }));
