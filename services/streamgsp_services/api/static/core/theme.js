// Dark or light. The style sheet holds the colours, and canvases read them from there.

const NAMES = /** @type {const} */ ([
  "panel",
  "ink",
  "muted",
  "grid",
  "trace",
  "accent",
  "second",
  "warn",
  "danger",
]);

/** @typedef {(typeof NAMES)[number]} Ink */

export const colours = /** @type {Record<Ink, string>} */ ({});
export const themeChanges = new EventTarget();

const systemIsLight = matchMedia("(prefers-color-scheme: light)");
const root = document.documentElement;

function apply() {
  root.dataset.theme = localStorage.getItem("theme") ?? (systemIsLight.matches ? "light" : "dark");
  const style = getComputedStyle(root);
  for (const name of NAMES) colours[name] = style.getPropertyValue(`--${name}`);
  themeChanges.dispatchEvent(new Event("change"));
}

export function switchTheme() {
  localStorage.setItem("theme", root.dataset.theme === "dark" ? "light" : "dark");
  apply();
}

systemIsLight.addEventListener("change", apply);
apply();
