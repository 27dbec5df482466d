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

/** Less than this share of the errors is left, by the interval's upper end, when an audit is suggested. */
const NEARLY_DONE = 0.1;

function advice({ errors_left: left, errors_fixed: fixed, cards_seen: seen, audit }) {
  if (audit) return h("p", { id: "bound" }, audit);
  const few = seen > 0 && left && left.high <= Math.max(2, NEARLY_DONE * (fixed + left.high));
  return few && h("p", { id: "advice" }, "Few errors seem to be left. You can stop here, or make sure with an audit.");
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
      left && figure("left", `≈${number(left.estimate)}`, "left", `90% sure: ${number(left.low)}–${number(left.high)}`),
    ),
    status.cards_seen > 0 && chart(status.curve, atRandom ? fixed / atRandom : null),
    looksSaved(status),
    advice(status),
    status.machine_tagged > 0 &&
      h("p", { id: "unconfirmed", class: "muted" }, `${count(status.machine_tagged, "image")} tagged by Relook, not yet confirmed`),
  );
});
