/** Parts of the dialogs that change saved tags. */

import { post } from "../base/api.js";
import { fill, h, toast } from "../base/dom.js";
import { glyph } from "./icons.js";
import { short } from "./names.js";
import { search } from "./search.js";
import { oneTag, vocabulary } from "./state.js";
import { reload } from "./turning.js";

const COMPLETIONS = 50;
let inputs = 0;

/** Saves a change, and brings the page behind the dialog up to date. @returns {Promise<object | null>} null if refused */
export async function change(path, body) {
  try {
    const answer = await post(path, body);
    await reload();
    return answer;
  } catch (error) {
    toast(error.message, { bad: true });
    return null;
  }
}

/** A text box that completes tags. @param {Record<string, any>} attributes */
export function tagInput(attributes) {
  const completions = h("datalist", { id: `completions-${inputs++}` });
  const complete = () =>
    fill(completions, search(vocabulary(), input.value).slice(0, COMPLETIONS).map((value) => h("option", { value })));
  const input = h("input", { list: completions.id, autocomplete: "off", oninput: complete, onfocus: complete, ...attributes });
  return { input, element: h("span", { class: "tag-input" }, input, completions) };
}

/** A tag that a click removes. @param {string} tag @param {() => void} remove */
export const chip = (tag, remove) =>
  h("button", { class: "chip", type: "button", "aria-label": `Remove ${tag}`, title: tag, onclick: remove }, h("span", {}, short(tag)), glyph("close"));

/** Calls `act` when the form is sent, in place of a page load. */
export function form(act, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    act();
  };
  return h("form", { class: "row", onsubmit }, children);
}

/** The tags an item would have with one more. @param {string[]} tags @param {string} tag */
export const withTag = (tags, tag) => (oneTag() ? [tag] : [...new Set([...tags, tag])]);
