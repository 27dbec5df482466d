/** The top of the sidebar: errors fixed, looks saved, and errors left. */

import { fill, h } from "../base/dom.js";
import { chart } from "./chart.js";
import { on, state } from "./state.js";
import { count, number } from "./words.js";

const figure = (id, value, label, detail) =>
  h("div", { id, class: "figure" }, h("b", {}, value), " ", h("span", {}, label), detail && h("small", {}, detail));

function looksSaved({ looks_at_random: atRandom, cards_seen: seen }) {
  if (!seen) return h("p", { class: "muted" }, "Click the cards that need a change, then press Enter.");
  if (!(atRandom >= seen + 1)) return null;
  const title = `A random order (dashed) would need about ${count(atRandom, "card")} for as many fixes.`;
  return h("p", { id: "saved", class: "muted", title }, h("b", {}, `About ${count(atRandom - seen, "look")} saved`), " over a random order");
}

on("status", () => {
  const { status } = state;
  const { errors_left: left, errors_fixed: fixed, looks_at_random: atRandom } = status;
  fill(
    document.getElementById("progress"),
    h(
      "div",
      { class: "figures" },
      figure("fixed", number(fixed), "fixed", `in ${count(status.cards_seen, "card")}`),
      left && figure("left", `≈${number(left.estimate)}`, "left", `90%: ${number(left.low)}–${number(left.high)}`),
    ),
    status.cards_seen > 0 && chart(status.curve, atRandom ? fixed / atRandom : null),
    looksSaved(status),
    status.audit && h("p", { id: "bound" }, status.audit),
    status.machine_tagged > 0 &&
      h("p", { id: "unconfirmed", class: "muted" }, `${count(status.machine_tagged, "image")} tagged by Relook, not yet confirmed`),
  );
});
