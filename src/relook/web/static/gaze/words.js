/** What the page says about the tracker. */

const STANDINGS = {
  unchecked: ["warn", "Gaze unchecked", "Gaze is not trusted until it passes a check, or agrees with a few clicks."],
  trusted: ["good", "Gaze on", "The tracker agrees with where you look."],
  doubtful: ["warn", "Gaze in doubt", "Gaze has stopped agreeing with what you do, so it is set aside. Check the tracker."],
  failed: ["bad", "Gaze ignored", "Gaze is not where you look, so it is ignored. Check the tracker."],
};

const STATES = {
  waiting: ["bad", "Waiting for gaze", "No samples are arriving. Relook keeps trying."],
  "no eyes": ["warn", "Eyes not found", "The tracker is connected, but cannot see your eyes."],
  ended: ["off", "Replay ended", "The recording has been played to its end."],
};

/** @param {import("./index.js").State | null} state @param {boolean} inUse @returns {string[]} tone, title, detail */
export function describe(state, inUse) {
  if (inUse) return ["off", "Gaze in another tab", "One page at a time can use the tracker."];
  if (!state) return ["off", "Connecting", "The page is looking for Relook's server."];
  if (state.stand_in) return ["good", "Pointer as stand-in", "No tracker is in use: the pointer stands in for your gaze."];
  const [tone, title, detail] = STATES[state.state] ?? STANDINGS[state.standing];
  if (state.posted && state.state === "waiting" && !state.problem) {
    return [tone, title, `Have your program post samples to ${new URL("api/gaze/samples", document.baseURI)}`];
  }
  return [tone, title, state.problem || detail];
}

/** @param {import("./index.js").Check} check */
export function describeCheck({ passed, found, shown, offset_deg, error_deg, by }) {
  if (!passed) {
    const fitted = by === "photos" && offset_deg !== null;
    const why = fitted ? "gaze did not fit the photos" : `gaze was found on ${found} of ${shown} ${by}`;
    return `The check failed: ${why}. Calibrate the tracker, then check again.`;
  }
  const [offset, error] = [offset_deg, error_deg].map((degrees) => `${Math.max(degrees ?? 0, 0.1).toFixed(1)}°`);
  if (by === "photos") return `Gaze fits the photos. An offset of ${offset}, give or take ${error}, is corrected.`;
  return `Accurate to about ${error}, after correcting an offset of ${offset}.`;
}
