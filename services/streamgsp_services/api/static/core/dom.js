// Builds elements. Strings only ever become text nodes, since names come from strangers.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean>} [attributes]
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/** Leaves equal text alone, which spares layout and screen readers.
 * @param {Node} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @param {Element} element @param {string} name @param {string} value */
export function setAttribute(element, name, value) {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

/** @param {string} label @param {() => void} action */
export function button(label, action) {
  const element = h("button", { type: "button" }, label);
  element.addEventListener("click", action);
  return element;
}

/**
 * @param {string} label
 * @param {[value: string | number, text: string][]} options
 * @param {string | number} first
 * @param {(value: string) => void} [chosen]
 */
export function select(label, options, first, chosen) {
  const items = options.map(([value, text]) => h("option", { value }, text));
  const element = h("select", { "aria-label": label }, ...items);
  element.value = String(first);
  element.addEventListener("change", () => chosen?.(element.value));
  return element;
}

/** @param {string} label @param {HTMLElement} control */
export const field = (label, control) => h("label", { class: "field" }, label, control);

/**
 * @param {string} title
 * @param {{width: number, tools?: Child[]}} options The width is in twelfths of the page.
 * @param {Child[]} children
 */
export function panel(title, { width, tools = [] }, ...children) {
  const head = h("header", {}, h("h2", {}, title), ...tools);
  return h("section", { class: `panel w${width}`, "aria-label": title }, head, ...children);
}

/** @param {[sample: string, text: string][]} keys Each sample is a class of style/charts.css. */
export function legend(...keys) {
  const items = keys.map(([sample, text]) => h("li", {}, h("i", { class: sample }), text));
  return h("ul", { class: "legend" }, ...items);
}

/** @param {string[]} titles @param {HTMLElement} body */
export function table(titles, body) {
  const head = h("tr", {}, ...titles.map((title) => h("th", { scope: "col" }, title)));
  return h("table", {}, h("thead", {}, head), body);
}

/**
 * Gives a function that rebuilds the children only when its data differs, so focus stays.
 * @template Data
 * @param {HTMLElement} parent
 * @param {(data: Data) => (Node | string)[]} build
 */
export function rebuilder(parent, build) {
  let shown = "";
  return (/** @type {Data} */ data) => {
    const key = JSON.stringify([data]);
    if (key !== shown) parent.replaceChildren(...build(data));
    shown = key;
  };
}
