// One stream, as a view sees it. It subscribes to just the topics that the view asks for.

/** @import {Message, Stream} from "../core/types.js" */
/** @import {Store} from "./history.js" */
import { send } from "../core/actions.js";
import { streamPath } from "../core/api.js";
import { subscribe } from "../core/socket.js";
import { Clock } from "./clock.js";
import { History } from "./history.js";
import { STALE_MS, service } from "./service.js";

/** For topics that come once a second. */
const FRESH_MS = 1900;
const LATE_S = 3;
/** The lightest topic that comes with every sample. */
const PULSE = "smoothness";

export class Feed {
  clock = new Clock();
  connected = false;
  /** @type {Map<string, ((message: Message) => void)[]>} */
  #listeners = new Map();
  /** @type {Map<string, History>} */
  #histories = new Map();
  /** @type {Map<string, {message: Message, at: number}>} */
  #latest = new Map();
  /** @type {(() => void)[]} */
  #tickers = [];
  #pulseAt = NaN;
  #caseIndex = 0;

  /** @param {Stream} stream @param {AbortSignal} signal Fires when the view closes. */
  constructor(stream, signal) {
    this.stream = stream;
    this.signal = signal;
    this.on("events");
  }

  /** The stream's entry as of now. */
  get entry() {
    return service.answering ? service.entry(this.stream.name) : undefined;
  }

  /** Seconds since the last sample came, or NaN if none has. */
  get silence() {
    return (performance.now() - this.#pulseAt) / 1000;
  }

  /** Whether what arrives is the present. */
  get live() {
    return this.connected && this.silence < STALE_MS / 1000 && this.entry?.state !== "behind";
  }

  get loading() {
    return [...this.#histories.values()].some((history) => history.loading);
  }

  get revision() {
    return [...this.#histories.values()].reduce((sum, history) => sum + history.revision, 0);
  }

  /** Subscribes, while the view is being built.
   * @param {string} topic @param {(message: Message) => void} [listener] */
  on(topic, listener) {
    const others = this.#listeners.get(topic) ?? [];
    this.#listeners.set(topic, listener ? [...others, listener] : others);
  }

  /** Fills a store with the topic's messages of the whole case, and empties it for the next.
   * @param {string} topic @param {Store} store */
  keep(topic, store) {
    const history = this.#histories.get(topic) ?? new History(this.stream.name, topic);
    history.stores.push(store);
    this.#histories.set(topic, history);
    this.on(topic);
  }

  /** The topic's newest message, or null once it could mislead. @param {string} topic */
  fresh(topic) {
    const latest = this.#latest.get(topic);
    if (!this.live || !latest) return null;
    const rarer = Math.max(0, (latest.message.step ?? 1) - 1);
    if (performance.now() - latest.at > FRESH_MS + 1000 * rarer) return null;
    return this.isRecent(latest.message.time + rarer) ? latest.message : null;
  }

  /** Whether a result is near the newest sample: slow work can arrive steadily, but late.
   * @param {number} time */
  isRecent(time) {
    const { measured_rate, rate } = this.entry ?? this.stream;
    const replaySpeed = rate ? Math.max(1, (measured_rate ?? 0) / rate) : 1;
    return this.clock.now - time < LATE_S * replaySpeed;
  }

  /** Five times a second, with or without messages. @param {() => void} ticker */
  onTick(ticker) {
    this.#tickers.push(ticker);
  }

  tick() {
    for (const ticker of this.#tickers) ticker();
  }

  /** @param {object} command @param {string} success */
  command(command, success) {
    return send(streamPath(this.stream.name, "commands"), command, success);
  }

  start() {
    if (!this.#listeners.has("signal")) this.on(PULSE);
    const listener = {
      open: () => {
        this.connected = true;
        this.#caseIndex = 0;
        this.#latest.clear();
        this.clock.doubt();
        for (const history of this.#histories.values()) history.reload();
      },
      message: (/** @type {Message} */ message) => this.#receive(message),
      expectsMessages: () => this.entry?.state === "running",
      close: () => {
        this.connected = false;
      },
    };
    subscribe(this.stream.name, [...this.#listeners.keys()], listener, this.signal);
    this.signal.addEventListener("abort", () => this.#forget());
  }

  /** @param {Message} message */
  #receive(message) {
    const { topic } = message;
    const history = this.#histories.get(topic);
    const before = this.#latest.get(topic)?.message;
    if (topic === "signal" || topic === PULSE) {
      this.#pulseAt = performance.now();
      this.clock.hear(message.time);
    } else if (topic === "events" && message.event === "case") {
      this.#forget();
      this.#caseIndex = message.index;
    } else if (history && topic !== "events" && message.index < this.#caseIndex) {
      return; // of the last person: events overtake the other topics
    } else if (before && message.seq > before.seq + 1) {
      history?.reload();
    }
    this.#latest.set(topic, { message, at: performance.now() });
    history?.add(message);
    for (const listener of this.#listeners.get(topic) ?? []) listener(message);
  }

  #forget() {
    this.#latest.clear();
    for (const history of this.#histories.values()) history.clear();
  }
}
