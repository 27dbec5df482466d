/** The microphone, as a source of utterances. Times are by `performance.now()`. */

import { loudness, Utterances } from "./utterances.js";

/** @typedef {{samples: Int16Array, rateHz: number, startMs: number, endMs: number}} Utterance */

const INSECURE = "Browsers allow the microphone only on localhost or over HTTPS. Open Relook at such an address.";
const REASONS = {
  NotAllowedError: "The microphone was refused. Allow it in the browser’s settings for this address.",
  NotFoundError: "No microphone was found. Plug one in, and try again.",
  NotReadableError: "The microphone could not be opened. Another program may be using it.",
};
/** Whisper hears better through noise than through a browser's noise filter. */
const WANTED = { audio: { channelCount: 1, echoCancellation: false, noiseSuppression: false } };
const METER_RANGE_DB = 60;

/** @param {import("./utterances.js").Frame[]} frames */
function joined(frames) {
  const size = frames[0].samples.length;
  const all = new Int16Array(frames.length * size);
  const scaled = (sample) => 32767 * Math.max(-1, Math.min(1, sample));
  frames.forEach(({ samples }, place) => all.set(samples.map(scaled), place * size));
  return all;
}

/** The worklet comes first, or what is said while a busy server sends it would be lost. @param {AudioContext} context */
async function streamFor(context) {
  try {
    await context.audioWorklet.addModule(new URL("./worklet.js", import.meta.url));
    return await navigator.mediaDevices.getUserMedia(WANTED);
  } catch (error) {
    throw new Error(REASONS[error.name] ?? `The microphone could not be opened (${error.message}).`);
  }
}

/** @param {{stream: MediaStream, context: AudioContext}} live */
function shut({ stream, context }) {
  for (const track of stream.getTracks()) track.stop();
  context.close();
}

/**
 * Events, with their `detail`: "level" (0 to 1), "speechstart" ({startMs}), then "utterance" (Utterance) or
 * "overlong", and "lost" (a message).
 */
export class Microphone extends EventTarget {
  /** @type {"hold" | "open"} */
  mode = "hold";
  /** @type {{stream: MediaStream, context: AudioContext, utterances: Utterances} | null} */
  #live = null;
  /** Rises with each `close`, so that an `open` that was waiting for permission gives up. */
  #closings = 0;

  /** Rejects with a plain message. */
  async open() {
    this.close();
    if (!window.isSecureContext) throw new Error(INSECURE);
    const closings = this.#closings;
    const context = new AudioContext();
    const stream = await streamFor(context).catch((error) => {
      context.close();
      throw error;
    });
    if (closings !== this.#closings) return shut({ stream, context });
    const utterances = new Utterances({
      start: (startMs) => this.#emit("speechstart", { startMs }),
      end: (cut) => this.#ended(cut, context.sampleRate),
    });
    stream.getAudioTracks()[0].addEventListener("ended", () => {
      this.close();
      this.#emit("lost", "The microphone was disconnected.");
    });
    this.#connect((this.#live = { stream, context, utterances }));
  }

  close() {
    this.#closings += 1;
    if (this.#live) shut(this.#live);
    this.#live = null;
    this.#emit("level", 0);
  }

  /** Starts an utterance, which lasts until `release`. */
  press() {
    this.#live?.utterances.press(performance.now());
  }

  release() {
    this.#live?.utterances.release();
  }

  #connect({ stream, context, utterances }) {
    const options = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
    const node = new AudioWorkletNode(context, "frames", options);
    node.port.onmessage = ({ data: { samples, endS } }) => {
      if (context !== this.#live?.context) return;
      // A busy page gets frames late, so their times come from the audio clock.
      const endMs = performance.now() - 1000 * (context.currentTime - endS);
      utterances.automatic = this.mode === "open";
      utterances.feed({ samples, endMs });
      this.#emit("level", Math.max(0, 1 + (20 * Math.log10(loudness(samples))) / METER_RANGE_DB));
    };
    context.createMediaStreamSource(stream).connect(node);
  }

  #ended(cut, rateHz) {
    if (!cut) return this.#emit("overlong");
    this.#emit("utterance", { samples: joined(cut.frames), rateHz, startMs: cut.startMs, endMs: cut.endMs });
  }

  #emit(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }
}
