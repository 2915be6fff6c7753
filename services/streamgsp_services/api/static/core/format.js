// Numbers and names as people read them. What is unknown is a dash.

export const DASH = "–";

/** @param {unknown} value @returns {value is number} */
export const known = (value) => Number.isFinite(value);

/** @param {number | null | undefined} value @param {number} [digits] */
export function fixed(value, digits = 0) {
  if (!known(value)) return DASH;
  return value
    .toFixed(digits)
    .replace(/^-(?=[0.]*$)/, "")
    .replace("-", "−");
}

/** About three digits, for a number of any size. @param {number | null | undefined} value */
export function brief(value) {
  if (!known(value)) return DASH;
  const size = Math.abs(value);
  if (size >= 1e6 || (size > 0 && size < 1e-3)) {
    return value.toExponential(1).replace("+", "").replaceAll("-", "−");
  }
  return size >= 100 ? fixed(value) : String(Number(value.toPrecision(3))).replace("-", "−");
}

/** @param {number | null | undefined} share From 0 to 1. */
export const percent = (share) => (known(share) ? fixed(100 * share) : DASH);

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 120) return `${Math.floor(seconds)} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${fixed(seconds / 3600, 1)} h`;
}

/** `sensor_check` gives "Sensor check". @param {string} name */
export const words = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
