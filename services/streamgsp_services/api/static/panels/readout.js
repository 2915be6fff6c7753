// A big number, to be read from across the room.

import { h, setText } from "../core/dom.js";
import { DASH } from "../core/format.js";

export class Readout {
  #value = h("span", { class: "value" }, DASH);
  #detail;

  /** @param {string} title @param {string} unit @param {string} [detail] */
  constructor(title, unit, detail = "") {
    this.#detail = h("p", { class: "detail" }, detail);
    this.element = h(
      "div",
      { class: "readout", role: "group", "aria-label": title },
      h("h2", {}, title),
      h("p", { class: "reading" }, this.#value, h("span", { class: "unit" }, unit)),
      this.#detail,
    );
  }

  /** @param {string} value @param {string} [detail] */
  show(value, detail) {
    setText(this.#value, value);
    if (detail !== undefined) setText(this.#detail, detail);
  }
}

/** @param {Readout[]} items */
export function readouts(...items) {
  return h("div", { class: "readouts w12" }, ...items.map(({ element }) => element));
}
