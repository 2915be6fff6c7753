// The service's streams and recording, asked for twice a second.

/** @import {Entry, Session} from "../core/types.js" */
import { ApiError, pause, request } from "../core/api.js";

const POLL_MS = 500;
/** With the page's tick on top, this stays under 2 s. */
export const STALE_MS = 1600;

class Service {
  /** @type {Entry[]} */
  streams = [];
  /** @type {Session | null} */
  session = null;
  /** The token is missing or wrong. */
  locked = false;
  #answeredAt = -Infinity;

  get answering() {
    return performance.now() - this.#answeredAt < STALE_MS;
  }

  /** Streams that are only listed may share the name of the one that was taken.
   * @param {string} name */
  entry(name) {
    return this.streams.find((entry) => entry.name === name && entry.state !== "listed");
  }

  /** @returns {Promise<number>} The HTTP status, or 0 if there was no answer. */
  async refresh() {
    try {
      this.streams = await request("/api/streams");
      this.session = await request("/api/recording");
      this.#answeredAt = performance.now();
      this.locked = false;
      return 200;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.status === 401) this.locked = true;
      return error.status;
    }
  }

  async watch() {
    for (;;) {
      await pause(POLL_MS);
      if (!this.locked) await this.refresh();
    }
  }
}

export const service = new Service();
