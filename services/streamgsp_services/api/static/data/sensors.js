// Each sensor's state and place, asked for once a second.

/** @import {Sensor} from "../core/types.js" */
/** @import {Feed} from "./feed.js" */
import { pause, request, streamPath } from "../core/api.js";

const POLL_MS = 1000;

export class Sensors {
  /** @type {Sensor[]} */
  rows = [];
  /** @type {(() => void)[]} */
  listeners = [];
  #feed;

  /** @param {Feed} feed */
  constructor(feed) {
    this.#feed = feed;
    this.#watch();
  }

  async refresh() {
    const { name, sensors } = this.#feed.stream;
    const rows = await request(streamPath(name, "sensors")).catch(() => null);
    if (rows?.length !== sensors.length) return;
    this.rows = rows;
    for (const listener of this.listeners) listener();
  }

  async #watch() {
    while (!this.#feed.signal.aborted) {
      if (this.#feed.live || (this.#feed.entry && !this.rows.length)) await this.refresh();
      await pause(POLL_MS);
    }
  }
}
