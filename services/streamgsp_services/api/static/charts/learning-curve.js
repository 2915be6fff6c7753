// The feature's mean in each block of a protocol, beside that block's threshold.

/** @import {Message} from "../core/types.js" */
/** @import {Range} from "./axes.js" */
import { known } from "../core/format.js";
import { extent } from "../core/tensor.js";
import { colours } from "../core/theme.js";
import { bottomTick, leftAxis, multiples, roundRange, roundUp, xOf, yOf } from "./axes.js";
import { Chart } from "./chart.js";
import { label, polyline, stroke } from "./draw.js";

/** @param {() => Message | null} latest Gives the newest `protocol` message. */
export function learningCurve(latest) {
  return new Chart("Learning curve", "medium history", (pen, width, height) => {
    const protocol = latest();
    /** @type {Message[]} */
    const all = protocol?.results ?? [];
    // A repeated baseline begins another run.
    const first = all.findLastIndex(({ block }, i) => !i || block <= all[i - 1].block);
    const results = all.slice(first).filter(({ mean, phase }) => known(mean) && phase !== "rest");
    if (!protocol || !results.length) {
      const text = protocol?.blind ? "Hidden in a blinded run" : "It begins after the first block";
      label(pen, text, width / 2, height / 2);
      return;
    }
    const box = { left: 66, top: 8, width: width - 90, height: height - 32 };
    const range = roundRange(extent(results.flatMap((r) => [r.mean, r.threshold ?? NaN])));
    /** @type {Range} */
    const blocks = [0.5, protocol.blocks.length + 0.5];
    const x = (/** @type {number} */ block) => xOf(box, blocks, block + 1);
    const y = (/** @type {number} */ value) => yOf(box, range, value);
    leftAxis(pen, box, range, "Mean of the feature");
    for (const block of multiples(blocks, Math.max(1, roundUp((40 * blocks[1]) / box.width)))) {
      bottomTick(pen, box, x(block - 1), String(block));
    }
    const training = results.filter(({ phase }) => phase === "training");
    for (const { block, threshold } of training) {
      polyline(pen, x(block - 0.5), y(threshold), x(block + 0.5), y(threshold));
      stroke(pen, colours.second, 2, [7, 4]);
    }
    polyline(pen, ...training.flatMap(({ block, mean }) => [x(block), y(mean)]));
    stroke(pen, colours.accent, 2);
    for (const { block, mean, phase } of results) {
      pen.beginPath();
      pen.arc(x(block), y(mean), 4.5, 0, 2 * Math.PI);
      pen.fillStyle = phase === "training" ? colours.accent : colours.ink;
      pen.fill();
    }
  });
}
