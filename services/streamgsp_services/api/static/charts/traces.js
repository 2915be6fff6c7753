// Scrolling traces. Each frame shifts the picture and draws only its new edge.

/** @import {Feed} from "../data/feed.js" */
/** @import {Pen} from "./chart.js" */
/** @import {Box} from "./draw.js" */
import { h, legend, select } from "../core/dom.js";
import { fixed } from "../core/format.js";
import { clamp } from "../core/tensor.js";
import { colours } from "../core/theme.js";
import { REPAIRED, UNAVAILABLE } from "../core/types.js";
import { LONGEST_S, Samples } from "../data/samples.js";
import { multiples, roundUp, xOf } from "./axes.js";
import { Chart, sized } from "./chart.js";
import { clip, hatch, label, polyline, sensorMark, stroke } from "./draw.js";

/** Samples come in bursts, and the right edge glides after them with this time constant. */
const GLIDE_MS = 50;
/** In lanes. One wild electrode must not cover the others. */
const REACH = 2;
const MOST_NAMED = 4;

export class Traces {
  /** @type {number[]} */
  shown = [];
  #strip = document.createElement("canvas");
  /** The slot at the right edge. */
  #head = 0;
  #drawnAt = 0;
  #drawn = { settings: "", end: 0 };
  #samples;
  #labels;

