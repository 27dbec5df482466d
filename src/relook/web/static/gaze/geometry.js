/**
 * Where the page lies on the screen, in the device pixels that a tracker measures.
 *
 * Chrome and Safari tell a page neither its zoom nor where the browser's bars end. Both are estimated from
 * the window's sizes, and then measured as soon as the pointer moves, since its events carry both positions.
 */

/** @typedef {[left: number, top: number, width: number, height: number]} Rect */

const ZOOMS = [0.25, 1 / 3, 0.5, 2 / 3, 0.75, 0.8, 0.85, 0.9, 1, 1.1, 1.15, 1.25, 1.5, 1.75, 2, 2.5, 3, 4, 5];
const FAR_ENOUGH = 100;

/** What the pointer has shown, for as long as the window keeps its shape. */
let measured = { shape: "", first: null, zoom: 0, inset: null };

const shape = () => [outerWidth, outerHeight, innerWidth, innerHeight, devicePixelRatio].join();

function zoom() {
  if (measured.shape === shape() && measured.zoom) return measured.zoom;
  const most = 1.01 * Math.min(outerWidth / innerWidth, outerHeight / innerHeight);
  return ZOOMS.findLast((step) => step <= most) ?? 1;
}

addEventListener(
  "pointermove",
  (event) => {
    if (!event.isTrusted || event.pointerType !== "mouse" || visualViewport.scale !== 1) return;
    const [x, y] = [event.screenX - screenX, event.screenY - screenY];
    if (measured.shape !== shape()) measured = { shape: shape(), first: { x, y, event }, zoom: 0, inset: null };
    const { first } = measured;
    const onPage = Math.hypot(event.clientX - first.event.clientX, event.clientY - first.event.clientY);
    if (onPage > FAR_ENOUGH) {
      const ratio = Math.hypot(x - first.x, y - first.y) / onPage;
      measured.zoom = ZOOMS.reduce((best, step) => (Math.abs(step - ratio) < Math.abs(best - ratio) ? step : best));
    }
    const inset = [x - event.clientX * zoom(), y - event.clientY * zoom()];
    // Positions are rounded, and following that would report a new layout at every move.
    if (inset.some((value, axis) => !(Math.abs(value - measured.inset?.[axis]) < 2))) measured.inset = inset;
  },
  { capture: true, passive: true },
);

/** The top left of the page on the desktop, and the size of a CSS pixel, in the units of `screen`. */
function frame() {
  if ("mozInnerScreenX" in window) return { left: mozInnerScreenX, top: mozInnerScreenY, unit: 1 };
  const unit = zoom();
  const border = Math.min(8, Math.max(0, outerWidth - innerWidth * unit) / 2);
  const bars = Math.max(0, outerHeight - innerHeight * unit - border);
  const [x, y] = (measured.shape === shape() && measured.inset) || [border, bars];
  return { left: screenX + x, top: screenY + y, unit };
}

/** Where this screen begins on a desktop of several. On the first, a menu bar is no part of that. */
const corner = (start, free, whole) => (start >= 0 && start <= whole - free ? 0 : start);

/** The present mapping between the page's client coordinates and the screen. */
export function placement() {
  let { left, top, unit } = frame();
  left -= screen.left ?? corner(screen.availLeft, screen.availWidth, screen.width);
  top -= screen.top ?? corner(screen.availTop, screen.availHeight, screen.height);
  const fills = (inner, whole) => Math.abs(inner * unit - whole) <= unit;
  if (fills(innerWidth, screen.width) && fills(innerHeight, screen.height)) left = top = 0;

  const density = devicePixelRatio / unit;
  const scale = devicePixelRatio * visualViewport.scale;
  const x0 = left * density - visualViewport.offsetLeft * scale;
  const y0 = top * density - visualViewport.offsetTop * scale;
  return {
    screen: [Math.round(screen.width * density), Math.round(screen.height * density)],
    /** @returns {[number, number]} */
    toScreen: (x, y) => [x0 + x * scale, y0 + y * scale],
    /** @returns {[number, number]} */
    toPage: (x, y) => [(x - x0) / scale, (y - y0) / scale],
    /** @param {DOMRect} box @returns {Rect} */
    rect: ({ x, y, width, height }) =>
      [x0 + x * scale, y0 + y * scale, width * scale, height * scale].map((value) => Math.round(value * 10) / 10),
  };
}
