// Columns of a series, as lines in time.

/** @import {Ink} from "../core/theme.js" */
/** @import {Series} from "../data/series.js" */
/** @import {Range} from "./axes.js" */
/** @import {Pen} from "./chart.js" */
/** @import {Box} from "./draw.js" */
/** @import {Timeline, Trim} from "./timeline.js" */
import { legend } from "../core/dom.js";
import { clamp } from "../core/tensor.js";
import { colours } from "../core/theme.js";
import { leftAxis, roundRange, xOf, yOf } from "./axes.js";
import { stroke } from "./draw.js";

/** @type {{ink: Ink, dash: number[]}[]} Each differs in pattern too, as do the legend's keys. */
const STYLES = [
  { ink: "accent", dash: [] },
  { ink: "second", dash: [7, 4] },
  { ink: "ink", dash: [2, 3] },
];

/** @param {string[]} names */
export function trendLegend(...names) {
  return legend(...names.map((name, i) => /** @type {[string, string]} */ ([`line${i}`, name])));
}

/**
 * Makes the path of one column, broken wherever a value is missing. Rows within one pixel give
 * their mean, since a long case has tens for each.
 * @param {Pen} pen @param {Box} box @param {Range} times @param {Range} range
 * @param {Series} series @param {number} column
 */
export function trace(pen, box, times, range, series, column) {
  let [sum, count, x, joined] = [0, 0, 0, false];
  function flush() {
    if (!count) return;
    const y = yOf(box, range, clamp(sum / count, range[0], range[1]));
    if (!joined) pen.moveTo(x - 1, y);
    pen.lineTo(x, y);
    [sum, count, joined] = [0, 0, true];
  }
  pen.beginPath();
  for (let row = series.find(times[0]); series.times[row] <= times[1]; row++) {
    if (row >= series.length) break;
    const value = series.values[row * series.width + column];
    const place = xOf(box, times, series.times[row]);
    const breaks = !Number.isFinite(value) || !series.continues(row);
    if (breaks || Math.floor(place) !== Math.floor(x)) flush();
    if (breaks) joined = false;
    x = place;
    if (Number.isFinite(value)) [sum, count] = [sum + value, count + 1];
  }
  flush();
}

/** @param {Series} series @param {number[]} columns @param {Range} times */
function fittingRange(series, columns, times) {
  let [low, high] = [0, 0];
  for (let row = series.find(times[0]); row < series.length; row++) {
    for (const column of columns) {
      const value = series.values[row * series.width + column];
      if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
  }
  return roundRange([low, high]);
}

/**
 * @param {Timeline} timeline @param {Series} series
 * @param {Trim & {title: string, unit: string, columns: number[], range?: Range, size?: string}} options
 *   Up to three columns. Without a range, the axis fits them.
 */
export function trendChart(timeline, series, { title, unit, columns, range, size, ...trim }) {
  return timeline.chart(title, size ?? "low", trim, (pen, box, times) => {
    const shown = range ?? fittingRange(series, columns, times);
    leftAxis(pen, box, shown, unit);
    columns.forEach((column, i) => {
      trace(pen, box, times, shown, series, column);
      stroke(pen, colours[STYLES[i].ink], 2, STYLES[i].dash);
    });
  });
}
