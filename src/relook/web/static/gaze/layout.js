/** Measures where cards lie on the screen, and which part of them can be seen. */

import { placement } from "./geometry.js";

const COVERS = "dialog[open]:not(:modal), [role=dialog]:not([hidden])";

/** The viewport, less whatever the element's scrolling ancestors cut off. @param {Element} element */
function viewOf(element) {
  const { offsetLeft, offsetTop, width, height } = visualViewport;
  let [left, top, right, bottom] = [offsetLeft, offsetTop, offsetLeft + width, offsetTop + height];
  for (let box = element.parentElement; box && box !== document.body; box = box.parentElement) {
    if (!/auto|scroll/.test(getComputedStyle(box).overflowY)) continue;
    const clip = box.getBoundingClientRect();
    [left, top] = [Math.max(left, clip.left), Math.max(top, clip.top)];
    [right, bottom] = [Math.min(right, clip.right), Math.min(bottom, clip.bottom)];
  }
  return new DOMRect(left, top, Math.max(0, right - left), Math.max(0, bottom - top));
}

/**
 * @param {Map<number | string, Element>} cards
 * @returns {object | null} the fields of a "shown" message, or null if no card can be seen
 */
export function measure(cards) {
  const [first] = cards.values();
  const modal = [...document.querySelectorAll("dialog:modal")].at(-1);
  if (!first?.isConnected || document.hidden || (modal && !modal.contains(first))) return null;
  const { rect } = placement();
  const place = (element) => rect(element.getBoundingClientRect());
  const covers = document.querySelectorAll(COVERS);
  return {
    items: [...cards.keys()],
    rects: [...cards.values()].map(place),
    view: rect(viewOf(first)),
    covers: [...covers].slice(0, 20).map(place),
  };
}
