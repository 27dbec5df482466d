/** Cuts a stream of 20 ms frames into utterances, by loudness or by a held key. */

/**
 * @typedef {{samples: Float32Array, endMs: number}} Frame
 * @typedef {{frames: Frame[], startMs: number, endMs: number}} Cut `startMs` is when the voice began
 */

const FRAME_MS = 20;
const frames = (ms) => ms / FRAME_MS;
/** Kept from before the voice, since a word such as "six" starts softly. */
const LEAD_IN = frames(300);
/** Loud frames in a row that start speech. A click of the mouse is shorter. */
const ONSET = frames(60);
/** The quiet that ends speech. The gap inside "next page" is shorter. */
const PAUSE = frames(400);
/** Kept after the key is released, which people do before the word is quite over. */
const TAIL = frames(100);
const LONGEST = frames(6000);
const ROOM_MEMORY = frames(3000);
const QUIETEST_VOICE = 0.002;

/** @param {Float32Array} samples */
export function loudness(samples) {
  const mean = samples.reduce((sum, sample) => sum + sample, 0) / samples.length;
  return Math.sqrt(samples.reduce((sum, sample) => sum + (sample - mean) ** 2, 0) / samples.length);
}

export class Utterances {
  /** Whether a voice alone starts an utterance. */
  automatic = false;
  #listeners;
  #levels = [];
  #frames = [];
  #loudRun = 0;
  #quietRun = 0;
  /** @type {{startMs: number, voiced: boolean, held: boolean, tail: number | null, overlong: boolean} | null} */
  #current = null;

  /** @param {{start: (startMs: number) => void, end: (cut: Cut | null) => void}} listeners null: it was too long */
  constructor(listeners) {
    this.#listeners = listeners;
  }

  /** @param {number} nowMs */
  press(nowMs) {
    if (this.#current) Object.assign(this.#current, { held: true, tail: null });
    else this.#begin(nowMs, true);
  }

  release() {
    if (this.#current?.held) this.#current.tail = TAIL;
  }

  /** @param {Frame} frame */
  feed(frame) {
    this.#frames.push(frame);
    this.#measure(loudness(frame.samples));
    const onsetMs = this.#loudRun === ONSET ? frame.endMs - ONSET * FRAME_MS : null;
    if (!this.#current && this.automatic && onsetMs !== null) this.#begin(onsetMs, false);
    const current = this.#current;
    if (!current) return void this.#frames.splice(0, this.#frames.length - LEAD_IN - ONSET);
    if (!current.voiced && onsetMs !== null) Object.assign(current, { voiced: true, startMs: onsetMs });
    current.overlong ||= this.#frames.length > LONGEST;
    if (current.overlong) this.#frames = [];
    if (current.held ? current.tail !== null && --current.tail <= 0 : this.#quietRun >= PAUSE) this.#end(frame);
  }

  #measure(level) {
    if (this.#levels.push(level) > ROOM_MEMORY) this.#levels.shift();
    const room = this.#levels.toSorted((a, b) => a - b)[Math.floor(this.#levels.length / 10)];
    const threshold = Math.max(3 * room, QUIETEST_VOICE);
    this.#loudRun = level > threshold ? this.#loudRun + 1 : 0;
    this.#quietRun = level > 0.7 * threshold ? 0 : this.#quietRun + 1;
  }

  #begin(startMs, held) {
    this.#current = { startMs, voiced: false, held, tail: null, overlong: false };
    this.#listeners.start(startMs);
  }

  #end(frame) {
    const { startMs, held, overlong } = this.#current;
    const cut = { frames: this.#frames, startMs, endMs: frame.endMs - (held ? TAIL : PAUSE) * FRAME_MS };
    this.#current = null;
    this.#frames = [];
    this.#listeners.end(overlong ? null : cut);
  }
}
