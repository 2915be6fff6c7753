// Anesthesia: the whole case's spectral array, its trends, the traces and the notes.

/** @import {Scale} from "../charts/colour-scale.js" */
/** @import {Feed} from "../data/feed.js" */
import { leftAxis, xOf } from "../charts/axes.js";
import { RISING } from "../charts/colour-scale.js";
import { label, stroke } from "../charts/draw.js";
import { drawSpectrogram } from "../charts/spectrogram.js";
import { Timeline } from "../charts/timeline.js";
import { Traces } from "../charts/traces.js";
import { trace, trendChart, trendLegend } from "../charts/trends.js";
import { h, legend, panel, setAttribute, setText } from "../core/dom.js";
import { DASH, fixed, known, percent, words } from "../core/format.js";
import { colours } from "../core/theme.js";
import { AnesthesiaCase, BANDS, CONDITIONS, column, isValid } from "../data/anesthesia.js";
import { eventLog } from "../panels/event-log.js";
import { fullCap } from "../panels/full-cap.js";
import { Readout, readouts } from "../panels/readout.js";

/** @type {Scale} Fixed, so that a colour means the same in every case. */
const POWER = { ramp: RISING, range: [-15, 25], unit: "dB re 1 µV²/Hz" };
/** @type {[number, number]} The edges of the outermost bins. */
const HERTZ = [-0.25, 40.25];
const STRIP = [/\bfp1\b/i, /\bfp2\b/i, /\bf7\b/i, /\bf8\b/i];

/** @param {Feed} feed */
function keyNumbers(feed) {
  const edge = new Readout("Spectral edge 95", "Hz", "over 0.1 to 30 Hz");
  const median = new Readout("Median frequency", "Hz", "over 0.1 to 30 Hz");
  const ratio = new Readout("Suppression ratio", "%");
  const entropy = new Readout("Permutation entropy", "", "from 0 to 1");
  const signal = new Readout("Signal", "");
  signal.element.classList.add("word");
  feed.onTick(() => {
    const now = feed.fresh("anesthesia");
    const valid = now && isValid(now) ? now : null;
    edge.show(fixed(valid?.spectral_edge, 1));
    median.show(fixed(valid?.median_frequency, 1));
    entropy.show(fixed(valid?.entropy, 2));
    ratio.show(fixed(now?.suppression_ratio), `last 63 s, ${percent(now?.valid_fraction)} % valid`);
    const condition = now ? (CONDITIONS[now.condition] ?? words(now.condition)) : DASH;
    signal.show(condition, `channels used: ${fixed(now?.channels)}`);
    setAttribute(signal.element, "data-invalid", String(Boolean(now && !valid)));
  });
  return readouts(edge, median, ratio, entropy, signal);
}

/** A lane for each condition, so that none depends on colour.
 * @param {Timeline} timeline @param {AnesthesiaCase} history */
function conditionLanes(timeline, { measures }) {
  const lanes = /** @type {const} */ ([
    ["Suppr.", "second", ["suppressed"]],
    ["Artefact", "warn", ["artefact"]],
    ["No EEG", "muted", ["lost", "sensor_check"]],
  ]);
  const codes = Object.keys(CONDITIONS);
  return timeline.chart("Signal condition over time", "lanes", {}, (pen, box, times) => {
    const pitch = box.height / lanes.length;
    lanes.forEach(([name, ink, conditions], lane) => {
      const top = Math.round(box.top + lane * pitch);
      const wanted = conditions.map((condition) => codes.indexOf(condition));
      label(pen, name, box.left - 8, top + pitch / 2 - 2, { align: "right" });
      pen.fillStyle = `${colours.grid}80`;
      pen.fillRect(box.left, top, box.width, pitch - 4);
      pen.fillStyle = colours[ink];
      for (let row = measures.find(times[0]); row < measures.length; row++) {
        if (!wanted.includes(measures.values[row * measures.width + column("condition")])) continue;
        const left = Math.max(box.left, Math.floor(xOf(box, times, measures.since(row))));
        pen.fillRect(left, top, Math.ceil(xOf(box, times, measures.times[row])) - left, pitch - 4);
      }
    });
  });
}

