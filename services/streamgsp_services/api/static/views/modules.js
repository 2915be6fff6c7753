// The modules of one band: on the head now, and for each electrode over time.

/** @import {Pen} from "../charts/chart.js" */
/** @import {Box} from "../charts/draw.js" */
/** @import {Range} from "../charts/axes.js" */
/** @import {Feed} from "../data/feed.js" */
import { xOf } from "../charts/axes.js";
import { Chart } from "../charts/chart.js";
import { hatch, label, stroke } from "../charts/draw.js";
import { Head } from "../charts/head.js";
import { Timeline } from "../charts/timeline.js";
import { h, panel, rebuilder, select, setText } from "../core/dom.js";
import { fixed } from "../core/format.js";
import { numbers } from "../core/tensor.js";
import { colours } from "../core/theme.js";
import { Sensors } from "../data/sensors.js";
import { Series } from "../data/series.js";
import { eventLog } from "../panels/event-log.js";

/** Okabe and Ito's, for colour-blind eyes. The head also shows each module's number. */
const PALETTE = [
  "#56b4e9",
  "#e69f00",
  "#009e73",
  "#f0e442",
  "#cc79a7",
  "#d55e00",
  "#3d8fc9",
  "#bbb",
];

/** @param {number} module */
const colourOf = (module) => PALETTE[module % PALETTE.length];

/** @param {Pen} pen @param {Head} head @param {ArrayLike<number>} modules */
function drawOnHead(pen, head, modules) {
  head.outline(pen);
  const size = Math.min(12, (0.6 * head.radius) / Math.sqrt(head.points.length));
  head.points.forEach(({ x, y }, i) => {
    pen.beginPath();
    pen.arc(x, y, size, 0, 2 * Math.PI);
    pen.fillStyle = modules[i] >= 0 ? colourOf(modules[i]) : hatch(pen);
    pen.fill();
    if (!(modules[i] >= 0)) stroke(pen, colours.muted);
    if (modules[i] >= 0 && size > 7) label(pen, `${modules[i]}`, x, y + 1, { colour: "#15191f" });
  });
}

/**
 * @param {Pen} pen @param {Box} box @param {Range} times @param {Series} series
 * @param {string[]} names @param {number} band
 */
function drawOverTime(pen, box, times, series, names, band) {
  const height = box.height / names.length;
  const every = Math.ceil(14 / height);
  names.forEach((name, i) => {
    const options = { align: /** @type {const} */ ("right"), room: box.left - 8 };
    if (i % every === 0) label(pen, name, box.left - 6, box.top + (i + 0.5) * height, options);
  });
  if (!series.length) return;
  const seconds = (times[1] - times[0]) / box.width;
  const begins = Math.max(box.left, Math.ceil(xOf(box, times, series.start)));
  pen.fillStyle = hatch(pen);
  pen.fillRect(begins, box.top, box.left + box.width - begins, box.height);
  // Labels cannot be averaged, so a column of pixels shows one window.
  for (let x = 0, next = 1; x < box.width; x = next++) {
    const row = series.find(times[0] + x * seconds);
    if (row >= series.length) break;
    if (series.since(row) > times[0] + next * seconds) continue;
    next = Math.min(box.width, Math.max(next, Math.ceil((series.times[row] - times[0]) / seconds)));
    names.forEach((_, i) => {
      const module = series.values[row * series.width + band * names.length + i];
      if (!(module >= 0)) return;
      pen.fillStyle = colourOf(module);
      pen.fillRect(box.left + x, box.top + i * height, next - x + 0.5, height + 0.5);
    });
  }
  pen.fillStyle = colours.panel;
  for (let i = 1; height > 6 && i < names.length; i++) {
    pen.fillRect(box.left, box.top + i * height, box.width, 1);
  }
}

/** @param {Feed} feed */
function build(feed) {
  const names = feed.stream.sensors;
  const [sensors, series] = [new Sensors(feed), new Series()];
  feed.keep("modules", {
    add: ({ time, step, labels }) => {
      series.step = step;
      series.add(time, numbers(labels));
    },
    clear: () => series.clear(),
  });
  const timeline = new Timeline(feed, series);
  let band = 0;
  const now = () => numbers(feed.fresh("modules")?.labels).slice(band * names.length);
  const onHead = new Chart("Modules on the head", "square", (pen, width, height) => {
    if (sensors.rows.length) drawOnHead(pen, new Head(sensors.rows, width, height), now());
  });
  const overTime = timeline.chart("Modules over time", "tall", { noteLabels: true }, (...given) =>
    drawOverTime(...given, series, names, band),
  );
  const [choice, summary] = [h("span"), h("span", { class: "hint" })];
  const offer = rebuilder(choice, (/** @type {string[]} */ bands) => [
    select("Band", [...bands.entries()], band, (value) => {
      band = Number(value);
      overTime.invalidate();
    }),
  ]);
  feed.onTick(() => {
    const message = feed.fresh("modules");
    if (message) offer(message.bands);
    setText(summary, `Modularity ${fixed(message?.modularity, 2)}. Stripes: not measured.`);
    onHead.invalidate();
  });
  return [
    panel("Modules over time", { width: 8, tools: [timeline.spanSelect()] }, overTime),
    panel("Modules now", { width: 4, tools: [choice] }, onHead, h("footer", {}, summary)),
    eventLog(feed, 12),
  ];
}

/** @type {import("./index.js").View} */
export const modules = {
  name: "modules",
  title: "Modules",
  suits: (stream) => stream.topics.includes("modules"),
  build,
};
