// Colour scales that stay ordered for colour-blind eyes, and their legends.

/** @import {Range} from "./axes.js" */
/** @import {Pen} from "./chart.js" */
/** @import {Box} from "./draw.js" */
import { brief } from "../core/format.js";
import { clamp } from "../core/tensor.js";
import { multiples, roundUp, yOf } from "./axes.js";
import { sized } from "./chart.js";
import { label } from "./draw.js";

/** 256 pixels that blend the stops. @param {string} stops */
function ramp(stops) {
  const pen = sized(document.createElement("canvas"), 256, 1);
  const gradient = pen.createLinearGradient(0, 0, 256, 0);
  stops.split(" ").forEach((stop, i, all) => {
    gradient.addColorStop(i / (all.length - 1), stop);
  });
  pen.fillStyle = gradient;
  pen.fillRect(0, 0, 256, 1);
  return new Uint32Array(pen.getImageData(0, 0, 256, 1).data.buffer);
}

/** Lightness rises all the way, as in viridis. */
export const RISING = ramp("#1d0f3c #453781 #33638d #238a8d #35b779 #a0da39 #fdf06a");
export const SIGNED = ramp("#2166ac #7fb4d8 #f2f2f0 #f0a860 #b35806");

/** @typedef {{ramp: Uint32Array, range: Range, unit: string}} Scale */

/** Transparent for what is unknown. @param {Scale} scale @param {number} value */
export function pixel({ ramp, range }, value) {
  const share = (value - range[0]) / (range[1] - range[0]);
  return Number.isNaN(share) ? 0 : ramp[clamp(Math.floor(256 * share), 0, 255)];
}

const scratch = document.createElement("canvas");

/**
 * Stretches a grid of pixels, top row first, over a box.
 * @param {Pen} pen @param {Box} box @param {Uint32Array<ArrayBuffer>} pixels
 * @param {number} columns @param {boolean} [smooth]
 */
export function paint(pen, box, pixels, columns, smooth = false) {
  const image = new ImageData(new Uint8ClampedArray(pixels.buffer), columns);
  sized(scratch, columns, image.height).putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = smooth;
  pen.drawImage(scratch, box.left, box.top, box.width, box.height);
}

/** Takes 64 pixels to the right of the box. @param {Pen} pen @param {Box} box @param {Scale} scale */
export function colourBar(pen, box, { ramp, range, unit }) {
  const bar = { ...box, left: box.left + box.width + 8, width: 9 };
  paint(pen, bar, ramp.toReversed(), 1, true);
  for (const value of multiples(range, roundUp(((range[1] - range[0]) * 30) / box.height))) {
    label(pen, brief(value), bar.left + 13, yOf(box, range, value), { align: "left" });
  }
  pen.save();
  pen.rotate(Math.PI / 2);
  label(pen, unit, box.top + box.height / 2, -bar.left - 50, { room: box.height + 16 });
  pen.restore();
}
