/** Thumbnails, loaded ahead of the page that needs them. */

import { h } from "../base/dom.js";

const KEPT = 400;
const AHEAD_AT_ONCE = 2;

/** @type {Map<number, {image: HTMLImageElement, settled: Promise<void>}>} least recently wanted first */
const loaded = new Map();
/** @type {number[]} */
let ahead = [];
let loadingAhead = 0;

/** @param {number} id */
export const thumbnailUrl = (id) => `images/${id}`;

/** @param {number} id */
export const thumbnail = (id, attributes = {}) =>
  h("img", { src: thumbnailUrl(id), alt: "", draggable: "false", ...attributes });

/** @param {number} id @returns {Promise<void>} settled once the image has loaded or failed */
function load(id) {
  let entry = loaded.get(id);
  if (!entry) {
    const image = thumbnail(id);
    const settled = new Promise((resolve) => {
      image.onload = resolve;
      image.onerror = () => resolve(loaded.delete(id));
    });
    entry = { image, settled };
  }
  loaded.delete(id);
  loaded.set(id, entry);
  if (loaded.size > KEPT) loaded.delete(loaded.keys().next().value);
  return entry.settled;
}

/** Loads images now, but waits no longer than `patienceMs`. @param {number[]} ids @param {number} patienceMs */
export function loadNow(ids, patienceMs) {
  ahead = [];
  return Promise.race([Promise.all(ids.map(load)), new Promise((resolve) => setTimeout(resolve, patienceMs))]);
}

/** Loads images a few at a time, so that a save never queues behind them. @param {number[]} ids */
export function loadAhead(ids) {
  ahead = [...ids];
  const work = async () => {
    loadingAhead++;
    while (ahead.length) await load(ahead.shift());
    loadingAhead--;
  };
  for (let free = AHEAD_AT_ONCE - loadingAhead; free > 0; free--) work();
}

/** Width over height, or undefined while the image is on its way. @param {number} id */
export function aspectOf(id) {
  const image = loaded.get(id)?.image;
  return image?.naturalWidth ? image.naturalWidth / image.naturalHeight : undefined;
}
