// What EEG and markers share: the key numbers, the graph spectrum and smoothness.

/** @import {Scale} from "../charts/colour-scale.js" */
/** @import {Feed} from "../data/feed.js" */
import { leftAxis } from "../charts/axes.js";
import { RISING } from "../charts/colour-scale.js";
import { drawSpectrogram } from "../charts/spectrogram.js";
import { Timeline } from "../charts/timeline.js";
import { trendChart } from "../charts/trends.js";
import { h, legend, panel } from "../core/dom.js";
import { brief, fixed, percent } from "../core/format.js";
import { decibels, numbers } from "../core/tensor.js";
import { Series } from "../data/series.js";
import { Readout, readouts } from "./readout.js";

/** @type {Scale} */
const SHARE = { ramp: RISING, range: [-40, 0], unit: "dB of total" };

/** @typedef {{unit: string, factor: number}} Unit Of smoothness, and what converts to it. */

/** @param {Feed} feed @param {Unit} unit @param {number} width */
export function graphTrends(feed, { unit, factor }, width) {
  const [shares, smoothness] = [new Series(), new Series()];
  feed.keep("trend", {
    add(message) {
      const power = [...numbers(message.gft_power)];
      const total = power.reduce((sum, value) => sum + value, 0);
      const row = power.map((value) => decibels(value / total));
      shares.add(message.time, row);
      smoothness.add(message.time, [factor * (message.smoothness ?? NaN)]);
    },
    clear() {
      shares.clear();
      smoothness.clear();
    },
  });
  const timeline = new Timeline(feed, shares);
  const trim = { axis: false, noteLabels: true };
  return panel(
    "Graph spectrum",
    { width, tools: [legend(["hatched", "No data"]), timeline.spanSelect()] },
    timeline.chart("Graph spectrum over time", "medium", trim, (pen, box, times) => {
      const axis = { grid: false, leastStep: 1 };
      leftAxis(pen, box, [-0.5, Math.max(1, shares.width) - 0.5], "Mode", axis);
      drawSpectrogram(pen, box, times, shares, SHARE);
    }),
    h("header", {}, h("h2", {}, "Smoothness")),
    trendChart(timeline, smoothness, { title: "Smoothness over time", unit, columns: [0] }),
  );
}

/** @param {Feed} feed @param {Unit} unit */
export function keyNumbers(feed, { unit, factor }) {
  const smoothness = new Readout("Smoothness", unit, "xᵀLx: lower is smoother");
  const coverage = new Readout("Measured", "%", `of ${feed.stream.sensors.length} sensors`);
  const rate = new Readout("Rate", "Hz");
  const delay = new Readout("Delay", "ms", "from stamp to result");
  feed.on("trend");
  feed.onTick(() => {
    const trend = feed.fresh("trend");
    const entry = feed.live ? feed.entry : undefined;
    smoothness.show(brief(factor * (trend?.smoothness ?? NaN)));
    coverage.show(percent(trend?.coverage));
    rate.show(fixed(entry?.measured_rate), `${fixed(entry?.samples_lost)} samples lost`);
    delay.show(fixed(1000 * (entry?.delay ?? NaN)));
  });
  return readouts(smoothness, coverage, rate, delay);
}
