/** Runs on the audio thread, and hands the microphone's samples to the page 20 ms at a time. */

class Frames extends AudioWorkletProcessor {
  #frame = new Float32Array(Math.round(sampleRate / 50));
  #filled = 0;

  process([[samples = []]]) {
    for (const sample of samples) {
      this.#frame[this.#filled++] = sample;
      if (this.#filled < this.#frame.length) continue;
      this.port.postMessage({ samples: this.#frame, endS: currentTime });
      this.#filled = 0;
    }
    return true;
  }
}

registerProcessor("frames", Frames);
