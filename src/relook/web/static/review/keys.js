/** The keyboard: one table that both acts and is listed under "?". */

import { h, openDialog } from "../base/dom.js";
import { toggleAudit, toggleSidebar } from "./bar.js";
import { press } from "./card.js";
import { closeChooser, isChoosing, offeredFor, openChooser } from "./chooser.js";
import { focusCard, moveAcross, moveAlong } from "./cursor.js";
import { downloadReport, downloadTags } from "./downloading.js";
import { showExamples } from "./examples.js";
import { resizePictures, scroller } from "./grid.js";
import { openHistory } from "./history.js";
import * as marks from "./marks.js";
import { groupOf, state } from "./state.js";
import { focusTags } from "./tags.js";
import { save, undo } from "./turning.js";
import { zoom } from "./zoom.js";

/**
 * @typedef {object} Binding
 * @property {string[]} keys as `KeyboardEvent.key`, with letters in lower case after any "Shift+" or "Ctrl+"
 * @property {string} label
 * @property {(key: string) => void} down
 * @property {() => void} [up]
 * @property {string[]} [shown] how the keys are listed
 * @property {boolean} [repeats] it acts again while held
 */

const onCard = (act) => (key) => state.indicated && act(state.indicated, key);
const toggling = (field, act) => onCard((card) => (marks.markOf(card)?.[field] ? marks.clear : act)(card));

function move(key) {
  const direction = key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1;
  (key === "ArrowLeft" || key === "ArrowRight" ? moveAlong : moveAcross)(direction);
}

function takeSuggestion(card, key) {
  const tag = offeredFor(card)[key - 1];
  if (tag !== undefined) marks.setTag(card, tag);
}

function pressIndicated() {
  const card = state.indicated;
  if (!card) return moveAlong(1);
  focusCard(card);
  press(card);
}

function goToTags() {
  document.body.classList.remove("no-sidebar");
  focusTags();
}

