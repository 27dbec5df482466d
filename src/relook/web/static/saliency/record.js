/** Shows the chosen images full screen, with a cross before each, until all are recorded. */

import { get, post } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { connectGaze } from "../gaze/index.js";
import { Stage, pause } from "../gaze/stage.js";

/**
 * @typedef {{observer: string, out: string, seconds: number, images: number, recorded: number,
 *   given_up: string[], next: ?number, kept?: boolean}} Progress
 */

const [words, start, controls] = ["words", "start", "controls"].map((id) => document.getElementById(id));
const gaze = connectGaze(document.getElementById("tracker"));
/** @type {Progress} */
let progress = await get("api/record");

/** @param {string} [problem] */
function draw(problem) {
  const { observer, out, seconds, images, recorded, given_up, next } = progress;
  const saved = h("p", {}, `${recorded} of ${images} images are saved in ${out}, as ${observer}.`);
  controls.hidden = next === null;
  start.textContent = recorded ? "Go on" : "Start";
  start.disabled = false;
  fill(
    words,
    next !== null && [
      h("p", {}, `Images to see: ${images - recorded - given_up.length}, full screen, for ${seconds} s each.`),
      h("p", {}, "Look at the cross when it shows. Then look at the image as you like. Esc pauses."),
      gaze.state?.stand_in
        ? h("p", { class: "notice" }, "No tracker is in use. The pointer stands in: move it to what you look at.")
        : h("p", { class: "muted" }, "For the best accuracy, check the tracker first, with the button beside Start."),
    ],
    (recorded > 0 || next === null) && saved,
    given_up.length > 0 && h("p", { class: "notice" }, `Tracking was lost each time on: ${given_up.join(", ")}.`),
    next === null && h("p", { class: "muted" }, "That is all. You can close this page."),
    problem && h("p", { class: "notice bad" }, problem),
  );
}

/** An image is not spent on a tracker that cannot see the eyes. @param {Stage} stage */
async function waitForEyes(stage) {
  while (stage.open && gaze.state?.state !== "tracking") {
    await stage.say(`${gaze.state?.problem || "Waiting for the tracker to find your eyes."} Esc pauses.`, 250);
  }
}

/** @param {Stage} stage */
async function showAll(stage) {
  while (progress.next !== null) {
    await waitForEyes(stage);
    if (!stage.open) return;
    const index = progress.next;
    const page_id = await stage.showPicture(gaze, `api/record/images/${index}`, progress.seconds * 1000);
    if (!stage.open) return;
    progress = await post("api/record", { index, page_id });
    if (!progress.kept) await stage.say("Tracking was lost on that image.", 1000);
  }
}

start.addEventListener("click", async () => {
  // Where full screen is refused, the window will do.
  await document.documentElement.requestFullscreen?.().catch(() => {});
  const stage = new Stage("Recording");
  stage.dialog.classList.toggle("no-pointer", !gaze.state?.stand_in);
  // The browser keeps the first Esc for itself.
  document.onfullscreenchange = () => document.fullscreenElement || stage.close();
  const problem = await showAll(stage).catch((error) => error.message);
  stage.close();
  if (document.fullscreenElement) await document.exitFullscreen();
  draw(problem);
});

while (!gaze.state && !gaze.link.inUse) await pause(30);
draw();
