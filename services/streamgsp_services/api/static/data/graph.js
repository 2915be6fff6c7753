// What is drawn of a graph.

/** @import {Message} from "../core/types.js" */
import { extent, numbers } from "../core/tensor.js";

/** @typedef {{from: number, to: number, strength: number}} Edge The strongest has strength 1. */

const EDGES_PER_SENSOR = 4;

/** Each sensor's few strongest, since all of a learned graph's edges would be a blur.
 * @param {Message} graph @returns {Edge[]} */
export function strongestEdges(graph) {
  const weights = numbers(graph.weights);
  const n = graph.sensors.length;
  const heaviest = extent(weights)[1];
  const least = Array.from({ length: n }, (_, sensor) => {
    const own = weights.slice(sensor * n, (sensor + 1) * n).sort();
    return own[Math.max(0, n - EDGES_PER_SENSOR)];
  });
  const edges = [];
  for (let from = 0; from < n; from++) {
    for (let to = from + 1; to < n; to++) {
      const weight = weights[from * n + to];
      const drawn = weight > 0 && weight >= Math.min(least[from], least[to]);
      if (drawn) edges.push({ from, to, strength: weight / heaviest });
    }
  }
  return edges;
}

/** @type {Record<string, string>} */
const ORIGINS = {
  geometry: "from geometry",
  edges: "as configured",
  file: "from a file",
  learned: "learned",
};

/** @param {Message} graph */
export const describeEdges = (graph) => `Strongest edges, ${ORIGINS[graph.origin] ?? graph.origin}`;
