// The case's events, newest first, and the form for notes.

/** @import {Message} from "../core/types.js" */
/** @import {Feed} from "../data/feed.js" */
import { send } from "../core/actions.js";
import { field, h, panel, select } from "../core/dom.js";
import { brief, DASH, known, words } from "../core/format.js";

const MOST_SHOWN = 200;
const ENVELOPE = ["stream", "topic", "seq", "index", "time", "model", "event"];
const USUAL_NOTES = ["Induction", "Loss of response", "Bolus", "Incision", "Return of response"];

/** @type {Record<string, (event: Message) => string>} */
const WORDING = {
  note: ({ text }) => text,
  alarm: ({ text, kind, state }) => `${words(state)}, ${kind}: ${text}`,
  sensor: ({ sensor, state, reason }) => `${sensor} is ${state}${reason ? `: ${reason}` : ""}`,
  disturbed: ({ active }) => (active ? "Too many sensors fail together to judge them" : "Over"),
  bridged: ({ sensors, active }) => `${sensors.join(" and ")}${active ? "" : ": no longer"}`,
  block: ({ block, phase }) => `Number ${block + 1} has ended: ${phase}`,
  calibration: ({ ok, reason }) => (ok ? "Done" : reason),
  restart: () => "A new segment begins",
  state: ({ state }) => words(state),
  gap: ({ cause, seconds }) => `${brief(seconds)} s, cause: ${cause}`,
  recording: ({ state, reason }) => `${words(state)}${reason ? `: ${reason}` : ""}`,
};

/** @param {Message} event */
function describe(event) {
  if (Object.hasOwn(WORDING, event.event)) return WORDING[event.event](event);
  return Object.entries(event)
    .filter(([name, value]) => !ENVELOPE.includes(name) && value !== null && value !== "")
    .map(([name, value]) => (name === event.event ? value : `${name} ${value}`))
    .join(", ");
}

/** @param {Feed} feed */
function noteForm(feed) {
  const usual = feed.stream.topics.includes("anesthesia") ? USUAL_NOTES : [];
  const options = usual.map((value) => h("option", { value }));
  const text = h("input", { required: true, maxlength: 4000, list: "notes", autocomplete: "off" });
  const ago = h("input", { type: "number", min: 0, max: 1440, step: "any", placeholder: 0 });
  const add = h("button", {}, "Add note");
  const form = h(
    "form",
    { class: "row note" },
    field("Note", text),
    field("Minutes ago", ago),
    add,
    h("datalist", { id: "notes" }, ...options),
  );
  // Backdating needs the stream's clock, which the page learns from the first sample.
  feed.onTick(() => {
    ago.disabled = !known(feed.clock.present);
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const time = ago.valueAsNumber ? feed.clock.present - 60 * ago.valueAsNumber : undefined;
    add.disabled = true;
    const taken = await send("/api/notes", { text: text.value, time }, ({ recorded }) =>
      recorded ? "The note is added and recorded." : "The note is added. No recording is running.",
    );
    add.disabled = false;
    if (taken) form.reset();
  });
  return form;
}

/** @param {Feed} feed @param {number} width */
export function eventLog(feed, width) {
  /** @type {Record<string, Message[]>} A flickering sensor must not push the notes out. */
  const kept = { all: [], clinical: [] };
  /** @type {WeakMap<Message, HTMLElement>} */
  let lines = new WeakMap();
  let changed = false;
  let shift = 0;

  /** @param {Message[]} events @param {Message} event */
  function insert(events, event) {
    const later = known(event.time) ? events.findLastIndex(({ time }) => time > event.time) : -1;
    events.splice(event.event === "note" ? later + 1 : 0, 0, event);
    events.splice(MOST_SHOWN);
  }

  /** @param {Message} event */
  function line(event) {
    const element =
      lines.get(event) ??
      h(
        "li",
        { "data-event": event.event },
        h("time", {}, known(event.time) ? feed.clock.label(event.time) : DASH),
        h("b", {}, words(event.event)),
        h("span", {}, describe(event)),
      );
    lines.set(event, element);
    return element;
  }

  feed.keep("events", {
    add(event) {
      insert(kept.all, event);
      if (event.event === "note" || event.event === "alarm") insert(kept.clinical, event);
      changed = true;
    },
    clear() {
      [kept.all, kept.clinical, changed] = [[], [], true];
    },
  });

  /** @type {[string, string][]} */
  const choices = [
    ["all", "All events"],
    ["clinical", "Notes and alarms"],
  ];
  const which = select("Events shown", choices, "all", () => {
    changed = true;
  });
  const list = h("ol", { class: "log", "aria-label": "Event log" });
  feed.onTick(() => {
    if (Math.abs(feed.clock.shift - shift) > 1) {
      [shift, changed, lines] = [feed.clock.shift, true, new WeakMap()];
    }
    if (changed) list.replaceChildren(...kept[which.value].map(line));
    changed = false;
  });
  const scroll = h("div", { class: "scroll", tabindex: 0 }, list);
  return panel("Notes and events", { width, tools: [which] }, noteForm(feed), scroll);
}
