/** The study's page. The server holds all state: each step is sent to it, and its answer is drawn. */

import { get, post } from "../base/api.js";
import { announce, fill, toast } from "../base/dom.js";
import { connectGaze } from "../gaze/index.js";
import { Microphone } from "../voice/microphone.js";
import { hear, prepare } from "../voice/recognition.js";
import { Board } from "./board.js";
import { instructions, questions, thanks } from "./sheets.js";

/**
 * @typedef {{id: string, number: number, spent_ms: number, images: {id: number, wrong: boolean, tag: ?string}[]}} Page
 * @typedef {{stage: "page" | "questions" | "done", task: number, tasks: number, pages: number, tag: string,
 *   variant: "baseline" | "explicit" | "implicit", vocabulary: string[], questions: Record<string, string>,
 *   page?: Page}} State
 */

/** A voice may begin this long before the click that it belongs to. */
const EARLY_MS = 200;
const LONGEST_WORD_MS = 3000;

const part = (id) => document.getElementById(id);
const gaze = connectGaze(part("tracker"));
const microphone = new Microphone();

/** @type {State} */
let state;
/** @type {?Board} */
let board = null;
/** The task whose instructions have been read since the page loaded. */
let begun = null;
/** When the clock of this page's time stood at zero. */
let zeroMs = 0;
let steps = Promise.resolve();
/** Resolves once the word being spoken, if any, has ended. */
let quiet = Promise.resolve();

/** Steps run one after another, so that a page is not finished while a word is still being recognised. */
function step(work) {
  steps = steps
    .then(work)
    .catch((error) => {
      toast(error.message, { bad: true });
      return error.status === 409 ? get("api/study") : state;
    })
    .then((next) => draw(next ?? state))
    .catch((error) => toast(error.message, { bad: true }));
}

/** @param {State} next */
async function draw(next) {
  const before = state;
  state = next;
  const working = state.stage === "page" && begun === state.task;
  if (working && board?.id === state.page.id) return board.update(state);
  if (!working && !board && before?.stage === state.stage && before.task === state.task) return;
  board = null;
  gaze.watch(null, () => new Map());
  if (working) await showBoard();
  else showSheet();
  const page = working ? ` · page ${state.page.number + 1} of ${state.pages}` : "";
  part("place").textContent = state.stage === "done" ? "" : `Task ${state.task + 1} of ${state.tasks}${page}`;
  part("next").hidden = !working;
  part("microphone").hidden = !working || state.variant === "baseline";
  part("tracker").hidden = state.stage !== "page" || state.variant !== "implicit";
}

function showSheet() {
  microphone.close();
  const { task } = state;
  const send = (answers) => step(() => post("api/study/answers", { task, answers }));
  const sheets = { page: () => instructions(state, begin), questions: () => questions(state, send), done: thanks };
  fill(part("screen"), sheets[state.stage]());
}

async function showBoard() {
  const { id } = state.page;
  const next = new Board(state, (image, how, tag) => {
    const at_ms = performance.now() - zeroMs;
    step(() => post("api/study/mark", { page: id, image, how, tag, at_ms }));
  });
  await next.loaded();
  board = next;
  fill(part("screen"), board.element);
  zeroMs = performance.now() - state.page.spent_ms;
  if (state.variant === "implicit") gaze.watch(id, () => next.figures);
}

async function begin() {
  if (state.variant !== "baseline") {
    microphone.mode = "open";
    await microphone.open();
    await prepare();
  }
  if (state.variant === "implicit" && !gaze.state?.stand_in) await gaze.checkDots();
  begun = state.task;
  step(() => state);
}

microphone.addEventListener("utterance", ({ detail: utterance }) => {
  const shown = board;
  const image = shown?.chosenAt(utterance.startMs + EARLY_MS) ?? null;
  if (image === null) return;
  const at_ms = Math.max(0, utterance.endMs - zeroMs);
  shown.note(image, "Listening…");
  step(async () => {
    const { tag, refusal } = await hear(utterance, { commands: false }).finally(() => shown.note(image, ""));
    // A cough or a click of the mouse is no attempt to annotate.
    if (refusal === "silence" || shown !== board) return state;
    if (!tag) shown.note(image, "Not understood. Say it again");
    announce(tag ?? "Not understood");
    return post("api/study/mark", { page: shown.id, image, how: "speech", tag, at_ms });
  });
});
microphone.addEventListener("speechstart", () => {
  quiet = new Promise((resolve) => {
    microphone.addEventListener("utterance", resolve, { once: true });
    setTimeout(resolve, LONGEST_WORD_MS);
  });
});
microphone.addEventListener("level", ({ detail }) => (part("microphone").querySelector("progress").value = detail));
microphone.addEventListener("lost", ({ detail }) => {
  toast(detail, { bad: true });
  begun = null;
  step(() => state);
});

part("next").addEventListener("click", async (event) => {
  const shown = board;
  // The second half of a double click would pass a page that nobody has seen.
  if (!shown || event.detail > 1) return;
  const duration_ms = performance.now() - zeroMs;
  await quiet;
  step(async () => {
    if (shown !== board) return state;
    const changed = state.page.images.filter((image) => image.wrong).map((image) => image.id);
    const verdict = state.variant === "implicit" ? await gaze.verdict(changed) : {};
    return post("api/study/page", { page: shown.id, duration_ms, gaze: verdict.gaze });
  });
});

step(() => get("api/study"));