  /**
   * @param {Feed} feed
   * @param {{size: string, seconds: number, microvolts: number}} options
   *   `microvolts` is the height of a lane.
   */
  constructor(feed, { size, seconds, microvolts }) {
    const { sensors, rate, stamped_rate, measured_rate } = feed.stream;
    this.seconds = seconds;
    this.microvolts = microvolts;
    this.#labels = sensors;
    this.#samples = new Samples(sensors.length, rate || stamped_rate || measured_rate || 256);
    this.chart = new Chart("EEG traces", size, (...frame) => this.#draw(...frame));
    feed.on("signal", (message) => {
      this.#samples.add(message);
      this.chart.invalidate();
    });
    feed.on("events", ({ event }) => event === "case" && this.#samples.skip(2 * LONGEST_S));
  }

  /** Shows the first page, and gives a control for the others if there are any.
   * @param {number[]} order The sensors' numbers. @param {number} perPage */
  pager(order, perPage) {
    const pages = Map.groupBy(order, (_, place) => Math.floor(place / perPage));
    /** @param {string | number} page */
    const show = (page) => {
      this.shown = pages.get(Number(page)) ?? [];
      this.chart.invalidate();
    };
    /** @type {[number, string][]} */
    const options = [...pages].map(([page, sensors]) => {
      const names = sensors.map((sensor) => this.#labels[sensor]);
      return [page, perPage > MOST_NAMED ? `${names[0]} to ${names.at(-1)}` : names.join(" ")];
    });
    show(0);
    return pages.size > 1 && select("Electrodes shown", options, 0, show);
  }

  tools() {
    /** @param {string} title @param {"seconds" | "microvolts"} key @param {string} unit @param {number[]} values */
    const choice = (title, key, unit, values) =>
      select(
        title,
        values.map((value) => [value, `${value} ${unit}`]),
        this[key],
        (value) => {
          this[key] = Number(value);
          this.chart.invalidate();
        },
      );
    return h(
      "div",
      { class: "row" },
      choice("Amplitude per lane", "microvolts", "µV", [20, 50, 100, 200, 500, 1000]),
      choice("Seconds shown", "seconds", "s", [2, 5, 10, LONGEST_S]),
    );
  }

  static legend() {
    return legend(["repaired", "Repaired, not measured"], ["hatched", "No data"]);
  }

  /** @param {Pen} pen @param {number} width @param {number} height */
  #draw(pen, width, height) {
    const box = {
      left: 62,
      top: 2,
      width: Math.floor(width) - 90,
      height: Math.floor(height) - 26,
    };
    this.#glide();
    this.#drawFrame(pen, box);
    this.#scroll(box);
    const [x, y] = [box.left, box.top].map((place) => Math.round(place * devicePixelRatio));
    pen.resetTransform();
    pen.drawImage(this.#strip, x, y);
  }

  #glide() {
    const now = performance.now();
    const { count } = this.#samples;
    this.#head += (count - this.#head) * (1 - Math.exp((this.#drawnAt - now) / GLIDE_MS));
    this.#drawnAt = now;
    if (count - this.#head > 0.5) this.chart.invalidate();
    else this.#head = count;
  }

  /** @param {Pen} pen @param {Box} box */
  #drawFrame(pen, box) {
    const { count, capacity, sensors, status } = this.#samples;
    const lane = box.height / this.shown.length;
    const step = roundUp((this.seconds * 55) / box.width);
    for (const time of multiples([-this.seconds, 0], step)) {
      const x = Math.round(xOf(box, [-this.seconds, 0], time));
      pen.fillStyle = colours.grid;
      pen.fillRect(x, box.top, 1, box.height + 4);
      label(pen, `${fixed(time, step < 1 ? 1 : 0)} s`, x, box.top + box.height + 15);
    }
    this.shown.forEach((sensor, row) => {
      const y = box.top + (row + 0.5) * lane;
      const state = count ? status[((count - 1) % capacity) * sensors + sensor] : 0;
      const colour = [colours.muted, colours.warn, colours.danger][state];
      label(pen, this.#labels[sensor], box.left - 7, y, { align: "right", colour, room: 42 });
      if (state) sensorMark(pen, state, 6, y, 3.5);
    });
    const [x, bottom] = [box.left + box.width + 7.5, box.top + box.height];
    polyline(pen, x - 3, bottom - lane, x, bottom - lane, x, bottom, x - 3, bottom);
    stroke(pen, colours.ink, 1.5);
    pen.save();
    pen.rotate(Math.PI / 2);
    label(pen, `${this.microvolts} µV`, bottom - Math.max(lane / 2, 22), -x - 12);
    pen.restore();
  }

  /** Works in device pixels, since only a shift by whole ones stays sharp. @param {Box} box */
  #scroll(box) {
    const pen = sized(this.#strip, box.width * devicePixelRatio, box.height * devicePixelRatio);
    const { width, height } = this.#strip;
    const perSlot = width / (this.seconds * this.#samples.rate);
    const end = Math.floor((this.#head - 1) * perSlot);
    const settings = [
      width,
      height,
      this.seconds,
      this.microvolts,
      colours.trace,
      this.shown,
    ].join();
    const shift = settings === this.#drawn.settings ? end - this.#drawn.end : width;
    this.#drawn = { settings, end };
    if (!shift) return;

    pen.save();
    pen.globalCompositeOperation = "copy";
    pen.drawImage(this.#strip, -shift, 0);
    pen.globalCompositeOperation = "source-over";
    // The old edge is drawn again, since its strokes were cut off.
    const fresh = Math.min(width, shift + 3);
    pen.clearRect(width - fresh, 0, fresh, height);
    clip(pen, { left: width - fresh, top: 0, width: fresh, height });
    const { count, capacity } = this.#samples;
    const first = Math.max(0, count - capacity + 1, Math.floor((end - fresh - 3) / perSlot) - 1);
    const last = Math.min(count, Math.ceil((end + 3) / perSlot) + 1);
    /** @param {number} slot */
    const place = (slot) => slot * perSlot - end + width;
    const lane = height / this.shown.length;
    pen.lineJoin = "bevel";
    this.shown.forEach((sensor, row) => {
      for (const [from, to, status] of this.#stretches(sensor, first, last)) {
        if (status) {
          const left = Math.floor(place(from));
          const stripes = hatch(pen);
          stripes.setTransform(new DOMMatrix().translate(-end % 8, 0));
          pen.fillStyle = status === REPAIRED ? `${colours.warn}38` : stripes;
          pen.fillRect(left, row * lane, Math.ceil(place(to)) - left, lane);
        }
        if (status === UNAVAILABLE) continue;
        this.#path(pen, sensor, Math.max(first, from - 1), to, place, (row + 0.5) * lane, lane);
        stroke(pen, status ? colours.warn : colours.trace, devicePixelRatio);
      }
    });
    pen.restore();
  }

  /** Runs of slots with one status. @param {number} sensor @param {number} first @param {number} last */
  *#stretches(sensor, first, last) {
    const { status, capacity, sensors } = this.#samples;
    /** @param {number} slot */
    const at = (slot) => status[(slot % capacity) * sensors + sensor];
    for (let from = first, to = first + 1; to <= last; to++) {
      if (to < last && at(to) === at(from)) continue;
      yield [from, to, at(from)];
      from = to;
    }
  }

  /**
   * @param {Pen} pen @param {number} sensor @param {number} from @param {number} to
   * @param {(slot: number) => number} place @param {number} middle @param {number} lane
   */
  #path(pen, sensor, from, to, place, middle, lane) {
    const { low, high, capacity, sensors } = this.#samples;
    /** @param {number} value */
    const y = (value) => middle - lane * clamp(value / this.microvolts, -REACH, REACH);
    pen.beginPath();
    for (let slot = from; slot < to; slot++) {
      const at = (slot % capacity) * sensors + sensor;
      pen.lineTo(place(slot), y(low[at]));
      if (high[at] > low[at]) pen.lineTo(place(slot), y(high[at]));
    }
  }
}
