/** Gaze for any page: tells the server where cards lie and where clicks fall, and asks it what was looked at. */

import { loadStyle, toast } from "../base/dom.js";
import { placement } from "./geometry.js";
import { measure } from "./layout.js";
import { Link } from "./link.js";
import { Panel } from "./panel.js";
import { sendPointer } from "./pointer.js";
import { Stage, pause } from "./stage.js";
import { describeCheck } from "./words.js";

/**
 * @typedef {number | string} Item
 * @typedef {{passed: boolean, found: number, shown: number, offset_deg: ?number, error_deg: ?number,
 *   by: "dots" | "photos"}} Check
 * @typedef {{source: string, stand_in: boolean, posted: boolean, state: string, problem: string,
 *   standing: string, drift_deg: number, check: ?Check, point: ?number[]}} State
 * @typedef {{unseen: Item[], second_look: Item[], gaze: Record<Item, number>}} Verdict
 */

// No event says that a window has moved, so the layout is measured over and over.
const MEASURE_MS = 50;
const LONGEST_BREAK_MS = 1000;

export class Gaze {
  /** The server's latest word on the tracker. @type {State | null} */
  state = null;
  #watched = null;
  #sent = "";
  #pointerTimer = null;

  /** @param {Element} mount */
  constructor(mount) {
    loadStyle(new URL("gaze.css", import.meta.url));
    this.link = new Link(() => (this.#sent = ""));
    this.panel = new Panel(this, mount);
    this.panel.checks.set("Check with dots", () => this.checkDots());
    addEventListener("pointerdown", (event) => this.#clicked(event), { capture: true, passive: true });
    document.addEventListener("visibilitychange", () => this.#report());
    setInterval(() => this.#report(), MEASURE_MS);
    this.#poll();
  }

  /**
   * Call this whenever a page of cards is shown.
   * @param {string | null} pageId @param {() => Map<Item, Element>} cards
   */
  watch(pageId, cards) {
    const unlinkedMs = pageId === this.#watched?.pageId ? this.#watched.unlinkedMs : 0;
    this.#watched = pageId ? { pageId, cards, unlinkedMs } : null;
    this.#report();
  }

  /** Watches something else for a while, and then the page again. */
  async watchFor(pageId, cards, ms) {
    const before = this.#watched;
    this.watch(pageId, cards);
    await pause(ms);
    this.#watched = before;
    this.#report();
  }

  /** The card that speech was about. @param {number} onsetMs by `performance.now()` @returns {Promise<?Item>} */
  lookedAt(onsetMs) {
    return this.link.ask("looked at", { onset_ms: onsetMs });
  }

  /** What gaze adds to the page being saved. @param {Item[]} changed @returns {Promise<Verdict>} */
  async verdict(changed = [], setAside = []) {
    const watched = this.#watched;
    // Cards may have been looked at while the server could not be told where they lay.
    const known = watched && watched.unlinkedMs < LONGEST_BREAK_MS;
    const fields = { page_id: watched?.pageId, changed: [...changed], set_aside: [...setAside] };
    return (known && (await this.link.ask("verdict", fields))) || { unseen: [], second_look: [], gaze: {} };
  }

  /** The look-at-the-dots check. @returns {Promise<?Check>} null if it was left early */
  checkDots() {
    const verb = this.state?.stand_in ? "Point at" : "Look at";
    return this.check(`${verb} each dot until it moves on.`, async (stage) => {
      const dots = await stage.showDots((x, y) => placement().toScreen(x, y));
      return stage.open ? this.link.ask("dots", { dots }, 10_000) : null;
    });
  }

  /**
   * Runs a check on a stage of its own, and reports the result.
   * @param {string} instruction @param {(stage: Stage) => Promise<?Check>} run
   */
  async check(instruction, run) {
    const stage = new Stage("Checking the eye tracker");
    try {
      await stage.say(`${instruction} Esc cancels.`, 1500);
      const check = stage.open ? await run(stage) : null;
      if (check) toast(describeCheck(check), { bad: !check.passed });
      return check;
    } catch (error) {
      toast(error.message, { bad: true });
      return null;
    } finally {
      stage.close();
    }
  }

  #report() {
    const layout = this.#watched && measure(this.#watched.cards());
    if (layout && (!this.link.open || this.link.inUse)) this.#watched.unlinkedMs += MEASURE_MS;
    const fields = layout && { page_id: this.#watched.pageId, ...layout };
    const text = JSON.stringify(fields);
    if (text !== this.#sent) this.link.tell(fields ? "shown" : "hidden", fields);
    this.#sent = text;
  }

  /** @param {PointerEvent} event */
  #clicked({ isTrusted, button, clientX, clientY, target }) {
    if (!isTrusted || button !== 0 || target.closest?.(".gaze-stage")) return;
    const [x, y] = placement().toScreen(clientX, clientY);
    this.link.tell("clicked", { x, y });
  }

  /** Each question waits for the last one's answer, so a slow server cannot build up a delay. */
  async #poll() {
    for (;;) {
      this.state = (await this.link.ask("state")) ?? (this.link.open ? this.state : null);
      if (this.state?.stand_in) this.#pointerTimer ??= sendPointer(this.link);
      this.panel.draw();
      await pause(this.panel.showsPoint || !this.state ? 30 : 250);
    }
  }
}

/** @param {Element} mount where the tracker's state is shown */
export const connectGaze = (mount) => new Gaze(mount);
