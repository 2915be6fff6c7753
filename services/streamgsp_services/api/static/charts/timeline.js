// The time axis that a view's trends share, with the case's notes on it.

/** @import {Feed} from "../data/feed.js" */
/** @import {Series} from "../data/series.js" */
/** @import {Range} from "./axes.js" */
/** @import {Pen} from "./chart.js" */
/** @import {Box} from "./draw.js" */
import { select } from "../core/dom.js";
import { known } from "../core/format.js";
import { colours } from "../core/theme.js";
import { bottomTick, multiples, xOf } from "./axes.js";
import { Chart } from "./chart.js";
import { label, polyline, stroke } from "./draw.js";

const STEPS_S = [5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 43_200];
const SHORTEST_S = 60;
const MARGIN = 66;
const WHOLE_CASE = 0;

/** @typedef {{axis?: boolean, noteLabels?: boolean}} Trim What stands below and above a plot. */

export class Timeline {
  /** @type {{time: number, text: string}[]} */
  #notes = [];
  /** @type {Set<Chart>} */
  #charts = new Set();
  #span = WHOLE_CASE;
  #drawn = "";
  #feed;
  #series;

  /** @param {Feed} feed @param {Series} series It says when the case began. */
  constructor(feed, series) {
    this.#feed = feed;
    this.#series = series;
    feed.keep("events", {
      add: ({ event, time, text }) => {
        if (event !== "note" || !known(time)) return;
        this.#notes.push({ time, text });
        this.#notes.sort((a, b) => a.time - b.time);
      },
      clear: () => this.#notes.splice(0),
    });
    feed.onTick(() => this.#refresh());
  }

  spanSelect() {
    /** @type {[number, string][]} */
    const spans = [
      [WHOLE_CASE, "Whole case"],
      [7200, "Last 2 h"],
      [1800, "Last 30 min"],
      [300, "Last 5 min"],
      [60, "Last minute"],
    ];
    return select("Time span", spans, this.#span, (value) => {
      this.#span = Number(value);
      this.#refresh();
    });
  }

  /** It ends with the newest row, unless rows have stopped while samples go on. @returns {Range} */
  get range() {
    const { start, end } = this.#series;
    const { now } = this.#feed.clock;
    const last = (this.#feed.isRecent(end) ? end : Math.floor(now) || end) || 0;
    return [last - (this.#span || Math.max(SHORTEST_S, last - start || 0)), last];
  }

  /**
   * @param {string} title @param {string} size @param {Trim} trim
   * @param {(pen: Pen, box: Box, times: Range) => void} draw
   */
  chart(title, size, { axis = true, noteLabels = false }, draw) {
    const chart = new Chart(title, `${size} history`, (pen, width, height) => {
      const top = noteLabels ? 24 : 8;
      const box = {
        left: MARGIN,
        top,
        width: Math.floor(width) - 2 * MARGIN,
        height: Math.floor(height) - top - (axis ? 24 : 8),
      };
      const times = this.range;
      draw(pen, box, times);
      if (axis && times[1]) this.#drawAxis(pen, box, times);
      this.#drawNotes(pen, box, times, noteLabels);
    });
    this.#charts.add(chart);
    return chart;
  }

  #refresh() {
    const state = `${this.range} ${this.#feed.revision}`;
    if (state !== this.#drawn) for (const chart of this.#charts) chart.invalidate();
    this.#drawn = state;
  }

  /** @param {Pen} pen @param {Box} box @param {Range} times */
  #drawAxis(pen, box, times) {
    const { clock } = this.#feed;
    const least = ((times[1] - times[0]) * 90) / box.width;
    const step = STEPS_S.find((seconds) => seconds >= least) ?? least;
    for (const local of multiples([times[0] + clock.shift, times[1] + clock.shift], step)) {
      const time = local - clock.shift;
      bottomTick(pen, box, xOf(box, times, time), clock.label(time, step < 60));
    }
  }

  /** @param {Pen} pen @param {Box} box @param {Range} times @param {boolean} labelled */
  #drawNotes(pen, box, times, labelled) {
    const notes = this.#notes.filter(({ time }) => time >= times[0] && time <= times[1]);
    const places = notes.map(({ time }) => Math.round(xOf(box, times, time)) + 0.5);
    notes.forEach(({ text }, i) => {
      const x = places[i];
      polyline(pen, x, labelled ? 4 : box.top, x, box.top + box.height);
      if (labelled) stroke(pen, colours.panel, 3);
      stroke(pen, labelled ? colours.ink : colours.muted, 1, [3, 3]);
      const room = (places[i + 1] ?? box.left + box.width + MARGIN) - x - 8;
      if (labelled && room > 16) {
        label(pen, text, x + 5, 11, { align: "left", colour: colours.ink, room });
      }
    });
  }
}
