// A canvas that fills its box, and draws only when it is in sight and something has changed.

import { themeChanges } from "../core/theme.js";

/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {(pen: Pen, width: number, height: number) => void} Draw In CSS pixels. */

export const FONT = "13px Inter, system-ui, sans-serif";

export class Chart extends HTMLElement {
  #canvas = document.createElement("canvas");
  #size = { width: 0, height: 0 };
  #visible = false;
  #due = false;
  #draw;

  #resizes = new ResizeObserver(([{ contentRect }]) => {
    this.#size = contentRect;
    this.invalidate();
  });

  #sightings = new IntersectionObserver((entries) => {
    this.#visible = entries[entries.length - 1].isIntersecting;
    this.invalidate();
  });

  /** @param {string} label @param {string} size A class of style/charts.css. @param {Draw} draw */
  constructor(label, size, draw) {
    super();
    this.#draw = draw;
    this.className = size;
    this.role = "img";
    this.ariaLabel = label;
    this.append(this.#canvas);
  }

  connectedCallback() {
    this.#resizes.observe(this);
    this.#sightings.observe(this);
    themeChanges.addEventListener("change", this.invalidate);
  }

  disconnectedCallback() {
    this.#visible = false;
    this.#resizes.disconnect();
    this.#sightings.disconnect();
    themeChanges.removeEventListener("change", this.invalidate);
  }

  invalidate = () => {
    if (this.#due || !this.#visible) return;
    this.#due = true;
    requestAnimationFrame(() => {
      this.#due = false;
      this.#paint();
    });
  };

  #paint() {
    const { width, height } = this.#size;
    if (!this.#visible || width < 140 || height < 20) return;
    const pen = sized(this.#canvas, width * devicePixelRatio, height * devicePixelRatio);
    pen.reset();
    pen.scale(this.#canvas.width / width, this.#canvas.height / height);
    pen.font = FONT;
    pen.textBaseline = "middle";
    pen.lineJoin = "round";
    this.#draw(pen, width, height);
  }
}

customElements.define("gsp-chart", Chart);

/** Setting a canvas's size empties it, so an equal size is left alone.
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
export function sized(canvas, width, height) {
  if (canvas.width !== Math.round(width)) canvas.width = Math.round(width);
  if (canvas.height !== Math.round(height)) canvas.height = Math.round(height);
  return /** @type {Pen} */ (canvas.getContext("2d"));
}
