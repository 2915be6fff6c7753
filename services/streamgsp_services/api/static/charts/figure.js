// Markers in three dimensions. The camera follows them, and turns by pointer or arrow keys.

/** @import {Edge} from "../data/graph.js" */
/** @import {Feed} from "../data/feed.js" */
/** @import {Pen} from "./chart.js" */
import { brief } from "../core/format.js";
import { clamp, extent, lastSample } from "../core/tensor.js";
import { colours } from "../core/theme.js";
import { REPAIRED, UNAVAILABLE } from "../core/types.js";
import { multiples, roundUp } from "./axes.js";
import { Chart } from "./chart.js";
import { label, polyline, sensorMark, stroke } from "./draw.js";

/** @type {Record<string, [number, number]>} */
const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const FOLLOW = 0.15;

export class Figure {
  /** @type {Edge[]} */
  edges = [];
  labelled = false;
  /** @type {number[][]} */
  #points = [];
  /** @type {ArrayLike<number>} */
  #status = [];
  #up = "z";
  #yaw = 0.6;
  #pitch = 0.25;
  #centre = [0, 0, 0];
  /** Of the sphere that holds the markers, in millimetres. 0 until there are some. */
  #radius = 0;
  #labels;

  /** @param {Feed} feed */
  constructor(feed) {
    this.#labels = feed.stream.sensors;
    const title = "Markers in 3D. Drag or use the arrow keys to turn them.";
    this.chart = new Chart(title, "tall turnable", (...frame) => this.#draw(...frame));
    this.chart.tabIndex = 0;
    this.chart.addEventListener("pointerdown", ({ pointerId }) => {
      this.chart.setPointerCapture(pointerId);
    });
    this.chart.addEventListener("pointermove", ({ pointerId, movementX, movementY }) => {
      if (this.chart.hasPointerCapture(pointerId)) this.#turn(movementX / 120, movementY / 120);
    });
    this.chart.addEventListener("keydown", (event) => {
      if (!(event.key in KEYS)) return;
      event.preventDefault();
      this.#turn(0.15 * KEYS[event.key][0], 0.15 * KEYS[event.key][1]);
    });
    feed.on("signal", ({ signal, status }) => {
      const { data } = lastSample(signal);
      this.#status = lastSample(status).data;
      this.#points = this.#labels.map((_, i) => {
        const [x, y, z] = data.subarray(3 * i, 3 * i + 3);
        return this.#up === "z" ? [x, y, z] : [x, -z, y];
      });
      this.#follow();
      this.chart.invalidate();
    });
  }

  /** @param {string} axis "y" or "z" */
  setUp(axis) {
    this.#up = axis;
    this.#radius = 0;
  }

  /** @param {number} yaw @param {number} pitch */
  #turn(yaw, pitch) {
    this.#yaw += yaw;
    this.#pitch = clamp(this.#pitch + pitch, -0.2, Math.PI / 2);
    this.chart.invalidate();
  }

  #follow() {
    const extents = [0, 1, 2].map((axis) => extent(this.#points.map((point) => point[axis])));
    const middle = extents.map(([low, high]) => (low + high) / 2);
    if (middle.some(Number.isNaN)) return;
    const radius = Math.max(50, Math.hypot(...extents.map(([low, high]) => high - low)) / 2);
    const share = this.#radius ? FOLLOW : 1;
    this.#centre = this.#centre.map((old, axis) => old + share * (middle[axis] - old));
    // It shrinks slowly, or the figure would pulse with each stride.
    this.#radius += (radius > this.#radius ? share : 0.002) * (radius - this.#radius);
  }

  /** @param {Pen} pen @param {number} width @param {number} height */
  #draw(pen, width, height) {
    if (!this.#radius) return;
    const zoom = (0.46 * Math.min(width, height)) / this.#radius;
    const [cos, sin] = [Math.cos(this.#yaw), Math.sin(this.#yaw)];
    /** @param {number[]} point */
    const project = (point) => {
      const [x, y, z] = point.map((value, axis) => value - this.#centre[axis]);
      const up = z * Math.cos(this.#pitch) + (x * sin + y * cos) * Math.sin(this.#pitch);
      return [width / 2 + zoom * (x * cos - y * sin), 0.48 * height - zoom * up];
    };
    const step = this.#floor(pen, project);
    label(pen, `Floor grid ${brief(step)} mm`, 0, height - 10, { align: "left" });

    const places = this.#points.map(project);
    for (const { from, to, strength } of this.edges) {
      pen.globalAlpha = 0.3 + 0.6 * strength;
      polyline(pen, ...places[from], ...places[to]);
      stroke(pen, colours.accent, 1 + 2.5 * strength);
    }
    pen.globalAlpha = 1;
    places.forEach(([x, y], i) => {
      const status = this.#status[i];
      if (status === UNAVAILABLE) return;
      sensorMark(pen, status, x, y, status ? 6 : 4);
      if (status !== REPAIRED && !this.labelled) return;
      const colour = status ? colours.warn : colours.muted;
      label(pen, this.#labels[i], x + 13, y, { align: "left", colour, halo: true, room: 160 });
    });
  }

  /** A disc of the plane at height 0. @param {Pen} pen @param {(point: number[]) => number[]} project */
  #floor(pen, project) {
    const reach = 1.2 * this.#radius;
    const step = roundUp(reach / 8);
    const [x, y] = this.#centre;
    for (const offset of multiples([x - reach, x + reach], step)) {
      const half = Math.sqrt(reach ** 2 - (offset - x) ** 2);
      polyline(pen, ...project([offset, y - half, 0]), ...project([offset, y + half, 0]));
      stroke(pen, colours.grid);
    }
    for (const offset of multiples([y - reach, y + reach], step)) {
      const half = Math.sqrt(reach ** 2 - (offset - y) ** 2);
      polyline(pen, ...project([x - half, offset, 0]), ...project([x + half, offset, 0]));
      stroke(pen, colours.grid);
    }
    return step;
  }
}
