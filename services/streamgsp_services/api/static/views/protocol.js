// Neurofeedback for the operator: the protocol's course, its controls and the learning curve.

/** @import {Message} from "../core/types.js" */
/** @import {Feed} from "../data/feed.js" */
import { learningCurve } from "../charts/learning-curve.js";
import { confirmThen, send } from "../core/actions.js";
import { button, field, h, legend, panel, rebuilder, setText, table } from "../core/dom.js";
import { brief, DASH, fixed, percent, words } from "../core/format.js";
import { service } from "../data/service.js";
import { eventLog } from "../panels/event-log.js";
import { Readout, readouts } from "../panels/readout.js";

/** @type {Record<string, [label: string, question?: string]>} */
const ACTIONS = {
  start: ["Start"],
  pause: ["Pause"],
  skip: ["Skip block", "End this block now, and go on with the next?"],
  stop: ["Stop protocol", "End the protocol? It cannot be resumed."],
  repeat: ["Repeat baseline", "Discard the calibration, and begin again with a baseline?"],
};

/** @param {Feed} feed */
function keyNumbers(feed) {
  const state = new Readout("Protocol", "");
  const left = new Readout("Left in this block", "s");
  const reward = new Readout("Rewarded", "%");
  const signal = new Readout("Signal", "");
  for (const { element } of [state, signal]) element.classList.add("word");
  feed.onTick(() => {
    const now = feed.fresh("protocol");
    const [phase, seconds] = now?.blocks[now.block] ?? [];
    const within = now && ["running", "paused"].includes(now.state) ? now : null;
    const place = within ? `block ${within.block + 1} of ${within.blocks.length}` : "";
    state.show(now ? words(now.state === "running" ? phase : now.state) : DASH, place);
    left.show(within ? fixed(Math.max(0, seconds - within.elapsed)) : DASH);
    const share = phase === "training" ? within?.reward : null;
    reward.show(percent(share), now?.blind ? "hidden in a blinded run" : "of this block");
    signal.show(now ? words(now.spoiled_by ?? "clean") : DASH);
  });
  return readouts(state, left, reward, signal);
}

/** @param {Feed} feed */
function controls(feed) {
  const number = h("input", { type: "number", min: 1, step: 1 });
  const numberField = field("Participant number", number);
  const buttons = Object.entries(ACTIONS).map(([action, [label, question]]) => {
    const act = () => {
      const given = numberField.hidden ? undefined : number.valueAsNumber || undefined;
      feed.command({ command: "protocol", action, number: given }, `${label}: done.`);
    };
    return {
      action,
      element: button(label, question ? () => confirmThen(question, label, act) : act),
    };
  });
  buttons[0].element.className = "primary";
  const save = button("Save calibration", () => {
    send("/api/profile", {}, "Saved for this participant's next visit.");
  });
  const [status, problem] = [
    h("p", { class: "hint" }),
    h("p", { class: "problem", role: "alert" }),
  ];
  feed.onTick(() => {
    const now = feed.fresh("protocol");
    for (const { action, element } of buttons) element.disabled = !now?.actions.includes(action);
    setText(buttons[0].element, now?.state === "paused" ? "Resume" : "Start");
    numberField.hidden = !now?.needs_number;
    save.disabled = !now?.calibration || !service.session?.participant;
    setText(problem, now?.reason ?? "");
    setText(status, now ? describe(now) : "");
  });
  const row = h(
    "div",
    { class: "row bottom" },
    numberField,
    ...buttons.map((b) => b.element),
    save,
  );
  return panel("Controls", { width: 12 }, row, problem, status);
}

/** @param {Message} protocol */
function describe({ feature, direction, calibration, number }) {
  const band = calibration?.band?.map(brief).join(" to ");
  return [
    `${words(feature)}${band ? ` of ${band} Hz` : ""}, trained ${direction}.`,
    calibration ? `Filter delay ${fixed(1000 * calibration.filter_delay)} ms.` : "Not calibrated.",
    number ? `Participant number ${number}.` : "",
  ].join(" ");
}

/** @param {Feed} feed */
function results(feed) {
  /** @type {Message | null} */
  let shown = null;
  const chart = learningCurve(() => shown);
  const body = h("tbody");
  const fill = rebuilder(body, (/** @type {Message[]} */ rows) => {
    chart.invalidate();
    return rows.map(({ block, phase, seconds, clean, reward, mean, threshold }) => {
      const share = phase === "training" ? reward : null;
      const values = [
        fixed(seconds),
        percent(clean),
        percent(share),
        brief(mean),
        brief(threshold),
      ];
      return h("tr", {}, ...[`${block + 1}`, words(phase), ...values].map((v) => h("td", {}, v)));
    });
  });
  feed.on("protocol", (message) => {
    if (!shown) chart.invalidate();
    shown = message;
    fill(message.results.toReversed());
  });
  const titles = ["Block", "Phase", "Seconds", "Clean, %", "Rewarded, %", "Mean", "Threshold"];
  const keys = legend(
    ["line0", "Training"],
    ["dot", "Baseline or transfer"],
    ["line1", "Threshold"],
  );
  const rows = h("div", { class: "scroll", tabindex: 0 }, table(titles, body));
  return h(
    "div",
    { class: "stack w8" },
    panel("Learning curve", { width: 8, tools: [keys] }, chart),
    panel("Blocks", { width: 8 }, rows),
  );
}

/** @type {import("./index.js").View} */
export const protocol = {
  name: "protocol",
  title: "Protocol",
  suits: (stream) => stream.topics.includes("protocol"),
  build: (feed) => [keyNumbers(feed), controls(feed), results(feed), eventLog(feed, 4)],
};
