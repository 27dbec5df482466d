/** Voice on the review page. */

import { toast } from "../base/dom.js";
import { Controls } from "./controls.js";
import { Trail } from "./indicated.js";
import { Microphone } from "./microphone.js";
import { obey } from "./obeying.js";
import { hear, prepare } from "./recognition.js";

/** Suggestions past these are too unlikely to tip a close call. */
const TIPPING_SUGGESTIONS = 2;

/** @param {object} review see review/extension.js */
export function start(review) {
  const microphone = new Microphone();
  const trail = new Trail(review);
  const listening = () => ({ tags: review.vocabulary, commands: true });
  const controls = new Controls(microphone, () => prepare(listening()));
  /** When the speech that is still going on began. */
  let speakingSinceMs = null;
  /** The cards of speech that is not yet acted on. @type {Set<Promise>} */
  const waiting = new Set();
  let last = Promise.resolve();

  function speaking(sinceMs) {
    speakingSinceMs = sinceMs;
    controls.element.classList.toggle("hearing", sinceMs !== null);
  }

  /** @param {import("./microphone.js").Utterance} utterance @param {Promise} about its card */
  async function handle(utterance, about) {
    const { pageId } = trail.at(utterance.startMs);
    const card = await about;
    const heard = await hear(utterance, { ...listening(), likely: card?.suggestions.slice(0, TIPPING_SUGGESTIONS) });
    waiting.delete(about);
    // Speech is about the page it began on, and never about cards that a dialog hides.
    if (!review.busy && pageId === review.pageId) await obey(review, card, heard);
    else if (!heard.refusal) toast(`“${heard.tag ?? heard.command}” was not applied: its page was out of view.`);
  }

  microphone.addEventListener("speechstart", ({ detail }) => speaking(detail.startMs));
  microphone.addEventListener("overlong", () => {
    speaking(null);
    if (microphone.mode === "hold") toast("That was too long. Say one tag at a time.");
  });
  microphone.addEventListener("utterance", ({ detail: utterance }) => {
    speaking(null);
    const about = trail.cardFor(utterance);
    waiting.add(about);
    // One at a time, so that "next page" never overtakes the tag said before it.
    last = last
      .then(() => handle(utterance, about))
      .catch((error) => toast(error.message, { bad: true }))
      .finally(() => waiting.delete(about));
  });
  controls.element.addEventListener("off", () => speaking(null));

  // A card that is being spoken about when the page is saved is not confirmed. It comes back.
  review.beforeSubmit(async () => {
    const now = speakingSinceMs === null ? null : trail.at(speakingSinceMs).card;
    const cards = [now, ...(await Promise.all(waiting))];
    return { unseen: cards.filter((card) => review.cards().includes(card)).map((card) => card.id) };
  });

  review.toolbar(controls.element);
  const talk = { down: () => controls.press(), up: () => controls.release() };
  review.key({ key: "m", label: "Turn the microphone on or off", down: () => controls.toggle() });
  review.key({ key: "v", label: "Hold to talk", ...talk });
  review.key({ key: "F2", label: "Hold to talk, also in a card’s menu", ...talk });
}
