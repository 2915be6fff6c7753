// The active alarms. Each kind has a place of its own, so that the page never jumps.

/** @import {Feed} from "../data/feed.js" */
import { button, h, rebuilder, setAttribute } from "../core/dom.js";
import { words } from "../core/format.js";

/** @typedef {{alarm: string, kind: string, text: string, acknowledged: boolean}} Alarm */

/** @param {Feed} feed @param {Alarm} alarm */
function line(feed, { alarm, text, acknowledged }) {
  const acknowledge = () => feed.command({ command: "acknowledge", alarm }, "Acknowledged.");
  const action = acknowledged ? h("small", {}, "Acknowledged") : button("Acknowledge", acknowledge);
  return h("p", { class: "alarm" }, h("strong", {}, text), action);
}

/** @param {Feed} feed @param {string} kind */
function alarmBox(feed, kind) {
  const title = `${words(kind)} alarms`;
  const list = h("div", { role: "alert" });
  const box = h("section", { class: kind, "aria-label": title }, h("h2", {}, title), list);
  const show = rebuilder(list, (/** @type {Alarm[] | undefined} */ alarms) => {
    if (!alarms) return ["Unknown: no current data"];
    return alarms.length ? alarms.map((alarm) => line(feed, alarm)) : ["None"];
  });
  feed.onTick(() => {
    /** @type {Alarm[] | undefined} */
    const all = feed.fresh("anesthesia")?.alarms;
    const alarms = all?.filter((alarm) => alarm.kind === kind);
    const active = alarms?.some(({ acknowledged }) => !acknowledged) ? "raised" : "acknowledged";
    setAttribute(box, "data-state", alarms?.length ? active : alarms ? "none" : "unknown");
    show(alarms);
  });
  return box;
}

/** @param {Feed} feed */
export function alarmBar(feed) {
  feed.on("anesthesia");
  const boxes = ["physiological", "technical"].map((kind) => alarmBox(feed, kind));
  return h("div", { class: "alarms" }, ...boxes);
}
