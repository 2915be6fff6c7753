// Scales and their ticks.

/** @import {Pen} from "./chart.js" */
/** @import {Box} from "./draw.js" */
import { brief } from "../core/format.js";
import { colours } from "../core/theme.js";
import { label } from "./draw.js";

/** @typedef {[low: number, high: number]} Range */

/** 1, 2 or 5 times a power of ten. @param {number} least */
export function roundUp(least) {
  const decade = 10 ** Math.floor(Math.log10(least));
  return decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
}

/** @param {Range} range @param {number} step */
export function multiples([low, high], step) {
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, i) => (first + i) * step);
}

/** A round range that holds these extremes and zero. @param {Range} extremes @returns {Range} */
export function roundRange([low, high]) {
  const [from, to] = [Math.min(low, 0), Math.max(high, 0)];
  if (from === to) return [0, 1];
  const step = roundUp((to - from) / 4);
  return [Math.floor(from / step) * step, Math.ceil(to / step) * step];
}

/** @param {Box} box @param {Range} range @param {number} value */
export const yOf = (box, [low, high], value) =>
  box.top + (box.height * (high - value)) / (high - low);

/** @param {Box} box @param {Range} range @param {number} value */
export const xOf = (box, [low, high], value) =>
  box.left + (box.width * (value - low)) / (high - low);

/**
 * @param {Pen} pen @param {Box} box @param {Range} range @param {string} title
 * @param {{grid?: boolean, leastStep?: number}} [options]
 */
export function leftAxis(pen, box, range, title, { grid = true, leastStep = 0 } = {}) {
  const step = roundUp(((range[1] - range[0]) * Math.min(36, box.height / 2)) / box.height);
  for (const value of multiples(range, Math.max(step, leastStep))) {
    const y = Math.round(yOf(box, range, value));
    pen.fillStyle = grid ? colours.grid : colours.muted;
    pen.fillRect(box.left - 4, y, grid ? box.width + 4 : 4, 1);
    label(pen, brief(value), box.left - 8, y, { align: "right" });
  }
  pen.save();
  pen.rotate(-Math.PI / 2);
  label(pen, title, -box.top - box.height / 2, 8, { room: box.height + 16 });
  pen.restore();
}

/** @param {Pen} pen @param {Box} box @param {number} x @param {string} text */
export function bottomTick(pen, box, x, text) {
  pen.fillStyle = colours.muted;
  pen.fillRect(Math.round(x) - 1, box.top + box.height, 1, 4);
  const rightmost = box.left + box.width + 22 - pen.measureText(text).width / 2;
  label(pen, text, Math.min(x, rightmost), box.top + box.height + 15);
}
