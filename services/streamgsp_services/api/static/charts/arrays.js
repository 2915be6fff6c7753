// A vector as bars, and a matrix as a heat map.

/** @import {Tensor} from "../core/types.js" */
/** @import {Range} from "./axes.js" */
/** @import {Pen} from "./chart.js" */
/** @import {Scale} from "./colour-scale.js" */
/** @import {Box} from "./draw.js" */
import { DASH } from "../core/format.js";
import { extent } from "../core/tensor.js";
import { colours } from "../core/theme.js";
import { bottomTick, leftAxis, multiples, roundRange, roundUp, yOf } from "./axes.js";
import { Chart } from "./chart.js";
import { colourBar, paint, pixel, RISING, SIGNED } from "./colour-scale.js";
import { hatch, label } from "./draw.js";

/**
 * @typedef {object} Options
 * @property {string} [size]
 * @property {string} [unit]
 * @property {Range} [range] Without it, the scale fits the values.
 * @property {(column: number) => string} [columnName]
 * @property {(row: number) => string} [rowName]
 */

export class ArrayChart {
  /** @type {Tensor | null} */
  #tensor = null;
  /** @type {Range} */
  #fitted = [0, 0];
  #options;

  /** @param {string} title @param {Options} [options] */
  constructor(title, options = {}) {
    this.#options = options;
    this.chart = new Chart(title, options.size ?? "medium", (pen, width, height) => {
      const box = { left: 66, top: 8, width: width - 88, height: height - 32 };
      if (!this.#tensor?.data.length) label(pen, DASH, width / 2, height / 2);
      else if (this.#tensor.shape.length < 2) this.#bars(pen, box, this.#tensor);
      else this.#heatMap(pen, { ...box, width: box.width - 44 }, this.#tensor);
    });
  }

  /** @param {Tensor | null} tensor Null if it is unknown. */
  show(tensor) {
    if (tensor === this.#tensor) return;
    this.#tensor = tensor;
    if (tensor && !this.#options.range) {
      // It shrinks slowly, so that the axis does not jump with every message.
      const [low, high] = extent(tensor.data);
      const [oldLow, oldHigh] = this.#fitted;
      this.#fitted = [Math.min(low, 0.98 * oldLow), Math.max(high, 0.98 * oldHigh)];
    }
    this.chart.invalidate();
  }

  get #range() {
    return this.#options.range ?? roundRange(this.#fitted);
  }

  /** @param {Pen} pen @param {Box} box @param {Tensor} vector */
  #bars(pen, box, { data }) {
    const range = this.#range;
    leftAxis(pen, box, range, this.#options.unit ?? "");
    const [pitch, zero] = [box.width / data.length, yOf(box, range, 0)];
    data.forEach((value, i) => {
      const [x, width] = [box.left + (i + 0.1) * pitch, 0.8 * pitch];
      const unknown = Number.isNaN(value);
      pen.fillStyle = unknown ? hatch(pen) : colours.accent;
      if (unknown) pen.fillRect(x, box.top, width, box.height);
      else pen.fillRect(x, zero, width, yOf(box, range, value) - zero);
    });
    this.#columnTicks(pen, box, data.length);
  }

  /** Further axes lie side by side. @param {Pen} pen @param {Box} box @param {Tensor} matrix */
  #heatMap(pen, box, { shape: [rows], data }) {
    const [low, high] = this.#range;
    const reach = Math.max(-low, high);
    const unit = this.#options.unit ?? "";
    /** @type {Scale} */
    const scale =
      low < 0 && high > 0
        ? { ramp: SIGNED, range: [-reach, reach], unit }
        : { ramp: RISING, range: [low, high], unit };
    const columns = data.length / rows;
    pen.fillStyle = hatch(pen);
    pen.fillRect(box.left, box.top, box.width, box.height);
    const pixels = new Uint32Array(data.length).map((_, i) => pixel(scale, data[i]));
    paint(pen, box, pixels, columns);
    colourBar(pen, box, scale);
    this.#columnTicks(pen, box, columns);
    const pitch = box.height / rows;
    for (const row of multiples([0, rows - 1], roundUp(Math.max(1, 16 / pitch)))) {
      const name = (this.#options.rowName ?? String)(row);
      label(pen, name, box.left - 6, box.top + (row + 0.5) * pitch, { align: "right", room: 58 });
    }
  }

  /** @param {Pen} pen @param {Box} box @param {number} columns */
  #columnTicks(pen, box, columns) {
    const pitch = box.width / columns;
    for (const column of multiples([0, columns - 1], roundUp(Math.max(1, 40 / pitch)))) {
      const name = (this.#options.columnName ?? String)(column);
      bottomTick(pen, box, box.left + (column + 0.5) * pitch, name);
    }
  }
}
