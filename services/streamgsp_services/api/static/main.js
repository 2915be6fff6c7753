// Opens the page that the URL names, and keeps the top bar true.

/** @import {Stream} from "./core/types.js" */
import { outcome } from "./core/actions.js";
import { button, h, setAttribute, setText } from "./core/dom.js";
import { words } from "./core/format.js";
import { currentRoute } from "./core/route.js";
import { switchTheme } from "./core/theme.js";
import { service } from "./data/service.js";
import { overviewPage } from "./pages/overview.js";
import { streamPage, waitingPage } from "./pages/stream.js";
import { tokenPage } from "./pages/token.js";
import { recordingControl } from "./panels/recording.js";

/**
 * @typedef {object} Page
 * @property {HTMLElement} element
 * @property {HTMLElement[]} [tabs]
 * @property {HTMLElement} [pinned] Stays in sight beneath the top bar.
 * @property {() => {state?: string, warning?: string, age?: string}} tick
 */

const TICK_MS = 200;

const title = h("h1");
const tabs = h("nav", { class: "tabs", "aria-label": "Views" });
const badge = h("span", { class: "badge", role: "status", "aria-label": "Data" });
const participant = h("span", { class: "participant" });
const recording = recordingControl();
const [warning, age] = [h("strong", { role: "alert" }), h("span")];
const banner = h("p", { class: "banner", hidden: true }, warning, age);
const pinned = h("div");
const main = h("main");
const bar = h(
  "div",
  { class: "bar" },
  h("a", { class: "brand", href: "#", title: "All streams" }, "streamgsp"),
  title,
  badge,
  participant,
  tabs,
  h("span", { class: "research" }, "Research use only"),
  recording.element,
  button("Theme", switchTheme),
);

/** @type {{place: string, layout: string, page: Page, closer: AbortController} | undefined} */
let open;

/** Builds a page when the URL changes, or the stream's sensors or topics do. */
function currentPage() {
  const route = currentRoute();
  const name = service.locked ? undefined : route.stream;
  const entry = name === undefined ? undefined : service.entry(name);
  const stream = entry?.sensors && entry.topics ? /** @type {Stream} */ (entry) : undefined;
  const place = service.locked ? "locked" : location.hash;
  const layout = stream ? JSON.stringify([stream.sensors, stream.topics, stream.rate]) : "";
  // While a worker restarts there is no layout, and the old page stays, marked stale.
  if (open?.place === place && (!layout || layout === open.layout)) return open.page;

  open?.closer.abort();
  const closer = new AbortController();
  let page;
  if (service.locked) page = tokenPage();
  else if (name === undefined) page = overviewPage();
  else page = stream ? streamPage(stream, route, closer.signal) : waitingPage(name);
  open = { place, layout, page, closer };

  const focusedTab = [...tabs.children].findIndex((tab) => tab.matches(":focus"));
  document.title = name ? `${name} · streamgsp` : "streamgsp";
  setText(title, name ?? "Overview");
  tabs.replaceChildren(...(page.tabs ?? []));
  page.tabs?.[focusedTab]?.focus();
  pinned.replaceChildren(page.pinned ?? "");
  main.replaceChildren(page.element);
  return page;
}

function tick() {
  const status = currentPage().tick();
  setText(badge, words(status.state ?? ""));
  setAttribute(badge, "data-state", status.state ?? "");
  setText(warning, status.warning ?? "");
  setText(age, status.age ?? "");
  banner.hidden = !status.warning;
  const session = service.session;
  setText(participant, [session?.participant, session?.visit].filter(Boolean).join(" · "));
  recording.tick();
}

/** A monitor's screen must not go dark. Browsers allow this on localhost and with TLS. */
function stayAwake() {
  if (!document.hidden) navigator.wakeLock?.request().catch(() => {});
}

document.body.append(h("header", { class: "top" }, bar, banner, pinned), main, outcome);
addEventListener("hashchange", tick);
document.addEventListener("visibilitychange", stayAwake);
stayAwake();
// The first answer comes first, so that no warning flashes up at the start.
await Promise.race([service.refresh(), new Promise((resolve) => setTimeout(resolve, 1000))]);
tick();
setInterval(tick, TICK_MS);
service.watch();
