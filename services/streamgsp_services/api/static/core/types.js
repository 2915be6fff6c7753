// The shapes of what the service sends. docs/api.md is their reference.

/**
 * @typedef {{shape: number[], data: Float32Array | Float64Array | Uint8Array}} Tensor
 *
 * @typedef {{topic: string, seq: number, index: number, time: number} & Record<string, any>} Message
 *
 * @typedef {{kind: string, tau?: number, cutoff?: number, band?: number[]}} Filter
 *
 * @typedef {object} Entry One of `/api/streams`.
 * @property {string} name
 * @property {string} state
 * @property {string} type
 * @property {string} host
 * @property {number} rate
 * @property {string | null} kind
 * @property {string | null} reason
 * @property {string[]} [sensors]
 * @property {string[]} [topics]
 * @property {string[]} [notes]
 * @property {number | null} [stamped_rate]
 * @property {number | null} [measured_rate]
 * @property {number | null} [delay]
 * @property {number} [samples_lost]
 * @property {number} [gaps]
 * @property {boolean} [frozen]
 * @property {Filter} [filter]
 *
 * @typedef {Entry & {sensors: string[], topics: string[]}} Stream An entry that is processed.
 *
 * @typedef {object} Sensor One of `/api/streams/{name}/sensors`.
 * @property {string} sensor
 * @property {string} mark
 * @property {string} status
 * @property {string | null} reason
 * @property {number | null} quality
 * @property {number[] | null} position
 * @property {string[]} [bridged_with]
 *
 * @typedef {object} Session The answer of `/api/recording`.
 * @property {boolean} recording
 * @property {string} participant
 * @property {string} visit
 * @property {string | null} file
 * @property {string | null} error
 * @property {number} bytes
 * @property {number} samples_lost
 */

export const MEASURED = 0;
export const REPAIRED = 1;
export const UNAVAILABLE = 2;
