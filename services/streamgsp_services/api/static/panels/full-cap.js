// The anesthesia measures that need a full cap. They appear once a message has them.

/** @import {Timeline} from "../charts/timeline.js" */
/** @import {Message, Tensor} from "../core/types.js" */
/** @import {AnesthesiaCase} from "../data/anesthesia.js" */
/** @import {Feed} from "../data/feed.js" */
import { ArrayChart } from "../charts/arrays.js";
import { trendChart } from "../charts/trends.js";
import { confirmThen } from "../core/actions.js";
import { button, h, panel, setText } from "../core/dom.js";
import { brief, DASH, fixed, known, words } from "../core/format.js";
import { asTensor, decibels, numbers } from "../core/tensor.js";
import { BANDS, column, isValid } from "../data/anesthesia.js";

/** @param {Message} message @returns {Tensor} Bands by modes, in decibels. */
function graphSpectra(message) {
  const rows = BANDS.map((band) => numbers(message.graph_spectrum?.[band]));
  const modes = Math.max(...rows.map((row) => row.length));
  const data = new Float32Array(BANDS.length * modes).fill(NaN);
  rows.forEach((row, i) => {
    data.set(row.map(decibels), i * modes);
  });
  return { shape: [BANDS.length, modes], data };
}

/** @param {Feed} feed @param {Timeline} timeline @param {AnesthesiaCase} history */
export function fullCap(feed, timeline, history) {
  const front = h("p", { class: "figure" });
  const trend = trendChart(timeline, history.measures, {
    title: "Alpha anteriorization over time",
    unit: "back to front",
    columns: [column("anteriorization")],
    range: [-1, 1],
  });
  const coherence = new ArrayChart("Global coherence by frequency", {
    size: "low",
    range: [0, 1],
    columnName: (bin) => `${brief(bin / 2)} Hz`,
  });
  const spectra = new ArrayChart("Graph spectrum by band and mode", {
    size: "low",
    range: [-30, 0],
    unit: "dB of band",
    rowName: (row) => words(BANDS[row]),
  });
  const smoothness = new ArrayChart("Smoothness by band", {
    size: "low",
    columnName: (band) => words(BANDS[band]),
  });
  const state = h("span", { class: "hint" });
  const fix = button("Set baseline", () =>
    confirmThen("Fix the graph as it is now, for the rest of the case?", "Set baseline", () =>
      feed.command({ command: "baseline" }, "The baseline is set."),
    ),
  );
  const element = h(
    "div",
    { class: "grid w12", hidden: true },
    panel("Alpha anteriorization", { width: 8, tools: [front] }, trend),
    panel("Global coherence", { width: 4 }, coherence.chart),
    panel("Graph spectrum by mode", { width: 8, tools: [state, fix] }, spectra.chart),
    panel("Smoothness by band", { width: 4 }, smoothness.chart),
  );

  feed.keep("anesthesia", {
    add(message) {
      if (element.hidden && "anteriorization" in message) element.hidden = false;
    },
    clear() {},
  });
  /** @type {Message | null | undefined} */
  let shown;
  feed.onTick(() => {
    const now = feed.fresh("anesthesia");
    if (now === shown) return;
    shown = now;
    const valid = now && isValid(now) ? now : null;
    const baseline = known(now?.baseline_model) ? "On the baseline graph" : "No baseline yet";
    setText(state, now ? baseline : DASH);
    setText(front, fixed(valid?.anteriorization, 2));
    coherence.show(asTensor(valid?.global_coherence));
    spectra.show(valid && graphSpectra(valid));
    smoothness.show(valid && asTensor(BANDS.map((band) => valid.band_smoothness?.[band] ?? NaN)));
  });
  return element;
}
