// Gives one topic's messages of this case in order: first the service's, then the live ones.

/** @import {Message} from "../core/types.js" */
import { ApiError, pause, request, streamPath } from "../core/api.js";

/** @typedef {{add(message: Message): void, clear(): void}} Store */

const RETRY_MS = 1000;
const MOST_WAITING = 600;

/** What a message has in common with its copy in the history. @param {Message} m */
const identity = (m) => [m.index, m.time, m.event, m.sensor, m.alarm, m.state, m.text].join();

export class History {
  /** @type {Store[]} */
  stores = [];
  /** Rises with every change, so that charts know when to draw. */
  revision = 0;
  /** @type {Message[] | null} Live messages that wait for the earlier ones. */
  #waiting = null;
  /** @type {string[]} The end of what was loaded, which may yet arrive live. */
  #loaded = [];
  #path;

  /** @param {string} stream @param {string} topic */
  constructor(stream, topic) {
    this.#path = streamPath(stream, `history?topic=${encodeURIComponent(topic)}`);
  }

  get loading() {
    return this.#waiting !== null;
  }

  /** @param {Message} message */
  add(message) {
    if (!this.#waiting) {
      if (!this.#loaded.includes(identity(message))) this.#store(message);
    } else if (this.#waiting.push(message) > MOST_WAITING) this.#waiting.shift();
  }

  /** Also ends any loading. */
  clear() {
    this.#waiting = null;
    this.#loaded = [];
    for (const store of this.stores) store.clear();
    this.revision++;
  }

  /** From the start, since the case or the whole service may have changed in the meantime. */
  async reload() {
    /** @type {Message[]} */
    const waiting = [];
    this.#waiting = waiting;
    for (let after = 0, more = true, first = true; more;) {
      const page = await this.#page(after);
      if (this.#waiting !== waiting) return;
      if (!page) continue;
      if (first) this.clear();
      this.#waiting = waiting;
      for (const message of page.messages) this.#store(message);
      this.#loaded = [...this.#loaded, ...page.messages.map(identity)].slice(-MOST_WAITING);
      [after, more, first] = [page.next, page.more, false];
    }
    this.#waiting = null;
    for (const message of waiting) this.add(message);
  }

  /**
   * @param {number} after
   * @returns {Promise<{messages: Message[], next: number, more: boolean} | null>} Null: try again.
   */
  async #page(after) {
    try {
      return await request(`${this.#path}&after=${after}`, { timeoutMs: 20_000 });
    } catch (error) {
      const keepsNone = error instanceof ApiError && error.status === 422;
      if (keepsNone) return { messages: [], next: 0, more: false };
      await pause(RETRY_MS);
      return null;
    }
  }

  /** @param {Message} message */
  #store(message) {
    for (const store of this.stores) store.add(message);
    this.revision++;
  }
}
