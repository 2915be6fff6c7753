// Every stream in reach, and the recording.

/** @import {Entry, Session} from "../core/types.js" */
import { h, panel, rebuilder, setAttribute, setText, table } from "../core/dom.js";
import { DASH, fixed, words } from "../core/format.js";
import { link } from "../core/route.js";
import { service } from "../data/service.js";

const NUMBERS = ["Sensors", "Rate, Hz", "Declared, Hz", "Delay, ms", "Lost samples", "Gaps"];

/** @param {Entry} entry */
const isTaken = ({ state }) => !["listed", "refused", "recorded"].includes(state);

/** @param {Entry} entry @param {boolean} current */
function numbersOf(entry, current) {
  const running = current && ["running", "behind"].includes(entry.state);
  return [
    fixed(entry.sensors?.length),
    running ? fixed(entry.measured_rate, 1) : DASH,
    entry.rate ? fixed(entry.rate, entry.rate % 1 ? 1 : 0) : "irregular",
    running ? fixed(1000 * (entry.delay ?? NaN), 1) : DASH,
    current ? fixed(entry.samples_lost) : DASH,
    current ? fixed(entry.gaps) : DASH,
  ];
}

/** @param {{name: string, about: string, taken: boolean}} stream */
function row({ name, about, taken }) {
  const title = taken ? h("a", { href: link({ stream: name }) }, name) : name;
  return h(
    "tr",
    { class: taken ? "taken" : "" },
    h("th", { scope: "row" }, title, h("small", {}, about)),
    h("td", {}, h("span", { class: "badge" })),
    ...NUMBERS.map(() => h("td", { class: "number" })),
  );
}

/** @param {Session | null} session */
function recordingFacts(session) {
  if (!session) return [h("dt", {}, "State"), h("dd", {}, "Unknown")];
  const { participant, visit, recording, file, bytes, samples_lost, error } = session;
  return [
    ["Participant", participant || "Not named"],
    ["Visit", visit],
    ["File", file ?? "None is open"],
    ["Size", recording && `${fixed(bytes / 1e6, 1)} MB`],
    ["Lost samples", recording && fixed(samples_lost)],
    ["Error", error],
  ].flatMap(([term, text]) => (text ? [h("dt", {}, term), h("dd", {}, text)] : []));
}

/** @returns {import("../main.js").Page} */
export function overviewPage() {
  const body = h("tbody");
  const facts = h("dl");
  const empty = h("p", { class: "hint" });
  const showRows = rebuilder(body, (/** @type {Parameters<typeof row>[0][]} */ streams) =>
    streams.map(row),
  );
  const showFacts = rebuilder(facts, recordingFacts);
  const streams = h("div", { class: "streams" }, table(["Stream", "State", ...NUMBERS], body));
  return {
    element: h(
      "div",
      { class: "grid overview" },
      panel("Streams", { width: 12 }, streams, empty),
      panel("Case and recording", { width: 12 }, facts),
    ),
    tick() {
      const current = service.answering;
      const entries = service.streams.toSorted((a, b) => Number(isTaken(b)) - Number(isTaken(a)));
      showRows(
        entries.map((entry) => ({
          name: entry.name,
          taken: isTaken(entry),
          about: [`${entry.type} from ${entry.host}.`, entry.reason ?? entry.notes ?? []]
            .flat()
            .join(" "),
        })),
      );
      entries.forEach((entry, i) => {
        const [, state, ...cells] = body.rows[i].cells;
        setText(state.children[0], current ? words(entry.state) : "Unknown");
        setAttribute(state.children[0], "data-state", current ? entry.state : "unknown");
        numbersOf(entry, current).forEach((text, column) => {
          setText(cells[column], text);
        });
      });
      setText(empty, current && !entries.length ? "No LSL stream is in reach yet." : "");
      showFacts(current ? service.session : null);
      return { warning: current ? "" : "The service does not answer. Trying again." };
    },
  };
}
