// A WebSocket that comes back by itself.

/** @import {Message} from "./types.js" */
import { token } from "./api.js";
import { unpack } from "./msgpack.js";

const RETRY_MS = 500;
/** After a pulled cable, a socket can stay open for minutes with no peer. */
const SILENT_MS = 4000;

/**
 * @typedef {object} Listener
 * @property {() => void} open
 * @property {(message: Message) => void} message
 * @property {() => void} close
 * @property {() => boolean} expectsMessages Whether silence means that the socket is broken.
 */

/**
 * @param {string} stream
 * @param {string[]} topics
 * @param {Listener} listener
 * @param {AbortSignal} signal Ends it.
 */
export function subscribe(stream, topics, listener, signal) {
  const query = new URLSearchParams({ topics: topics.join(), format: "msgpack" });
  const url = `${location.origin.replace("http", "ws")}/ws/${encodeURIComponent(stream)}?${query}`;
  /** @type {WebSocket | null} */
  let socket = null;
  let heardAt = 0;

  function connect() {
    socket = new WebSocket(url, token() ? ["streamgsp", `bearer.${token()}`] : []);
    socket.binaryType = "arraybuffer";
    heardAt = performance.now();
    socket.onopen = () => listener.open();
    socket.onmessage = ({ data }) => {
      heardAt = performance.now();
      listener.message(unpack(data));
    };
    socket.onclose = drop;
  }

  function drop() {
    const old = socket;
    if (!old) return;
    socket = old.onmessage = old.onclose = null;
    // Closing one that still connects would log a warning.
    if (old.readyState === WebSocket.CONNECTING) old.onopen = () => old.close();
    else old.close();
    listener.close();
  }

  const timer = setInterval(() => {
    if (!listener.expectsMessages()) heardAt = performance.now();
    if (performance.now() - heardAt > SILENT_MS) drop();
    if (!socket) connect();
  }, RETRY_MS);
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    drop();
  });
  connect();
}
