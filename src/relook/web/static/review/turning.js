/** Going from one page to another: by saving, undoing, or choosing other cards. */

import { get, post } from "../base/api.js";
import { toast } from "../base/dom.js";
import { markOf, restoreMarks, stepBack, store } from "./marks.js";
import { notice } from "./notices.js";
import { loadAhead, loadNow } from "./pictures.js";
import { cards, emit, state } from "./state.js";
import { count } from "./words.js";

const PICTURES_PATIENCE_MS = 1500;
const HOOK_PATIENCE_MS = 500;
const STALE = 409;
const UNDONE = { page: "page", audit: "page", edit: "change", rename: "renaming" };

/** @type {(() => Promise<{unseen?: number[], second_look?: number[], gaze?: object}>)[]} */
export const submitHooks = [];

let statusRequests = 0;

export async function refreshStatus() {
  const request = ++statusRequests;
  const status = await get("api/status");
  if (request !== statusRequests) return;
  state.status = status;
  emit("status");
}

/** Draws what the server answered, once its pictures are here. */
async function show({ page, scope, waiting }) {
  const ids = page?.groups.flatMap((group) => group.cards.map((card) => card.id)) ?? [];
  await loadNow(ids, PICTURES_PATIENCE_MS);
  Object.assign(state, { page, scope, waiting });
  restoreMarks();
  emit("page");
  // A failure here can wait to be reported until a save meets it too.
  refreshStatus().catch(() => {});
  get("api/upcoming").then(loadAhead, () => {});
}

/** Does one turn at a time, and says so if it fails. @param {() => Promise<void>} work @param {string} failure */
async function turn(work, failure) {
  if (state.turning) return;
  state.turning = true;
  emit("turning");
  try {
    notice("turn");
    await work();
  } catch (error) {
    notice("turn", `${failure} ${error.message}`);
  } finally {
    state.turning = false;
    emit("turning");
  }
}

/** Shows the reviewer's current page. */
export const reload = () => turn(async () => show(await get("api/page")), "The page could not be loaded.");

/** @param {Partial<import("./state.js").Scope>} scope */
export const chooseScope = (scope) =>
  turn(async () => show(await post("api/scope", scope)), "The page could not be loaded.");

async function submission() {
  const late = new Promise((resolve) => setTimeout(resolve, HOOK_PATIENCE_MS));
  const ask = (hook) => Promise.race([Promise.resolve().then(hook), late]).catch(() => {});
  const extras = (await Promise.all(submitHooks.map(ask))).filter(Boolean);
  const named = (field) => new Set(extras.flatMap((extra) => extra[field] ?? []));
  const [unseen, secondLook] = [named("unseen"), named("second_look")];
  const ids = (test) => cards().filter(test).map((card) => card.id);
  return {
    page: state.page.id,
    changes: Object.fromEntries([...state.marks].map(([id, mark]) => [id, mark.tags])),
    skipped: ids((card) => markOf(card)?.skipped),
    excluded: ids((card) => markOf(card)?.excluded),
    unseen: ids((card) => !markOf(card) && (unseen.has(card.id) || !state.seen.has(card.id))),
    second_look: ids((card) => !markOf(card) && secondLook.has(card.id)),
    gaze: Object.assign({}, ...extras.map((extra) => extra.gaze)),
  };
}

/** Saves the page and shows the next. */
export async function save() {
  if (!state.page) return;
  await turn(async () => {
    const sent = await submission();
    try {
      const view = await post("api/submit", sent);
      store(cards().map((card) => [card, undefined]));
      const missed = cards().filter((card) => !markOf(card) && !state.seen.has(card.id)).length;
      if (missed) toast(`Saved. ${count(missed, "card")} that you did not see will come back.`);
      emit("saved", { pageId: sent.page });
      await show(view);
    } catch (error) {
      if (error.status !== STALE) throw error;
      await show(await get("api/page"));
      notice("turn", `${error.message} This is the current page, with any of your marks that still apply.`, { bad: false });
    }
  }, "Not saved, but your marks are kept.");
}

/** Takes back the last mark on this page, or else the last thing saved. */
export async function undo() {
  if (state.turning || stepBack()) return;
  await turn(async () => {
    const view = await post("api/undo");
    if (!view.undone) return toast("There is nothing to undo.");
    const asMark = ({ item, tag, before, after, answer }) => [
      { item, tag, tags: before },
      { tags: after, skipped: answer === "skipped", excluded: answer === "excluded" },
    ];
    store(view.undone.answers.map(asMark));
    await show(view);
    const marked = state.marks.size ? " Its marks are not saved until you press Enter." : "";
    toast(`Took back the last ${UNDONE[view.undone.kind]}.${marked}`);
  }, "Nothing was undone.");
}
