// The graph filter, and freezing or relearning the graph.

/** @import {Filter} from "../core/types.js" */
/** @import {Feed} from "../data/feed.js" */
import { confirmThen } from "../core/actions.js";
import { button, field, h, panel, select, setText } from "../core/dom.js";
import { DASH } from "../core/format.js";

/** @type {Record<string, {title: string, parameters: string[]}>} */
const KINDS = {
  heat: { title: "Heat", parameters: ["tau"] },
  tikhonov: { title: "Tikhonov", parameters: ["tau"] },
  lowpass: { title: "Low-pass", parameters: ["cutoff"] },
  highpass: { title: "High-pass", parameters: ["cutoff"] },
  bandpass: { title: "Band-pass", parameters: ["low", "high"] },
};

/** @param {Filter} filter */
export function describeFilter({ kind, tau, cutoff, band }) {
  const parameter = band ? `λ ${band.join(" to ")}` : `cutoff ${cutoff}`;
  const byTau = KINDS[kind]?.parameters[0] === "tau";
  return `${KINDS[kind]?.title ?? kind}, ${byTau ? `τ ${tau ?? 1}` : parameter}`;
}

/** @param {Feed} feed */
function filterForm(feed) {
  const { kind = "heat", tau, cutoff, band } = feed.stream.filter ?? {};
  /** @param {number} value */
  const number = (value) => h("input", { type: "number", min: 0, step: "any", value });
  const inputs = {
    tau: number(tau ?? 1),
    cutoff: number(cutoff ?? 1),
    low: number(band?.[0] ?? 0.5),
    high: number(band?.[1] ?? 1.5),
  };
  const titles = { tau: "Tau", cutoff: "Cutoff λ", low: "From λ", high: "To λ" };
  const names = /** @type {(keyof typeof inputs)[]} */ (Object.keys(inputs));
  const fields = names.map((name) => field(titles[name], inputs[name]));
  const options = Object.keys(KINDS).map(
    (name) => /** @type {[string, string]} */ ([name, KINDS[name].title]),
  );
  const kinds = select("Filter", options, kind, showFields);

  function showFields() {
    names.forEach((name, i) => {
      inputs[name].required = KINDS[kinds.value].parameters.includes(name);
      fields[i].hidden = inputs[name].disabled = !inputs[name].required;
    });
  }

  showFields();
  const apply = h("button", {}, "Apply");
  const form = h("form", { class: "row" }, field("Filter", kinds), ...fields, apply);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const used = names.filter((name) => inputs[name].required);
    const values = used.map((name) => inputs[name].valueAsNumber);
    const parameter = used.length > 1 ? { band: values } : { [used[0]]: values[0] };
    feed.command({ command: "filter", kind: kinds.value, ...parameter }, "The filter is changed.");
  });
  return form;
}

/** @param {Feed} feed @param {number} width */
export function graphControls(feed, width) {
  const freeze = button("Freeze", () => {
    const frozen = freeze.textContent === "Freeze";
    feed.command({ command: "freeze", frozen }, `The graph ${frozen ? "is frozen" : "adapts"}.`);
  });
  const relearn = button("Relearn", () =>
    confirmThen("Forget the graph, and learn it anew from here on?", "Relearn", () =>
      feed.command({ command: "relearn" }, "The graph is being learned anew."),
    ),
  );
  const [learning, inForce] = [h("p", { class: "grow" }), h("p", { class: "hint" })];
  feed.onTick(() => {
    const { frozen, filter } = feed.entry ?? {};
    setText(freeze, frozen ? "Unfreeze" : "Freeze");
    setText(learning, filter ? `The graph is ${frozen ? "frozen" : "adapting"}.` : DASH);
    setText(
      inForce,
      `In force for the topic “filtered”: ${filter ? describeFilter(filter) : DASH}`,
    );
  });
  const row = h("div", { class: "row" }, learning, freeze, relearn);
  return panel("Graph and filter", { width }, row, h("hr"), filterForm(feed), inForce);
}
