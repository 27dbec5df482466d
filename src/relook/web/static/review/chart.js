/** Errors fixed against cards seen, beside what a random order would have found. */

import { svg } from "../base/dom.js";
import { count } from "./words.js";

const [WIDTH, HEIGHT, INSET] = [200, 64, 4];

/** @param {[number, number][]} curve from the origin @param {number | null} randomRate errors a card */
export function chart(curve, randomRate) {
  const [seen, fixed] = curve.at(-1);
  const x = (cards) => INSET + ((WIDTH - 2 * INSET) * cards) / Math.max(seen, 1);
  const y = (errors) => HEIGHT - INSET - ((HEIGHT - 2 * INSET) * errors) / Math.max(fixed, seen * randomRate, 1);
  const line = `M${curve.map(([cards, errors]) => `${x(cards).toFixed(1)} ${y(errors).toFixed(1)}`).join("L")}`;
  const label = `${count(fixed, "error")} fixed in ${count(seen, "card")}`;
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    svg("path", { class: "axis", d: `M${INSET} ${y(0)}H${WIDTH - INSET}` }),
    svg("path", { class: "area", d: `${line}V${y(0)}Z` }),
    randomRate > 0 && svg("path", { class: "random", d: `M${x(0)} ${y(0)}L${x(seen)} ${y(seen * randomRate)}` }),
    svg("path", { class: "line", d: line }),
    svg("circle", { cx: x(seen), cy: y(fixed), r: 3 }),
  );
}
