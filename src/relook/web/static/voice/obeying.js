/** What a recognised tag or command does to the page. */

import { announce, toast } from "../base/dom.js";

/** @typedef {import("../review/state.js").Card} Card @typedef {import("./recognition.js").Heard} Heard */

/** A tag that follows a lone "add" within this time is added, as if there had been no pause. */
const ADD_WAITS_MS = 4000;

/** @type {{card: Card, untilMs: number} | null} */
let adding = null;

const quoted = (...words) => `“${words.filter(Boolean).join(" ")}”`;

/** @param {object} review @param {Card} card @param {Heard} heard @returns {string} what to show on the card */
function answer(review, card, { tag, command, candidates }) {
  const verb = command ?? (adding?.card === card && performance.now() < adding.untilMs ? "add" : null);
  adding = null;
  const removable = verb === "remove" ? candidates.filter((each) => card.tags.includes(each)) : [];
  if (removable.length === 1) tag = removable[0];
  else if (candidates.length) {
    // Choosing from the menu sets a tag, which is the opposite of what "remove" asks for.
    if (verb !== "remove") review.offer(card, candidates, verb === "add");
    return `${candidates.map((each) => quoted(each)).join(" or ")}?`;
  }
  if (verb === "add" && !tag && card.problem === "wrong") {
    adding = { card, untilMs: performance.now() + ADD_WAITS_MS };
    return "Add which tag?";
  }
  const act = { add: review.addTag, remove: review.removeTag, skip: review.skip }[verb] ?? review.setTag;
  act(card, tag ?? card.tag);
  return quoted(verb, tag);
}

/** @param {object} review see review/extension.js @param {Card | null} card @param {Heard} heard */
export async function obey(review, card, heard) {
  const { tag, command, candidates, refusal } = heard;
  if (command === "undo" || command === "next page") {
    toast(quoted(command));
    return command === "undo" ? review.undo() : review.nextPage();
  }
  if (refusal === "silence") return;
  if (!card) {
    if (refusal !== "no tag") toast(`Heard ${quoted(command, tag ?? candidates[0])}. Point at a card as you begin to speak.`);
    return;
  }
  const text = refusal === "no tag" ? "No tag heard" : answer(review, card, heard);
  review.note(card, text);
  announce(text);
}
