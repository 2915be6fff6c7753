// Strokes and labels that all charts share.

/** @import {Pen} from "./chart.js" */
import { colours } from "../core/theme.js";
import { sized } from "./chart.js";

/** @typedef {{left: number, top: number, width: number, height: number}} Box */

/**
 * @param {Pen} pen @param {string} text @param {number} x @param {number} y
 * @param {{align?: CanvasTextAlign, colour?: string, room?: number, halo?: boolean}} [options]
 */
export function label(pen, text, x, y, { align = "center", colour, room, halo } = {}) {
  const shown = room ? shortened(pen, text, room) : text;
  pen.textAlign = align;
  if (halo) {
    pen.strokeStyle = colours.panel;
    pen.lineWidth = 3;
    pen.strokeText(shown, x, y);
  }
  pen.fillStyle = colour ?? colours.muted;
  pen.fillText(shown, x, y);
}

/** @param {Pen} pen @param {string} text @param {number} room */
function shortened(pen, text, room) {
  if (pen.measureText(text).width <= room) return text;
  let kept = text.slice(0, room / 4);
  while (kept && pen.measureText(`${kept}…`).width > room) kept = kept.slice(0, -1);
  return kept && `${kept}…`;
}

/** @param {Pen} pen @param {number[]} points As x, y, x, y and so on. */
export function polyline(pen, ...points) {
  pen.beginPath();
  for (let i = 0; i < points.length; i += 2) pen.lineTo(points[i], points[i + 1]);
}

/** @param {Pen} pen @param {string} colour @param {number} [width] @param {number[]} [dash] */
export function stroke(pen, colour, width = 1, dash = []) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.setLineDash(dash);
  pen.stroke();
  pen.setLineDash([]);
}

/** @param {Pen} pen @param {Box} box */
export function clip(pen, { left, top, width, height }) {
  pen.beginPath();
  pen.rect(left, top, width, height);
  pen.clip();
}

/** @type {Map<string, CanvasPattern>} */
const hatches = new Map();

/** Stripes always mean that nothing valid is known. @param {Pen} pen */
export function hatch(pen) {
  let pattern = hatches.get(colours.muted);
  if (!pattern) {
    const tile = sized(document.createElement("canvas"), 8, 8);
    tile.globalAlpha = 0.55;
    for (const x of [-8, 0, 8]) {
      polyline(tile, x - 1, 9, x + 9, -1);
      stroke(tile, colours.muted);
    }
    pattern = /** @type {CanvasPattern} */ (pen.createPattern(tile.canvas, "repeat"));
    hatches.set(colours.muted, pattern);
  }
  return pattern;
}

/**
 * A sensor, with its status in both shape and colour: a dot, a diamond or a cross.
 * @param {Pen} pen @param {number} status @param {number} x @param {number} y @param {number} size
 */
export function sensorMark(pen, status, x, y, size) {
  const reach = 1.6 * size;
  if (status > 1) {
    polyline(pen, x - size, y - size, x + size, y + size);
    pen.moveTo(x - size, y + size);
    pen.lineTo(x + size, y - size);
    stroke(pen, colours.danger, 2.5);
    return;
  }
  pen.beginPath();
  if (status) polyline(pen, x - reach, y, x, y - reach, x + reach, y, x, y + reach);
  else pen.arc(x, y, size, 0, 2 * Math.PI);
  pen.closePath();
  stroke(pen, colours.panel, 2);
  pen.fillStyle = status ? colours.warn : colours.ink;
  pen.fill();
}
