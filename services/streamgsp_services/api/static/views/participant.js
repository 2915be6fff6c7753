// Neurofeedback for the participant: a bar and a tone, and nothing that could name the arm.

/** @import {Message} from "../core/types.js" */
import { button, h, setAttribute, setText } from "../core/dom.js";
import { lastSample } from "../core/tensor.js";

/** Feedback that is older than this must not go on rewarding. */
const STALE_MS = 400;
const LOWEST_HZ = 330;
const VOLUME = 0.12;
/** Long enough to avoid a click. */
const GLIDE_S = 0.01;

/** @type {Record<string, string>} */
const WORDS = {
  ready: "We will begin shortly",
  baseline: "Relax, and keep still",
  calibrating: "Relax, and keep still",
  failed: "One moment, please",
  training: "Raise the bar above the line",
  rest: "Rest",
  transfer: "Do the same, without the bar",
  paused: "Paused",
  finished: "Finished. Thank you",
  stopped: "Finished. Thank you",
};

class Tone {
  #audio = new AudioContext({ latencyHint: "interactive" });
  #pitch = new OscillatorNode(this.#audio);
  #volume = new GainNode(this.#audio, { gain: 0 });

  constructor() {
    this.#pitch.connect(this.#volume).connect(this.#audio.destination);
    this.#pitch.start();
  }

  /** @param {number} value From 0 to 1, for an octave. @param {boolean} audible */
  set(value, audible) {
    const now = this.#audio.currentTime;
    this.#pitch.frequency.setTargetAtTime(LOWEST_HZ * 2 ** value, now, GLIDE_S);
    this.#volume.gain.setTargetAtTime(audible ? VOLUME : 0, now, GLIDE_S);
  }

  close() {
    this.#audio.close();
  }
}

/** @type {import("./index.js").View} */
export const participant = {
  name: "participant",
  title: "Participant",
  suits: (stream) => stream.topics.includes("feedback"),
  build(feed) {
    const fill = h("i");
    const bar = h("div", { class: "feedback-bar", role: "img", "aria-label": "Feedback" }, fill);
    const words = h("p", { role: "status", "aria-label": "Instruction" });
    /** @type {Tone | null} Browsers allow sound only after a click. */
    let tone = null;
    const sound = button("Sound", () => {
      tone?.close();
      tone = tone ? null : new Tone();
      sound.ariaPressed = String(Boolean(tone));
    });
    sound.ariaPressed = "false";
    const tools = h(
      "div",
      { class: "row" },
      sound,
      button("Full screen", () => stage.requestFullscreen()),
    );
    const stage = h("section", { class: "stage w12" }, tools, bar, words);
    let heardAt = 0;

    /** @param {Message | null} message */
    function show(message) {
      const [value, reward, valid] = ["value", "reward", "valid"].map((name) =>
        message ? lastSample(message[name]).data[0] : 0,
      );
      const training = message?.phase === "training";
      fill.style.scale = `1 ${valid ? value : 0}`;
      setAttribute(stage, "data-training", String(training));
      setAttribute(stage, "data-reward", String(Boolean(reward)));
      const phase = training && !valid ? "baseline" : message?.phase;
      setText(words, WORDS[phase] ?? "Waiting for the signal");
      tone?.set(value, Boolean(reward));
    }

    feed.on("feedback", (message) => {
      heardAt = performance.now();
      show(feed.live ? message : null);
    });
    feed.onTick(() => performance.now() - heardAt > STALE_MS && show(null));
    feed.signal.addEventListener("abort", () => tone?.close());
    return [stage];
  },
};
