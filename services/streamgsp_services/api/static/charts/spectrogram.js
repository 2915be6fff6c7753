// A series of spectra as colour: time across, and frequency or mode upwards.

/** @import {Series} from "../data/series.js" */
/** @import {Range} from "./axes.js" */
/** @import {Pen} from "./chart.js" */
/** @import {Scale} from "./colour-scale.js" */
/** @import {Box} from "./draw.js" */
import { xOf } from "./axes.js";
import { colourBar, paint, pixel } from "./colour-scale.js";
import { hatch } from "./draw.js";

/**
 * A column of pixels is the mean of its rows. It stays hatched if most of it is missing.
 * @param {Pen} pen @param {Box} box @param {Range} times @param {Series} series @param {Scale} scale
 */
export function drawSpectrogram(pen, box, times, series, scale) {
  colourBar(pen, box, scale);
  if (!series.length) return;
  const begins = Math.max(box.left, Math.ceil(xOf(box, times, series.start)));
  pen.fillStyle = hatch(pen);
  pen.fillRect(begins, box.top, box.left + box.width - begins, box.height);
  const bins = series.width;
  if (!bins) return;

  const seconds = (times[1] - times[0]) / box.width;
  const pixels = new Uint32Array(box.width * bins);
  const sums = new Float64Array(bins);
  for (let x = 0; x < box.width; x++) {
    const from = times[0] + x * seconds;
    let covered = 0;
    sums.fill(0);
    for (let row = series.find(from); row < series.length; row++) {
      const since = Math.max(from, series.since(row));
      const overlap = Math.min(from + seconds, series.times[row]) - since;
      if (since >= from + seconds) break;
      if (Number.isNaN(series.values[row * bins + bins - 1])) continue;
      covered += overlap;
      for (let bin = 0; bin < bins; bin++) sums[bin] += overlap * series.values[row * bins + bin];
    }
    if (covered < seconds / 2) continue;
    for (let bin = 0; bin < bins; bin++) {
      pixels[(bins - 1 - bin) * box.width + x] = pixel(scale, sums[bin] / covered);
    }
  }
  paint(pen, box, pixels, box.width);
}
