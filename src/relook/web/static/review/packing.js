/**
 * Fits groups of pictures into a window, as large as they can be. A group's pictures share one height and
 * keep their shapes. The window is cut in two, across or down, again and again until each part holds one group.
 * All lengths are in CSS pixels.
 *
 * @typedef {object} Metrics
 * @property {number} gap between pictures, and around them inside a group
 * @property {number} groupGap
 * @property {number[]} questionWidths for each group, the least width that holds its question
 * @property {number} caption the height under each picture
 * @property {(pictureHeight: number) => number} header the height above a group's pictures
 *
 * @typedef {{width: number, height: number}} Size
 * @typedef {Size & {group?: number, parts?: [Plan, Plan], along?: "width" | "height"}} Plan one group, or two plans
 * @typedef {Size & {group: number, left: number, top: number, pictureHeight: number}} Place
 */

/** A group with room to spare has pictures up to this many times as high as the others. */
const GROWTH = 1.4;
/** Only this many groups in a row are arranged together, which keeps the search linear. */
const TOGETHER = 6;

/** The height of the rows that a group's pictures wrap into, in a group of that width. */
function rowsHeight(aspects, pictureHeight, width, { gap, caption }) {
  let [rows, used] = [0, Infinity];
  for (const aspect of aspects) {
    const needed = Math.floor(aspect * pictureHeight) + gap;
    if (needed > width - gap) return Infinity;
    if (used + needed > width - gap) [rows, used] = [rows + 1, 0];
    used += needed;
  }
  return rows * (pictureHeight + caption + gap);
}

/** The plans that no other beats in both width and height, narrowest first. @param {Plan[]} plans */
function undominated(plans) {
  let lowest = Infinity;
  return plans
    .sort((a, b) => a.width - b.width || a.height - b.height)
    .filter((plan) => plan.height < lowest && (lowest = plan.height));
}

/** @param {Plan} a @param {Plan} b @param {"width" | "height"} along @returns {Plan} */
function joined(a, b, along, groupGap) {
  const plan = { width: Math.max(a.width, b.width), height: Math.max(a.height, b.height), parts: [a, b], along };
  plan[along] = a[along] + groupGap + b[along];
  return plan;
}

/** Each group's useful shapes, from one column to one row. @returns {Plan[][]} */
function shapesOf(aspects, pictureHeight, room, metrics) {
  const header = metrics.header(pictureHeight);
  return aspects.map((pictures, group) => {
    const widths = [room];
    for (let width = metrics.questionWidths[group]; width < room; width += metrics.gap) widths.push(width);
    return undominated(widths.map((width) => ({ group, width, height: header + rowsHeight(pictures, pictureHeight, width, metrics) })));
  });
}

/** The lowest plan that keeps the groups in this order. @param {Plan[][]} shapes @returns {Plan} */
function lowestPlan(shapes, room, groupGap) {
  const runs = shapes.map((own) => [own]); // runs[first][more] holds the plans for groups first to first + more.
  const lowest = []; // lowest[last] is the best plan for the groups up to that one.
  for (let last = 0; last < shapes.length; last++) {
    for (let first = last; first >= Math.max(0, last - TOGETHER + 1); first--) {
      const plans = first === last ? shapes[last] : [];
      for (let cut = first; cut < last; cut++)
        for (const a of runs[first][cut - first])
          for (const b of runs[cut + 1][last - cut - 1]) {
            plans.push(joined(a, b, "height", groupGap));
            if (a.width + groupGap + b.width <= room) plans.push(joined(a, b, "width", groupGap));
          }
      const run = (runs[first][last - first] = undominated(plans)).at(-1);
      const whole = first ? joined(lowest[first - 1], run, "height", groupGap) : run;
      if (!(lowest[last]?.height <= whole.height)) lowest[last] = whole;
    }
  }
  return lowest.at(-1);
}

/** Stretches a plan over a box. @param {Plan} plan @returns {Place[]} in reading order */
function placesIn(plan, box, groupGap) {
  if (!plan.parts) return [{ ...box, group: plan.group }];
  const { along, parts: [a, b] } = plan;
  const start = along === "width" ? "left" : "top";
  const first = a[along] + Math.floor(((box[along] - plan[along]) * a[along]) / (a[along] + b[along]));
  const rest = { ...box, [start]: box[start] + first + groupGap, [along]: box[along] - first - groupGap };
  return [...placesIn(a, { ...box, [along]: first }, groupGap), ...placesIn(b, rest, groupGap)];
}

/**
 * The largest pictures that need no scrolling, or else the least in the range.
 * @param {number[][]} aspects each picture's width over its height, by group
 * @param {Size} window
 * @param {[number, number]} range the least and the greatest height of a picture
 * @param {Metrics} metrics
 * @returns {{pictureHeight: number, height: number, places: Place[]}}
 */
export function pack(aspects, window, [least, greatest], metrics) {
  const planAt = (pictureHeight) => {
    const shapes = shapesOf(aspects, pictureHeight, window.width, metrics);
    const largestFirst = shapes.toSorted((a, b) => aspects[b[0].group].length - aspects[a[0].group].length);
    const [asGiven, bySize] = [shapes, largestFirst].map((order) => lowestPlan(order, window.width, metrics.groupGap));
    return bySize.height < asGiven.height ? bySize : asGiven;
  };
  // Even the widest picture must fit across the window.
  greatest = Math.min(greatest, Math.floor((window.width - 2 * metrics.gap) / Math.max(...aspects.flat())));
  least = Math.min(least, greatest);
  let plan = planAt(least);
  while (plan.height <= window.height && greatest - least > 2) {
    const middle = Math.floor((least + greatest) / 2);
    const larger = planAt(middle);
    if (larger.height <= window.height) [least, plan] = [middle, larger];
    else greatest = middle;
  }
  const height = Math.max(plan.height, window.height);
  const places = placesIn(plan, { left: 0, top: 0, width: window.width, height }, metrics.groupGap);
  for (const place of places) {
    const room = place.height - metrics.header(least);
    place.pictureHeight = Math.floor(GROWTH * least);
    while (place.pictureHeight > least && rowsHeight(aspects[place.group], place.pictureHeight, place.width, metrics) > room)
      place.pictureHeight--;
  }
  return { pictureHeight: least, height, places };
}
