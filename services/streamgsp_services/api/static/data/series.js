// Rows of numbers in time, in typed arrays: six hours of spectra take 7 MB.

/** A day at one row a second. Beyond it the oldest go. */
const MOST_ROWS = 86_400;
/** A row stands for the step before its time, or back to the last row within so many steps. */
const JOINED_STEPS = 1.5;

export class Series {
  length = 0;
  width = 0;
  /** The seconds between rows. */
  step = 1;
  times = new Float64Array(1024);
  values = new Float32Array();

  /** @param {number} time @param {ArrayLike<number>} row An empty one is all unknown. */
  add(time, row) {
    if (!Number.isFinite(time)) return;
    if (row.length && row.length !== this.width) {
      // Rows of another width have another meaning, so only their times stay.
      this.width = row.length;
      this.values = new Float32Array(this.times.length * this.width).fill(NaN);
    }
    while (this.length && this.end > time) this.length--; // the clock jumped back
    if (this.length === this.times.length) this.#makeRoom();
    const at = this.length * this.width;
    this.values.fill(NaN, at, at + this.width).set(row, at);
    this.times[this.length++] = time;
  }

  clear() {
    this.length = 0;
  }

  get start() {
    return this.length ? this.times[0] - this.step : NaN;
  }

  get end() {
    return this.length ? this.times[this.length - 1] : NaN;
  }

  /** Whether no gap lies before this row. @param {number} row */
  continues(row) {
    return row > 0 && this.times[row] - this.times[row - 1] <= JOINED_STEPS * this.step;
  }

  /** When this row's stretch begins. @param {number} row */
  since(row) {
    return this.continues(row) ? this.times[row - 1] : this.times[row] - this.step;
  }

  /** The first row at or after a time. @param {number} time */
  find(time) {
    let [low, high] = [0, this.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.times[middle] < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #makeRoom() {
    const dropped = this.length < MOST_ROWS ? 0 : MOST_ROWS / 24;
    const rows = Math.min(2 * this.length, MOST_ROWS);
    const [times, values] = [new Float64Array(rows), new Float32Array(rows * this.width)];
    times.set(this.times.subarray(dropped));
    values.set(this.values.subarray(dropped * this.width));
    [this.times, this.values] = [times, values];
    this.length -= dropped;
  }
}
