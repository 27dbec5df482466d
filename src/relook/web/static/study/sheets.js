/** What a participant reads between pages: instructions, questions and thanks. */

import { h } from "../base/dom.js";

const BY_VOICE = ["Click each image that does not.", "Then say aloud what it shows. If it is misheard, say it again."];
const STEPS = {
  baseline: ["Under each image that does not, choose the right tag from the menu."],
  explicit: BY_VOICE,
  implicit: [...BY_VOICE, "An eye tracker follows your gaze, so sit fairly still. It is checked first, with dots."],
};

/** @param {string[]} vocabulary */
export const tagList = (vocabulary) =>
  h("div", { class: "row tags" }, vocabulary.map((tag) => h("span", { class: "badge" }, tag)));

/** @param {import("./main.js").State} state @param {() => Promise<void>} start fails with a message to show */
export function instructions(state, start) {
  const problem = h("p", { class: "notice bad", role: "alert", hidden: true });
  const button = h("button", { class: "primary", onclick }, state.page.number ? "Continue" : "Start");
  async function onclick() {
    button.disabled = true;
    await start().catch((error) => Object.assign(problem, { hidden: false, textContent: error.message }));
    button.disabled = false;
  }
  return h(
    "section",
    { class: "sheet stack" },
    h("h1", {}, `Check the tag “${state.tag}”`),
    h("p", {}, `You will see ${state.pages} ${state.pages > 1 ? "pages" : "page"} of images. Each image should show “${state.tag}”.`),
    h("ol", {}, [...STEPS[state.variant], "When the page is right, go on to the next."].map((step) => h("li", {}, step))),
    h("p", {}, "The tags that you can give:"),
    tagList(state.vocabulary),
    problem,
    button,
  );
}

/** @param {import("./main.js").State} state @param {(answers: Record<string, boolean>) => void} send */
export function questions(state, send) {
  const choice = (name, value) => h("label", { class: "row" }, h("input", { type: "radio", name, value, required: true }), value);
  const form = h(
    "form",
    { class: "sheet stack", onsubmit },
    h("h1", {}, "About the task that you have just done"),
    Object.entries(state.questions).map(([name, text]) =>
      h("fieldset", {}, h("legend", {}, text), choice(name, "Yes"), choice(name, "No")),
    ),
    h("button", { class: "primary" }, "Send"),
  );
  function onsubmit(event) {
    event.preventDefault();
    send(Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value === "Yes"])));
  }
  return form;
}

export const thanks = () =>
  h("section", { class: "sheet stack" }, h("h1", {}, "That was the last task"), h("p", {}, "Thank you. Everything is saved."));
