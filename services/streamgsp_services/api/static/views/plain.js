// Any topic: numbers with their trend, vectors as bars, matrices as heat maps, the rest as text.

/** @import {Message, Tensor} from "../core/types.js" */
/** @import {Feed} from "../data/feed.js" */
import { ArrayChart } from "../charts/arrays.js";
import { Timeline } from "../charts/timeline.js";
import { trendChart } from "../charts/trends.js";
import { h, panel, setText } from "../core/dom.js";
import { brief, DASH, known } from "../core/format.js";
import { link } from "../core/route.js";
import { asTensor, lastSample } from "../core/tensor.js";
import { Series } from "../data/series.js";
import { eventLog } from "../panels/event-log.js";

const ENVELOPE = ["stream", "topic", "seq", "index", "time", "model", "segment", "step"];
const WITHOUT_HISTORY = ["signal", "gft", "smoothness", "filtered", "graph"];
/** A fast topic's trend keeps no more rows than one in this many seconds. */
const ROW_S = 0.5;
const MOST_FIELDS = 60;

/** @typedef {number | Tensor | string | null} Value */

/**
 * Nested fields get dotted names. Of a per-sample message, the last sample counts.
 * @param {Record<string, unknown>} fields @param {boolean} perSample @param {string} [prefix]
 * @returns {Generator<[string, Value]>}
 */
function* flatten(fields, perSample, prefix = "") {
  for (const [key, value] of Object.entries(fields)) {
    const name = prefix + key;
    if (ENVELOPE.includes(name)) continue;
    const whole = asTensor(value);
    const tensor = whole && perSample ? lastSample(whole) : whole;
    if (tensor) yield [name, tensor.shape.length ? tensor : tensor.data[0]];
    else if (value === null || typeof value === "number") yield [name, value];
    else if (Array.isArray(value)) yield [name, value.map(asText).join(", ") || "none"];
    else if (typeof value === "object") yield* flatten({ ...value }, perSample, `${name}.`);
    else yield [name, asText(value)];
  }
}

/** @param {unknown} value */
const asText = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));

/** @param {Message} message */
const fieldsOf = (message) => new Map(flatten(message, "segment" in message));

/**
 * @param {string} name @param {Value} first It decides how the field is shown.
 * @param {Timeline} timeline @param {Series | undefined} series
 * @returns {{element: HTMLElement, show(value: Value | undefined): void}}
 */
function card(name, first, timeline, series) {
  if (first && typeof first === "object") {
    const array = new ArrayChart(name);
    const shape = h("span", { class: "hint" }, first.shape.join(" × "));
    return {
      element: panel(name, { width: 6, tools: [shape] }, array.chart),
      show: (value) => array.show(typeof value === "object" ? value : null),
    };
  }
  const numeric = typeof first === "number";
  const text = h("p", { class: numeric ? "figure" : "text" });
  const trend = series && trendChart(timeline, series, { title: name, unit: "", columns: [0] });
  return {
    element: numeric
      ? panel(name, { width: 6, tools: [text] }, trend)
      : panel(name, { width: 6 }, text),
    show(value) {
      setText(text, typeof value === "string" ? value : known(value) ? brief(value) : DASH);
    },
  };
}

/** @param {Feed} feed @param {string} topic */
function topicCards(feed, topic) {
  const rows = new Series();
  /** @type {Map<string, Series>} */
  const trends = new Map();
  const store = {
    /** @param {Message} message */
    add(message) {
      if (Math.abs(message.time - rows.end) < ROW_S) return;
      rows.add(message.time, []);
      for (const [name, value] of fieldsOf(message)) {
        if (typeof value === "number" && !trends.has(name) && trends.size < MOST_FIELDS) {
          trends.set(name, new Series());
        }
        trends.get(name)?.add(message.time, [typeof value === "number" ? value : NaN]);
      }
    },
    clear() {
      for (const series of [rows, ...trends.values()]) series.clear();
    },
  };
  /** @type {Message | null} */
  let latest = null;
  feed.on(topic, (message) => {
    latest = message;
    if (WITHOUT_HISTORY.includes(topic)) store.add(message);
  });
  if (!WITHOUT_HISTORY.includes(topic)) feed.keep(topic, store);
  feed.on("events", ({ event }) => {
    if (event !== "case" || topic === "graph") return;
    latest = null;
    store.clear();
  });

  const timeline = new Timeline(feed, rows);
  const age = h("span", { class: "hint grow" });
  const grid = h("div", { class: "grid w12" });
  /** @type {Map<string, ReturnType<typeof card>>} */
  const cards = new Map();
  feed.onTick(() => {
    // Topics have their own pace, so the age is stated and not judged.
    const seconds = latest ? Math.max(0, Math.floor(feed.clock.now - latest.time)) : NaN;
    const stated = known(seconds) ? `The last message is ${seconds} s old.` : "";
    setText(age, !feed.live ? "" : latest ? stated : "Waiting for a message.");
    const fields = latest && feed.live ? fieldsOf(latest) : new Map();
    for (const [name, value] of fields) {
      const early = typeof value === "number" && !trends.has(name);
      if (cards.has(name) || value === null || early || cards.size >= MOST_FIELDS) continue;
      const made = card(name, value, timeline, trends.get(name));
      cards.set(name, made);
      grid.append(made.element);
    }
    for (const [name, { show }] of cards) show(fields.get(name));
  });
  return { tools: [age, timeline.spanSelect()], grid };
}

/** @type {import("./index.js").View} */
export const plain = {
  name: "topics",
  title: "Topics",
  suits: () => true,
  build(feed, route) {
    const { name: stream, topics } = feed.stream;
    const open = [route.topic, "trend"].find((name) => name && topics.includes(name)) ?? topics[0];
    const links = topics.map((topic) => {
      const href = link({ stream, view: plain.name, topic });
      return h("a", { href, "aria-current": topic === open && "page" }, topic);
    });
    const tabs = h("nav", { class: "tabs", "aria-label": "Topics" }, ...links);
    const { tools, grid } =
      open === "events" ? { tools: [], grid: eventLog(feed, 12) } : topicCards(feed, open);
    return [h("div", { class: "row toolbar w12" }, tabs, ...tools), grid];
  },
};
