// One view of one stream, with its tabs and alarms, and the verdict on whether it is current.

/** @import {Route} from "../core/route.js" */
/** @import {Stream} from "../core/types.js" */
import { h, setAttribute } from "../core/dom.js";
import { duration, known } from "../core/format.js";
import { link } from "../core/route.js";
import { Feed } from "../data/feed.js";
import { service } from "../data/service.js";
import { alarmBar } from "../panels/alarms.js";
import { VIEWS } from "../views/index.js";

/** A view that has just opened gets this long before it warns. */
const CONNECTING_MS = 1500;

/** @type {Record<string, string>} */
const CAUSES = {
  lost: "The source has gone.",
  stalled: "The source is silent.",
  behind: "Processing has fallen behind.",
  starting: "Waiting for the worker or the first sample.",
};

/** @param {Feed} feed */
function cause({ entry }) {
  if (!service.answering) return "The service does not answer. Trying again.";
  if (!entry) return "The stream is not in reach.";
  return entry.reason ?? CAUSES[entry.state] ?? "No results arrive.";
}

/**
 * @param {Stream} stream @param {Route} route @param {AbortSignal} signal
 * @returns {import("../main.js").Page}
 */
export function streamPage(stream, route, signal) {
  const offered = VIEWS.filter(({ suits }) => suits(stream));
  const view = offered.find(({ name }) => name === route.view) ?? offered[0];
  const feed = new Feed(stream, signal);
  // No alarm may go unseen because another tab is open.
  const alarms = stream.topics.includes("anesthesia") && alarmBar(feed);
  const element = h("div", { class: "grid" }, ...view.build(feed, route));
  const tabs = offered.map(({ name, title }) => {
    const href = link({ stream: stream.name, view: name });
    return h("a", { href, "aria-current": name === view.name && "page" }, title);
  });
  feed.start();
  const openedAt = performance.now();

  return {
    element,
    tabs,
    pinned: alarms || undefined,
    tick() {
      feed.tick();
      const { live, silence } = feed;
      setAttribute(element, "data-live", String(live));
      setAttribute(element, "aria-busy", String(feed.loading));
      if (live) return { state: feed.loading ? "loading" : "live" };
      if (!known(silence) && performance.now() - openedAt < CONNECTING_MS) {
        return { state: "connecting" };
      }
      const age = silence >= 1 ? `for ${duration(silence)}` : "";
      return { state: "stale", warning: `No current data. ${cause(feed)}`, age };
    },
  };
}

/** For a stream that is not there yet. @param {string} name @returns {import("../main.js").Page} */
export function waitingPage(name) {
  return {
    element: h("div"),
    tick() {
      if (!service.answering) return { warning: "The service does not answer. Trying again." };
      const entry = service.streams.find((stream) => stream.name === name);
      const why = entry ? (entry.reason ?? `It is ${entry.state}.`) : "It is not in reach.";
      return { warning: `Waiting for this stream. ${why}` };
    },
  };
}
