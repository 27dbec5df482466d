/** The page's line to the server's tracker. It comes back by itself, and no question waits on it for long. */

import { socket } from "../base/api.js";
import { placement } from "./geometry.js";

const IN_USE = 4001;
const RETRY_MS = 1000;
const PATIENCE_MS = 1500;

export class Link {
  /** Another page has the tracker. */
  inUse = false;
  #socket;
  #retry;
  #waiting = new Map();
  #lastId = 0;
  #onOpen;

  /** @param {() => void} onOpen */
  constructor(onOpen) {
    this.#onOpen = onOpen;
    this.connect();
  }

  get open() {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  /** @param {boolean} take the tracker from another page */
  connect(take = false) {
    clearTimeout(this.#retry);
    const line = (this.#socket = socket(`api/gaze/link?take=${take}`));
    line.onopen = this.#onOpen;
    line.onmessage = ({ data }) => {
      const { id, answer } = JSON.parse(data);
      this.inUse = false;
      this.#waiting.get(id)?.(answer);
    };
    line.onclose = ({ code }) => {
      if (line !== this.#socket) return;
      this.inUse = code === IN_USE;
      for (const settle of this.#waiting.values()) settle(null);
      this.#retry = setTimeout(() => this.connect(), RETRY_MS);
    };
  }

  /** @param {string} type @param {object} [fields] */
  tell(type, fields) {
    if (!this.open) return;
    this.#socket.send(JSON.stringify({ type, now_ms: performance.now(), screen: placement().screen, ...fields }));
  }

  /** @param {string} type @param {object} [fields] @returns {Promise<any>} null if no answer came in time */
  ask(type, fields, patienceMs = PATIENCE_MS) {
    if (!this.open) return Promise.resolve(null);
    const id = ++this.#lastId;
    this.tell(type, { id, ...fields });
    return new Promise((resolve) => {
      const settle = (answer) => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        resolve(answer);
      };
      const timer = setTimeout(settle, patienceMs, null);
      this.#waiting.set(id, settle);
    });
  }
}
