// The last seconds of `signal`, thinned to what a screen can show without losing a peak.

/** @import {Message} from "../core/types.js" */
import { UNAVAILABLE } from "../core/types.js";

export const LONGEST_S = 30;
const MOST_SLOTS_PER_S = 300;

/** A ring of slots. Each holds every sensor's extremes and worst status over a few samples. */
export class Samples {
  /** How many slots were ever completed. */
  count = 0;
  #filled = 0;
  #next = { index: NaN, segment: NaN, time: NaN };

  /** @param {number} sensors @param {number} sampleRate */
  constructor(sensors, sampleRate) {
    this.sensors = sensors;
    this.sampleRate = sampleRate;
    this.perSlot = Math.ceil(sampleRate / MOST_SLOTS_PER_S);
    this.rate = sampleRate / this.perSlot;
    this.capacity = Math.ceil((LONGEST_S + 2) * this.rate);
    this.low = new Float32Array(this.capacity * sensors);
    this.high = new Float32Array(this.capacity * sensors);
    this.status = new Uint8Array(this.capacity * sensors);
  }

  /** @param {Message} message */
  add({ signal, status, index, segment, time }) {
    const [n, sensors] = signal.shape;
    if (sensors !== this.sensors) return; // the page is about to be rebuilt
    if (this.count && (index !== this.#next.index || segment !== this.#next.segment)) {
      this.skip(time - n / this.sampleRate - this.#next.time);
    }
    this.#next = { index: index + n, segment, time };
    for (let from = 0; from < n * sensors; from += sensors) {
      const to = (this.count % this.capacity) * sensors;
      const first = this.#filled === 0;
      for (let i = 0; i < sensors; i++) {
        const value = signal.data[from + i];
        this.low[to + i] = first ? value : Math.min(value, this.low[to + i]);
        this.high[to + i] = first ? value : Math.max(value, this.high[to + i]);
        this.status[to + i] = Math.max(status.data[from + i], first ? 0 : this.status[to + i]);
      }
      this.#filled = (this.#filled + 1) % this.perSlot;
      if (!this.#filled) this.count++;
    }
  }

  /** Leaves a gap as long as it was, so that the time axis stays true. @param {number} seconds */
  skip(seconds) {
    const slots = Math.min(this.capacity, Math.max(1, Math.round(seconds * this.rate)));
    for (let i = 0; i < slots; i++) {
      const at = (this.count++ % this.capacity) * this.sensors;
      this.low.fill(NaN, at, at + this.sensors);
      this.high.fill(NaN, at, at + this.sensors);
      this.status.fill(UNAVAILABLE, at, at + this.sensors);
    }
    this.#filled = 0;
  }
}
