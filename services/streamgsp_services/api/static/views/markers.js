// Motion capture: the figure with the graph's edges, and the trends of its velocity.

/** @import {Feed} from "../data/feed.js" */
import { Figure } from "../charts/figure.js";
import { h, legend, panel, select, setText } from "../core/dom.js";
import { describeEdges, strongestEdges } from "../data/graph.js";
import { Sensors } from "../data/sensors.js";
import { eventLog } from "../panels/event-log.js";
import { graphControls } from "../panels/graph-controls.js";
import { graphTrends, keyNumbers } from "../panels/graph-trends.js";
import { sensorTable } from "../panels/sensor-table.js";

const UNIT = { unit: "m²/s²", factor: 1e-6 };

/** @param {Feed} feed */
function figurePanel(feed) {
  const figure = new Figure(feed);
  const origin = h("span", { class: "hint" });
  feed.on("graph", (graph) => {
    if (graph.sensors.length !== feed.stream.sensors.length) return;
    figure.edges = strongestEdges(graph);
    setText(origin, describeEdges(graph));
  });
  /** @type {[string, string][]} */
  const axes = ["z", "y"].map((axis) => [axis, `${axis} is up`]);
  const up = select("Vertical axis", axes, "z", (axis) => figure.setUp(axis));
  const labelled = h("input", { type: "checkbox" });
  labelled.addEventListener("change", () => {
    figure.labelled = labelled.checked;
    figure.chart.invalidate();
  });
  const tools = [h("label", { class: "check" }, labelled, "Labels"), up];
  const keys = legend(["dot", "Measured"], ["diamond", "Repaired"]);
  return panel("Figure", { width: 6, tools }, figure.chart, h("footer", {}, keys, origin));
}

/** @type {import("./index.js").View} */
export const markers = {
  name: "markers",
  title: "Markers",
  suits: (stream) => stream.kind === "markers",
  build: (feed) => [
    keyNumbers(feed, UNIT),
    figurePanel(feed),
    graphTrends(feed, UNIT, 6),
    sensorTable(feed, new Sensors(feed), 4).element,
    eventLog(feed, 4),
    graphControls(feed, 4),
  ],
};
