// Relates a stream's stamps, which count from its machine's start, to the time of day.

export class Clock {
  /** The newest stamp. */
  now = NaN;
  /** Unix time less stamp. No sample comes early, so the least difference is the truest. */
  #offset = NaN;
  #trusted = false;

  /** @param {number} stamp Of a message that has just come. */
  hear(stamp) {
    const offset = Date.now() / 1000 - stamp;
    const jumpedBack = stamp < this.now - 1;
    if (!this.#trusted || jumpedBack || offset < this.#offset - 0.25) this.#offset = offset;
    this.#trusted = true;
    this.now = stamp;
  }

  /** The next stamp may be on another clock. */
  doubt() {
    this.#trusted = false;
  }

  /** The stamp of this moment, also while no samples come. NaN until one has. */
  get present() {
    return Date.now() / 1000 - this.#offset;
  }

  /** Added to a stamp, it gives seconds in local time, so that ticks fall on round times. */
  get shift() {
    return this.#offset - 60 * new Date().getTimezoneOffset() || 0;
  }

  /** @param {number} stamp @param {boolean} [seconds] */
  label(stamp, seconds = true) {
    if (Number.isNaN(this.#offset)) return `${Math.round(stamp)} s`;
    const date = new Date(1000 * Math.round(stamp + this.#offset));
    return date.toTimeString().slice(0, seconds ? 8 : 5);
  }
}
