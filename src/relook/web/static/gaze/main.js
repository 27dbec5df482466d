/** Gaze on the review page. */

import { get, post } from "../base/api.js";
import { h, toast } from "../base/dom.js";
import { addIndicator } from "../voice/indicated.js";
import { connectGaze } from "./index.js";

const PHOTO_MS = 2500;

/** Finds the tracker's offset from where gaze falls on the collection's own photos. @param {import("./index.js").Gaze} gaze */
function checkPhotos(gaze) {
  return gaze.check("Look at the cross, and then freely at each of ten photos.", async (stage) => {
    const viewings = [];
    for (const photo of await get("api/gaze/photos")) {
      viewings.push({ photo, page_id: await stage.showPicture(gaze, `api/gaze/photos/${photo}`, PHOTO_MS) });
      if (!stage.open) return null;
    }
    stage.say("Comparing your gaze with where people look…");
    return post("api/gaze/photos", { viewings });
  });
}

/** @param {import("./index.js").Verdict} verdict */
function explain({ unseen, second_look }) {
  const cards = (items) => (items.length === 1 ? "1 card" : `${items.length} cards`);
  const parts = [
    unseen.length > 0 && `${cards(unseen)} that you did not look at`,
    second_look.length > 0 && `${cards(second_look)} that you lingered on`,
  ].filter(Boolean);
  if (parts.length) toast(`${parts.join(" and ")} will come back.`);
}

/** @param {object} review see review/extension.js */
export function start(review) {
  const mount = h("div", { class: "row" });
  review.toolbar(mount);
  const gaze = connectGaze(mount);
  gaze.panel.purpose = "Look at a card and say its tag. While gaze is on, a card that you never look at comes back.";
  gaze.panel.checks.set("Check with photos", () => checkPhotos(gaze));
  review.key({ key: "g", label: "Show or hide your gaze", down: () => gaze.panel.togglePoint() });
  review.key({ key: "c", label: "Check the eye tracker", down: () => gaze.checkDots() });

  const watch = () => gaze.watch(review.pageId, () => new Map(review.cards().map((card) => [card.id, card.element])));
  review.on("page", watch);
  watch();
  addIndicator(({ startMs }) => gaze.lookedAt(startMs));

  let verdict = null;
  review.beforeSubmit(async () => {
    const ids = (test) => review.cards().filter(test).map((card) => card.id);
    const changed = ids((card) => review.isMarked(card) && !review.isSetAside(card));
    return (verdict = await gaze.verdict(changed, ids(review.isSetAside)));
  });
  review.on("saved", () => {
    if (verdict) explain(verdict);
    verdict = null;
  });
}