/** @param {Timeline} timeline @param {AnesthesiaCase} history */
function arrayPanel(timeline, history) {
  const trim = { axis: false, noteLabels: true };
  const array = timeline.chart("Density spectral array", "large", trim, (pen, box, times) => {
    leftAxis(pen, box, HERTZ, "Frequency, Hz", { grid: false });
    drawSpectrogram(pen, box, times, history.spectra, POWER);
    // White on black shows on every colour of the scale, in both themes.
    trace(pen, box, times, HERTZ, history.measures, column("spectral_edge"));
    stroke(pen, "#000000a0", 4);
    stroke(pen, "#fff", 2);
    trace(pen, box, times, HERTZ, history.measures, column("median_frequency"));
    stroke(pen, "#000000a0", 3.5);
    stroke(pen, "#fff", 1.5, [3, 3]);
  });
  const keys = legend(["edge", "Edge"], ["median", "Median"], ["hatched", "No valid EEG"]);
  const ratio = trendChart(timeline, history.measures, {
    title: "Suppression ratio over time",
    unit: "%",
    columns: [column("suppression_ratio"), column("valid_percent")],
    range: [0, 100],
    size: "flat",
    axis: false,
  });
  const ratioKeys = trendLegend("Ratio", "Valid share");
  return panel(
    "Density spectral array",
    { width: 8, tools: [keys, timeline.spanSelect()] },
    array,
    conditionLanes(timeline, history),
    h("header", {}, h("h2", {}, "Suppression ratio"), ratioKeys),
    ratio,
  );
}

/** @param {Feed} feed */
function tracesPanel(feed) {
  const { sensors } = feed.stream;
  const frontal = STRIP.map((name) => sensors.findIndex((sensor) => name.test(sensor)));
  const order = [...new Set([...frontal.filter((i) => i >= 0), ...sensors.keys()])];
  const traces = new Traces(feed, { size: "medium", seconds: 5, microvolts: 100 });
  const footer = h("footer", {}, Traces.legend(), traces.pager(order, STRIP.length));
  return panel("Traces", { width: 4, tools: [traces.tools()] }, traces.chart, footer);
}

/** @param {Feed} feed */
function bandsPanel(feed) {
  const rows = BANDS.map((band) => {
    const bar = h("i");
    const [share, power] = [h("b"), h("span", { class: "hint" })];
    feed.onTick(() => {
      const now = feed.fresh("anesthesia");
      const valid = now && isValid(now) ? now : null;
      const [relative, absolute] = [valid?.relative_power?.[band], valid?.power?.[band]];
      bar.style.width = `${known(relative) ? 100 * relative : 0}%`;
      setText(share, `${percent(relative)} %`);
      setText(power, `${fixed(absolute, absolute < 10 ? 1 : 0)} µV²`);
    });
    return h("li", {}, h("span", {}, words(band)), h("div", {}, bar), share, power);
  });
  const element = panel("Band power", { width: 4 }, h("ul", { class: "bands" }, ...rows));
  element.classList.add("snug");
  return element;
}

/** @param {Timeline} timeline @param {AnesthesiaCase} history */
function trendsPanel(timeline, { measures }) {
  return panel(
    "Power over time",
    { width: 8, tools: [trendLegend("Alpha", "Slow", "Beta")] },
    trendChart(timeline, measures, {
      title: "Band power over time",
      unit: "dB re 1 µV²",
      columns: [column("alpha"), column("slow"), column("beta")],
      range: [-10, 40],
      axis: false,
    }),
    h("header", {}, h("h2", {}, "Permutation entropy")),
    trendChart(timeline, measures, {
      title: "Permutation entropy over time",
      unit: "",
      columns: [column("entropy")],
      range: [0, 1],
    }),
  );
}

/** @type {import("./index.js").View} */
export const anesthesia = {
  name: "anesthesia",
  title: "Anesthesia",
  suits: (stream) => stream.topics.includes("anesthesia"),
  build(feed) {
    const history = new AnesthesiaCase();
    feed.keep("anesthesia", history);
    const timeline = new Timeline(feed, history.measures);
    const notice =
      "For research only. This is not a medical device, and no basis for clinical decisions.";
    return [
      keyNumbers(feed),
      arrayPanel(timeline, history),
      h("div", { class: "stack w4" }, tracesPanel(feed), bandsPanel(feed)),
      trendsPanel(timeline, history),
      eventLog(feed, 4),
      fullCap(feed, timeline, history),
      h("p", { class: "hint w12" }, notice),
    ];
  },
};
