/** Asks Relook's own server what was said. Audio goes nowhere else. */

import { post } from "../base/api.js";

/**
 * @typedef {object} Heard
 * @property {string | null} tag
 * @property {number} confidence
 * @property {string[]} candidates tags that sounded alike
 * @property {"add" | "remove" | "skip" | "undo" | "next page" | null} command
 * @property {"silence" | "no tag" | "alike" | null} refusal
 *
 * @typedef {{tags?: string[], commands?: boolean}} Listening `tags` are heard besides the collection's
 */

const CHUNK_BYTES = 8192;

/** @param {Int16Array} samples */
function base64(samples) {
  const bytes = new Uint8Array(samples.buffer);
  let text = "";
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) text += String.fromCharCode(...bytes.subarray(at, at + CHUNK_BYTES));
  return btoa(text);
}

/** Resolves once the model is loaded. @param {Listening} [listening] */
export const prepare = (listening = {}) => post("api/voice/prepare", listening);

/**
 * @param {import("./microphone.js").Utterance} utterance
 * @param {Listening & {likely?: string[]}} [options] `likely` tags win a close call
 * @returns {Promise<Heard>}
 */
export const hear = ({ samples, rateHz }, options = {}) =>
  post("api/voice/hear", { ...options, samples: base64(samples), rate_hz: rateHz });
