/**
 * Fits groups of pictures into a window, as large as they can be. A group's pictures share one height and
 * keep their shapes. Groups stand side by side on shelves. All lengths are in CSS pixels.
 *
 * @typedef {object} Metrics
 * @property {number} gap between pictures, and around them inside a group
 * @property {number} groupGap
 * @property {number} groupWidth the least that holds a question
 * @property {number} caption the height under each picture
 * @property {(pictureHeight: number) => number} header the height above a group's pictures
 *
 * @typedef {{group: number, width: number, pictureHeight: number}} Place
 * @typedef {{height: number, places: Place[]}} Shelf its height is that of its rows of pictures
 * @typedef {{pictureHeight: number, height: number, shelves: Shelf[]}} Packing
 */

/** A group with room to spare has pictures up to this many times as high as the others. */
const GROWTH = 1.45;

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {number[]} aspects */
const widthsAt = (pictureHeight, aspects, gap) => aspects.map((aspect) => Math.floor(aspect * pictureHeight) + gap);

/** How many rows pictures of these widths wrap into. Each width includes one gap. */
function rowsNeeded(widths, room) {
  let rows = 1;
  let used = 0;
  for (const width of widths) {
    if (used && used + width > room) [rows, used] = [rows + 1, 0];
    used += width;
  }
  return rows;
}

/** The narrowest room in which they take no more than `rows` rows. */
function roomNeeded(widths, rows) {
  let [low, high] = [Math.max(...widths), sum(widths)];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (rowsNeeded(widths, middle) <= rows) high = middle;
    else low = middle + 1;
  }
  return high;
}

/** The first waiting group, and whichever others best fill the shelf beside it. */
function fillShelf(waiting, widthOf, worth, room, groupGap) {
  const [first, ...rest] = waiting;
  let options = [{ groups: [first], used: widthOf(first), worth: worth[first] }];
  for (const group of rest) {
    const extended = options.map((option) => ({
      groups: [...option.groups, group],
      used: option.used + groupGap + widthOf(group),
      worth: option.worth + worth[group],
    }));
    // A knapsack: keep only the options that no narrower one matches.
    let best = 0;
    options = [...options, ...extended.filter((option) => option.used <= room)]
      .sort((a, b) => a.used - b.used)
      .filter((option) => option.worth > best && (best = option.worth));
  }
  return options.at(-1);
}

/** @param {number[][]} aspects @param {Metrics} metrics @returns {Packing} */
function packAt(pictureHeight, aspects, room, { gap, groupGap, groupWidth, caption, header }) {
  const widths = aspects.map((group) => widthsAt(pictureHeight, group, gap));
  const worth = widths.map((group) => Math.max(sum(group), groupWidth));
  const packing = { pictureHeight, height: -groupGap, shelves: [] };
  let waiting = aspects.map((_, group) => group);
  while (waiting.length) {
    const fewest = rowsNeeded(widths[waiting[0]], room - gap);
    const [best] = [fewest, fewest + 1, fewest + 2]
      .map((rows) => {
        const needed = widths.map((group) => Math.max(groupWidth, roomNeeded(group, rows) + gap));
        const height = header(pictureHeight) + rows * (pictureHeight + caption + gap) + groupGap;
        return { ...fillShelf(waiting, (group) => needed[group], worth, room, groupGap), needed, height };
      })
      .sort((a, b) => b.worth / b.height - a.worth / a.height);
    const spare = Math.floor((room - best.used) / best.groups.length);
    const places = best.groups.map((group) => ({ group, width: best.needed[group] + spare, pictureHeight }));
    packing.shelves.push({ height: best.height - header(pictureHeight) - groupGap, places });
    packing.height += best.height;
    waiting = waiting.filter((group) => !best.groups.includes(group));
  }
  return packing;
}

/** Enlarges each group's pictures as far as its place allows, using up any height left in the window. */
function grow(packing, aspects, spareHeight, { gap, caption }) {
  for (const shelf of packing.shelves) {
    const planned = shelf.height;
    for (const place of shelf.places) {
      for (let height = Math.floor(GROWTH * packing.pictureHeight); height > packing.pictureHeight; height--) {
        const widths = widthsAt(height, aspects[place.group], gap);
        const needed = rowsNeeded(widths, place.width - gap) * (height + caption + gap);
        if (needed > planned + spareHeight || Math.max(...widths) > place.width - gap) continue;
        place.pictureHeight = height;
        shelf.height = Math.max(shelf.height, needed);
        break;
      }
    }
    spareHeight -= shelf.height - planned;
  }
  return packing;
}

/**
 * The packing with the largest pictures that needs no scrolling, or else the one that needs the least.
 * @param {number[][]} aspects each picture's width over its height, by group
 * @param {{width: number, height: number}} window
 * @param {[number, number]} range the least and the greatest height of a picture
 * @param {Metrics} metrics @returns {Packing}
 */
export function pack(aspects, window, [least, greatest], metrics) {
  let best;
  for (let pictureHeight = greatest; pictureHeight >= least; pictureHeight -= Math.ceil(pictureHeight / 50)) {
    const packing = packAt(pictureHeight, aspects, window.width, metrics);
    if (!best || packing.height < best.height) best = packing;
    if (best.height <= window.height) break;
  }
  return grow(best, aspects, Math.max(0, window.height - best.height), metrics);
}
