// Whether the service records, and the switch for it.

/** @import {Session} from "../core/types.js" */
import { confirmThen, send } from "../core/actions.js";
import { button, h, setAttribute, setText } from "../core/dom.js";
import { service } from "../data/service.js";

/** @param {Session | null} session @returns {[state: string, text: string]} */
function describe(session) {
  if (!session) return ["unknown", "Recording unknown"];
  if (session.error) return ["failing", "Recording fails"];
  if (!session.recording) return ["off", "Not recording"];
  return session.samples_lost ? ["failing", "Recording incomplete"] : ["on", "Recording"];
}

/** @param {boolean} recording */
async function record(recording) {
  await send("/api/recording", { recording }, `Recording ${recording ? "started" : "stopped"}.`);
}

export function recordingControl() {
  const state = h("span", { class: "recording" });
  const toggle = button("Record", () => {
    if (toggle.textContent === "Record") record(true);
    else confirmThen("Finish the recording's file?", "Stop recording", () => record(false));
  });
  return {
    element: h("div", { class: "row" }, state, toggle),
    tick() {
      const session = service.answering ? service.session : null;
      const [name, text] = describe(session);
      setAttribute(state, "data-state", name);
      setText(state, text);
      setText(toggle, session?.recording ? "Stop" : "Record");
      toggle.disabled = !session;
    },
  };
}
