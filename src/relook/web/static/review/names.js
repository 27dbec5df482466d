/** Tags as the page shows them. A photo archive's "Places|Europe|Paris" is too long for a card. */

import { state } from "./state.js";

const LEVEL = "|";

/** @type {WeakMap<object, Map<string, string[]>>} for a status, its tags by their last level */
const byLastLevel = new WeakMap();
const lastLevel = (tag) => tag.split(LEVEL).at(-1);

/** As few of a tag's last levels as tell it from all other tags. @param {string} tag */
export function short(tag) {
  const { status } = state;
  if (!byLastLevel.has(status)) byLastLevel.set(status, Map.groupBy(status.tags.map((row) => row.tag), lastLevel));
  const rivals = (byLastLevel.get(status).get(lastLevel(tag)) ?? []).filter((other) => other !== tag);
  const tails = tag.split(LEVEL).map((_, place, levels) => levels.slice(-1 - place).join(LEVEL));
  return tails.find((tail) => tail && !rivals.some((other) => (LEVEL + other).endsWith(LEVEL + tail))) ?? tag;
}
