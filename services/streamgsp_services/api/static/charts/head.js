// Electrodes seen from above, nose up: with the graph's edges, or with a value at each.

/** @import {Sensor} from "../core/types.js" */
/** @import {Edge} from "../data/graph.js" */
/** @import {Pen} from "./chart.js" */
/** @import {Scale} from "./colour-scale.js" */
import { extent } from "../core/tensor.js";
import { colours } from "../core/theme.js";
import { colourBar, paint, pixel } from "./colour-scale.js";
import { label, polyline, sensorMark, stroke } from "./draw.js";

export const STATUSES = ["measured", "repaired", "unavailable"];

const MOST_LABELLED = 40;
const FIELD_PIXELS = 64;

export class Head {
  /** @param {Sensor[]} sensors @param {number} width @param {number} height */
  constructor(sensors, width, height) {
    this.sensors = sensors;
    const flat = sensors.map(({ position }) => position && flattened(position));
    const unplaced = sensors.filter(({ position }) => !position);
    this.anatomical = unplaced.length < sensors.length;
    const outermost = Math.max(1.08, ...flat.map((point) => (point ? Math.hypot(...point) : 0)));
    const ring = this.anatomical ? outermost + 0.25 : outermost;
    const room = Math.min(width, height) / 2 - 18;
    const unit = room / (unplaced.length ? ring : outermost);
    this.x = width / 2;
    this.y = height / 2 + 4;
    this.radius = unit * outermost + 10;
    this.points = flat.map((point, i) => {
      const angle = (2 * Math.PI * unplaced.indexOf(sensors[i])) / unplaced.length;
      const [x, y] = point ?? [ring * Math.sin(angle), ring * Math.cos(angle)];
      return { x: this.x + unit * x, y: this.y - unit * y };
    });
  }

  /** @param {number} x @param {number} y @returns {number} The sensor there, or −1. */
  sensorAt(x, y) {
    const distances = this.points.map((point) => Math.hypot(point.x - x, point.y - y));
    const least = Math.min(...distances);
    return least < 24 ? distances.indexOf(least) : -1;
  }

  /** @param {Pen} pen @param {Edge[]} edges */
  drawGraph(pen, edges) {
    this.outline(pen);
    for (const { from, to, strength } of edges) {
      const [a, b] = [this.points[from], this.points[to]];
      pen.globalAlpha = 0.2 + 0.6 * strength;
      polyline(pen, a.x, a.y, b.x, b.y);
      stroke(pen, colours.accent, 0.5 + 3 * strength);
    }
    pen.globalAlpha = 1;
    pen.font = pen.font.replace("13px", "11px");
    const few = this.sensors.length <= MOST_LABELLED;
    this.sensors.forEach(({ sensor, status, quality }, i) => {
      const { x, y } = this.points[i];
      const state = STATUSES.indexOf(status);
      if (!state && quality !== null) {
        pen.beginPath();
        pen.arc(x, y, few ? 6.5 : 4.5, -Math.PI / 2, (2 * quality - 0.5) * Math.PI);
        stroke(pen, colours.ink, 1.5);
      }
      sensorMark(pen, state, x, y, state ? 5 : few ? 3 : 2);
      const colour = state ? colours.warn : colours.ink;
      if (!few && !state) return;
      const crowded = this.points.some((p) => Math.abs(p.x - x) < 16 && p.y > y && p.y < y + 28);
      label(pen, sensor, x, y + (crowded ? -13 : 15), { colour, room: 48, halo: true });
    });
  }

  /** @param {Pen} pen @param {number[]} values One for each sensor. @param {Uint32Array} ramp */
  drawValues(pen, values, ramp) {
    const reach = Math.ceil(10 * extent(values.map(Math.abs))[1] - 1e-9) / 10;
    /** @type {Scale} */
    const scale = { ramp, range: [-reach, reach], unit: "" };
    if (this.anatomical) this.#field(pen, values, scale);
    this.outline(pen);
    const size = this.sensors.length <= MOST_LABELLED ? 7 : 3;
    this.points.forEach(({ x, y }, i) => {
      if (!this.sensors[i].position) {
        const box = { left: x - size, top: y - size, width: 2 * size, height: 2 * size };
        paint(pen, box, Uint32Array.of(pixel(scale, values[i])), 1);
      }
      // The sign is drawn too, for eyes that cannot tell the two hues apart.
      const arm = size / 2;
      pen.fillStyle = "#15191f";
      pen.fillRect(x - arm, y - 0.6, 2 * arm, 1.2);
      if (values[i] > 0) pen.fillRect(x - 0.6, y - arm, 1.2, 2 * arm);
    });
    const height = 1.3 * this.radius;
    colourBar(pen, { left: 2 * this.x, top: this.y - height / 2, width: 0, height }, scale);
  }

  /** Inverse-distance weights, which never overshoot a sensor's value.
   * @param {Pen} pen @param {number[]} values @param {Scale} scale */
  #field(pen, values, scale) {
    const { x, y, radius } = this;
    const box = { left: x - radius, top: y - radius, width: 2 * radius, height: 2 * radius };
    const softness = radius ** 2 / this.points.length;
    const pixels = new Uint32Array(FIELD_PIXELS ** 2).map((_, at) => {
      const across = box.left + (((at % FIELD_PIXELS) + 0.5) * box.width) / FIELD_PIXELS;
      const down = box.top + ((Math.floor(at / FIELD_PIXELS) + 0.5) * box.height) / FIELD_PIXELS;
      let [sum, weights] = [0, 0];
      this.points.forEach((point, i) => {
        if (!this.sensors[i].position) return;
        const weight = ((point.x - across) ** 2 + (point.y - down) ** 2 + softness) ** -3;
        sum += weight * values[i];
        weights += weight;
      });
      return pixel(scale, sum / weights);
    });
    pen.save();
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.clip();
    paint(pen, box, pixels, FIELD_PIXELS, true);
    pen.restore();
  }

  /** @param {Pen} pen */
  outline(pen) {
    if (!this.anatomical) return;
    const { x, y, radius } = this;
    polyline(pen, x - 11, y - radius, x, y - radius - 12, x + 11, y - radius);
    pen.moveTo(x + radius, y);
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    stroke(pen, colours.muted, 1.25);
    label(pen, "L", x - 0.8 * radius, y - 0.8 * radius);
    label(pen, "R", x + 0.8 * radius, y - 0.8 * radius);
  }
}

/** Keeps distances from the vertex, with the equator at 1. @param {number[]} position */
function flattened([x, y, z]) {
  const across = Math.hypot(x, y);
  const stretch = across && Math.atan2(across, z) / (Math.PI / 2) / across;
  return [x * stretch, y * stretch];
}
