// EEG: traces, the graph on the head, its modes, and their trends.

/** @import {Message} from "../core/types.js" */
/** @import {Feed} from "../data/feed.js" */
import { Chart } from "../charts/chart.js";
import { SIGNED } from "../charts/colour-scale.js";
import { Head } from "../charts/head.js";
import { Traces } from "../charts/traces.js";
import { h, legend, panel, select, setText } from "../core/dom.js";
import { fixed } from "../core/format.js";
import { numbers } from "../core/tensor.js";
import { describeEdges, strongestEdges } from "../data/graph.js";
import { Sensors } from "../data/sensors.js";
import { eventLog } from "../panels/event-log.js";
import { graphControls } from "../panels/graph-controls.js";
import { graphTrends, keyNumbers } from "../panels/graph-trends.js";
import { sensorTable } from "../panels/sensor-table.js";

const LANES = 32;
const UNIT = { unit: "µV²", factor: 1 };

/** @param {Feed} feed */
function tracesPanel(feed) {
  const { sensors } = feed.stream;
  const perPage = Math.ceil(sensors.length / Math.ceil(sensors.length / LANES));
  const traces = new Traces(feed, { size: "tall", seconds: 10, microvolts: 100 });
  const tools = [Traces.legend(), traces.pager([...sensors.keys()], perPage), traces.tools()];
  return panel("Traces", { width: 8, tools }, traces.chart);
}

/** @param {Feed} feed @param {Sensors} sensors @param {(sensor: number) => void} picked */
function graphPanel(feed, sensors, picked) {
  /** @type {import("../data/graph.js").Edge[]} */
  let edges = [];
  /** @type {Head | undefined} */
  let head;
  const chart = new Chart("Head map", "square", (pen, width, height) => {
    if (!sensors.rows.length) return;
    head = new Head(sensors.rows, width, height);
    head.drawGraph(pen, edges);
  });
  chart.addEventListener("click", ({ offsetX, offsetY }) => {
    if (head) picked(head.sensorAt(offsetX, offsetY));
  });
  const [origin, caveat] = [h("span", { class: "hint" }), h("p", { class: "hint" })];
  feed.on("graph", (graph) => {
    if (graph.sensors.length !== feed.stream.sensors.length) return;
    edges = strongestEdges(graph);
    setText(origin, describeEdges(graph));
    chart.invalidate();
  });
  sensors.listeners.push(chart.invalidate, () => {
    const unplaced = sensors.rows.filter(({ position }) => !position).length;
    setText(caveat, unplaced ? `${unplaced} without a position, on a ring: not anatomical.` : "");
  });
  const keys = legend(["ring", "Quality"], ["diamond", "Repaired"], ["cross", "Unavailable"]);
  return panel("Graph", { width: 4, tools: [origin] }, chart, keys, caveat);
}

/** @param {Feed} feed @param {Sensors} sensors */
function modePanel(feed, sensors) {
  const n = feed.stream.sensors.length;
  /** @type {Message | undefined} */
  let graph;
  const eigenvalue = h("span", { class: "hint" });
  const chart = new Chart("Fourier mode on the head", "medium", (pen, width, height) => {
    if (!graph || !sensors.rows.length) return;
    const basis = numbers(graph.basis);
    const values = sensors.rows.map((_, sensor) => basis[sensor * n + Number(mode.value)]);
    new Head(sensors.rows, width - 56, height).drawValues(pen, values, SIGNED);
  });
  /** @type {[number, string][]} */
  const modes = feed.stream.sensors.map((_, i) => [i, `Mode ${i}`]);
  const mode = select("Mode shown", modes, Math.min(1, n - 1), refresh);

  function refresh() {
    setText(eigenvalue, `λ ${fixed(numbers(graph?.eigenvalues)[Number(mode.value)], 2)}`);
    chart.invalidate();
  }

  feed.on("graph", (message) => {
    graph = message;
    refresh();
  });
  let placed = false;
  sensors.listeners.push(() => {
    if (!placed) refresh();
    placed = true;
  });
  return panel("Fourier mode", { width: 4, tools: [eigenvalue, mode] }, chart);
}

/** @type {import("./index.js").View} */
export const eeg = {
  name: "eeg",
  title: "EEG",
  suits: (stream) => stream.kind === "eeg",
  build(feed) {
    const sensors = new Sensors(feed);
    const table = sensorTable(feed, sensors, 4);
    const heads = [graphPanel(feed, sensors, table.focus), modePanel(feed, sensors)];
    return [
      keyNumbers(feed, UNIT),
      tracesPanel(feed),
      h("div", { class: "stack w4" }, ...heads),
      graphTrends(feed, UNIT, 8),
      table.element,
      eventLog(feed, 8),
      graphControls(feed, 4),
    ];
  },
};
