// What is kept of a case's `anesthesia` messages.

/** @import {Message} from "../core/types.js" */
import { decibels, numbers } from "../core/tensor.js";
import { Series } from "./series.js";

export const BANDS = ["slow", "delta", "theta", "alpha", "beta", "gamma"];

/** @type {Record<string, string>} */
export const CONDITIONS = {
  eeg: "EEG",
  suppressed: "Suppressed",
  artefact: "Artefact",
  lost: "Lost",
  sensor_check: "Sensor check",
};

/** Whether this second is the brain's signal. @param {Message} message */
export const isValid = ({ condition }) => condition === "eeg" || condition === "suppressed";

/** @param {string} name @returns {(message: Message) => number} */
const whileValid = (name) => (message) => (isValid(message) ? message[name] : NaN);

/** @param {string} band @returns {(message: Message) => number} */
const power = (band) => (message) =>
  isValid(message) ? decibels(message.power?.[band] ?? NaN) : NaN;

/** @satisfies {Record<string, (message: Message) => number | null>} */
const MEASURES = {
  condition: (message) => Object.keys(CONDITIONS).indexOf(message.condition),
  suppression_ratio: (message) => message.suppression_ratio,
  valid_percent: (message) => 100 * (message.valid_fraction ?? NaN),
  spectral_edge: whileValid("spectral_edge"),
  median_frequency: whileValid("median_frequency"),
  entropy: whileValid("entropy"),
  anteriorization: whileValid("anteriorization"),
  slow: power("slow"),
  alpha: power("alpha"),
  beta: power("beta"),
};
const NAMES = Object.keys(MEASURES);

/** Where a measure stands in `AnesthesiaCase.measures`. @param {keyof typeof MEASURES} name */
export const column = (name) => NAMES.indexOf(name);

export class AnesthesiaCase {
  /** In decibels. */
  spectra = new Series();
  measures = new Series();

  /** @param {Message} message */
  add(message) {
    this.spectra.add(message.time, isValid(message) ? numbers(message.spectrum).map(decibels) : []);
    const row = Object.values(MEASURES).map((measure) => measure(message) ?? NaN);
    this.measures.add(message.time, row);
  }

  clear() {
    this.spectra.clear();
    this.measures.clear();
  }
}
