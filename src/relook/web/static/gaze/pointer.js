/** The pointer as a stand-in for gaze: its position is sampled steadily, as a tracker would. */

import { placement } from "./geometry.js";

const SAMPLE_MS = 16;
const SAMPLES_A_MESSAGE = 3;

/** @type {PointerEvent | null} */
let latest = null;
addEventListener("pointermove", (event) => (latest = event), { capture: true, passive: true });
document.documentElement.addEventListener("pointerleave", () => (latest = null));

/** @param {import("./link.js").Link} link @returns {number} the timer */
export function sendPointer(link) {
  const samples = [];
  return setInterval(() => {
    const [x, y] = latest ? placement().toScreen(latest.clientX, latest.clientY) : [null, null];
    samples.push({ t_ms: performance.now(), x, y });
    if (samples.length === SAMPLES_A_MESSAGE) link.tell("pointed", { samples: samples.splice(0) });
  }, SAMPLE_MS);
}
