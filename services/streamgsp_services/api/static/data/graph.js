// What is drawn of a graph.

/** @import {Message} from "../core/types.js" */
import { numbers } from "../core/tensor.js";

/** @typedef {{from: number, to: number, strength: number}} Edge The strongest has strength 1. */

const EDGES_PER_SENSOR = 3;

/** All of a learned graph's edges would be a blur.
 * @param {Message} graph @returns {Edge[]} */
export function strongestEdges(graph) {
  const weights = numbers(graph.weights);
  const n = graph.sensors.length;
  /** @type {Edge[]} */
  const edges = [];
  for (let from = 0; from < n; from++) {
    for (let to = from + 1; to < n; to++) {
      const strength = weights[from * n + to];
      if (strength > 0) edges.push({ from, to, strength });
    }
  }
  edges.sort((a, b) => b.strength - a.strength);
  return edges
    .slice(0, EDGES_PER_SENSOR * n)
    .map((edge) => ({ ...edge, strength: edge.strength / edges[0].strength }));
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