/** @type {Record<string, Binding[]>} */
export const BINDINGS = {
  "The card that is pointed at or focused": [
    { keys: ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"], shown: [..."←→↑↓"], label: "Go to another", down: move, repeats: true },
    { keys: [" "], shown: ["Space"], label: "Mark it, and choose a tag", down: pressIndicated },
    { keys: [..."12345"], shown: ["1–5"], label: "Take a suggestion", down: onCard(takeSuggestion) },
    { keys: ["t", "/"], label: "Type a tag", down: onCard((card) => openChooser(card)) },
    { keys: ["Delete", "Backspace"], shown: ["Del"], label: "Remove the tag", down: onCard((card) => marks.removeTag(card)) },
    { keys: ["s"], label: "Skip as unsure", down: toggling("skipped", marks.skip) },
    { keys: ["x"], label: "Exclude as junk or a duplicate", down: toggling("excluded", marks.exclude) },
    { keys: ["k"], label: "Keep as it was", down: onCard(marks.clear) },
    { keys: ["z"], label: "Zoom", down: onCard(zoom) },
    { keys: ["a"], label: "Accept its group’s suggestions", down: onCard((card) => marks.acceptGroup(groupOf(card))) },
    { keys: ["e"], label: "See examples of its tag", down: onCard((card) => showExamples(groupOf(card))) },
  ],
  "The review": [
    { keys: ["Enter"], label: "Save, and show the next page", down: save },
    { keys: ["Shift+a"], shown: ["Shift+A"], label: "Accept the whole page’s suggestions", down: marks.acceptPage },
    { keys: ["u", "Ctrl+z"], shown: ["U", "Ctrl+Z"], label: "Undo", down: undo },
    { keys: ["h"], label: "History", down: openHistory },
    { keys: ["f"], label: "Find a tag to review", down: goToTags },
    { keys: ["Shift+r"], shown: ["Shift+R"], label: "Start or leave an audit", down: toggleAudit },
    { keys: ["d"], label: "Download the corrected tags", down: downloadTags },
    { keys: ["r"], label: "Download a report", down: downloadReport },
    { keys: ["+", "=", "-", "0"], shown: [..."+−0"], label: "Larger, smaller or fitted pictures", down: (key) => resizePictures({ "-": 0.8, 0: 0 }[key] ?? 1.25) },
    { keys: ["o"], label: "Show or hide the overview", down: toggleSidebar },
    { keys: ["Escape"], shown: ["Esc"], label: "Back to the cards", down: () => (state.indicated ? focusCard(state.indicated) : scroller.focus()) },
    { keys: ["?"], label: "This list", down: showKeys },
  ],
};

export function showKeys() {
  const name = (key) => (key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key);
  const row = ({ keys, shown, label }) => [h("dt", {}, label), h("dd", {}, (shown ?? keys.map(name)).map((key) => h("kbd", {}, key)))];
  const column = ([title, bindings]) => h("section", {}, h("h3", {}, title), h("dl", {}, bindings.map(row)));
  const menu = "In a card’s menu, typing searches all tags or makes a new one. Enter takes the highlighted line, and Shift+Enter adds it beside the others.";
  openDialog("Keys", h("div", { class: "keys" }, Object.entries(BINDINGS).map(column)), h("p", { class: "muted" }, menu)).classList.add("wide");
}

/** @param {KeyboardEvent} event */
function nameOf({ key, ctrlKey, metaKey, shiftKey }) {
  const letter = /^[a-z]$/i.test(key);
  return `${ctrlKey || metaKey ? "Ctrl+" : ""}${letter && shiftKey ? "Shift+" : ""}${letter ? key.toLowerCase() : key}`;
}

/** Whether the focused control has its own use for the key. @param {KeyboardEvent} event */
function isTaken({ key, target }) {
  if (document.querySelector("dialog[open]") || target.closest("dialog")) return true;
  if (key === "Escape" || /^F\d+$/.test(key)) return false;
  if (target.closest("input, select, textarea, #chooser")) return true;
  return (key === "Enter" || key === " ") && target.matches("button:not(.picture), a, summary");
}

/** @type {Map<string, Binding>} by physical key, which is the same on release whatever Shift does */
const held = new Map();

function release(code) {
  held.get(code)?.up?.();
  held.delete(code);
}

/** @param {Binding[]} bindings @param {KeyboardEvent} event */
const bound = (bindings, event) => bindings.find(({ keys }) => keys.includes(nameOf(event)));

/** An answer closes a card's zoom, and an arrow zooms the next card. At actual size the arrows scroll. */
function pressedInZoom(event, dialog) {
  const binding = bound(Object.values(BINDINGS)[0], event);
  const moving = binding?.down === move;
  if (!binding || [" ", "z"].includes(nameOf(event)) || (moving && dialog.querySelector(".actual"))) return;
  event.preventDefault();
  dialog.close();
  binding.down(event.key);
  if (moving) zoom(state.indicated);
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing || (event.altKey && /^Arrow/.test(event.key))) return;
  const zoomed = event.target.closest("dialog.of-card");
  if (zoomed) return pressedInZoom(event, zoomed);
  const binding = !isTaken(event) && bound(Object.values(BINDINGS).flat(), event);
  if (!binding) return;
  event.preventDefault();
  if (event.repeat && !binding.repeats) return;
  if (isChoosing() && !binding.up) closeChooser();
  held.set(event.code, binding);
  binding.down(event.key);
});
document.addEventListener("keyup", (event) => {
  // Firefox clicks a button when Space is released, unless told not to.
  if (held.has(event.code)) event.preventDefault();
  release(event.code);
});
window.addEventListener("blur", () => [...held.keys()].forEach(release));

// A button that the pointer presses does not take the focus, so Enter still saves the page.
document.addEventListener("mousedown", (event) => {
  if (event.target.closest("button") && !event.target.closest("dialog")) event.preventDefault();
});
