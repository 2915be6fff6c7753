// Each sensor's state and quality, and the control that marks it.

/** @import {Sensor} from "../core/types.js" */
/** @import {Feed} from "../data/feed.js" */
/** @import {Sensors} from "../data/sensors.js" */
import { h, panel, select, setAttribute, setText, table } from "../core/dom.js";
import { DASH, known, percent, words } from "../core/format.js";

/** @type {[string, string][]} */
const MARKS = [
  ["auto", "Auto"],
  ["bad", "Bad"],
  ["good", "Good"],
];

/** @param {Sensor} sensor */
function describe({ status, reason, bridged_with }) {
  const bridged = bridged_with?.length ? `bridged with ${bridged_with.join(", ")}` : null;
  return [words(status), reason, bridged].filter(Boolean).join(", ");
}

/** @param {Feed} feed @param {Sensors} sensors @param {number} width */
export function sensorTable(feed, sensors, width) {
  const rows = feed.stream.sensors.map((sensor) => {
    const mark = select(`Mark ${sensor}`, MARKS, "auto", async (state) => {
      row.sending = true;
      await feed.command({ command: "mark", sensor, state }, `${sensor} is marked ${state}.`);
      await sensors.refresh();
      row.sending = false;
    });
    const [state, quality] = [h("td", { class: "state" }), h("td", { class: "number" })];
    const name = h("th", { scope: "row" }, sensor);
    const element = h("tr", {}, name, state, quality, h("td", {}, mark));
    const row = { mark, state, quality, element, sending: false };
    return row;
  });
  const summary = h("span", { class: "hint" });

  feed.onTick(() => {
    rows.forEach(({ mark, state, quality, sending }, i) => {
      const sensor = feed.live ? sensors.rows[i] : undefined;
      setText(state, sensor ? describe(sensor) : DASH);
      setAttribute(state, "data-status", sensor?.status ?? "");
      setText(quality, known(sensor?.quality) ? `${percent(sensor.quality)} %` : DASH);
      if (sensor && !sending && mark.value !== sensor.mark) mark.value = sensor.mark;
    });
    const faulty = sensors.rows.filter(({ status }) => status !== "measured");
    const names = faulty.length > 4 ? faulty.length : faulty.map(({ sensor }) => sensor).join(", ");
    setText(summary, feed.live && faulty.length ? `Not measured: ${names}` : "");
  });

  const body = h("tbody", {}, ...rows.map(({ element }) => element));
  const list = h("div", { class: "scroll" }, table(["Sensor", "State", "Quality", "Mark"], body));
  return {
    element: panel("Sensors", { width, tools: [summary] }, list),
    focus: (/** @type {number} */ sensor) => rows[sensor]?.mark.focus(),
  };
}
