// Live messages hold tensors and NaN, and the history nested lists and null. This reads both.

/** @import {Tensor} from "./types.js" */

/** @param {any} value @returns {Tensor | null} Null unless it is an array of numbers. */
export function asTensor(value) {
  if (ArrayBuffer.isView(value?.data)) return value;
  if (!Array.isArray(value) || !value.length) return null;
  const shape = [];
  for (let level = value; Array.isArray(level); level = level[0]) shape.push(level.length);
  const flat = shape.length > 1 ? value.flat(shape.length) : value;
  const numeric = flat.every((item) => item === null || typeof item === "number");
  if (!numeric || flat.length !== shape.reduce((a, b) => a * b)) return null;
  const data = new Float64Array(flat.length);
  for (let i = 0; i < flat.length; i++) data[i] = flat[i] ?? NaN;
  return { shape, data };
}

/** @param {unknown} value An array of any shape. Empty if it is unknown. */
export const numbers = (value) => asTensor(value)?.data ?? new Float64Array();

/** @param {Tensor} tensor Time first. @returns {Tensor} */
export function lastSample({ shape, data }) {
  return { shape: shape.slice(1), data: data.subarray(data.length - data.length / shape[0]) };
}

/** @param {Iterable<number>} values @returns {[number, number]} Of the finite ones. */
export function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (!Number.isFinite(value)) continue;
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  return [low, high];
}

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** @param {number} power Zero stays finite, at the bottom of any scale. */
export const decibels = (power) => 10 * Math.log10(Math.max(power, 1e-12));
