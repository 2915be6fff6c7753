// Sends what the user asks for, and says what came of it.

import { request } from "./api.js";
import { button, h } from "./dom.js";

const SUCCESS_MS = 4000;

export const outcome = h("div", { class: "outcome", role: "status" });

/**
 * @param {string} path
 * @param {object} body
 * @param {string | ((answer: any) => string)} success
 * @returns {Promise<boolean>} Whether the service took it.
 */
export async function send(path, body, success) {
  try {
    const answer = await request(path, { body });
    const line = h("p", {}, typeof success === "string" ? success : success(answer));
    outcome.replaceChildren(line);
    setTimeout(() => line.remove(), SUCCESS_MS);
    return true;
  } catch (error) {
    const dismiss = button("Dismiss", () => outcome.replaceChildren());
    const { message } = /** @type {Error} */ (error);
    outcome.replaceChildren(h("p", { class: "failed" }, `Failed. ${message}`, dismiss));
    return false;
  }
}

/**
 * The browser's own `confirm` would halt the page, with old values still looking live.
 * @param {string} question @param {string} verb @param {() => void} action
 */
export function confirmThen(question, verb, action) {
  const yes = button(verb, () => {
    dialog.close();
    action();
  });
  const no = button("Cancel", () => dialog.close());
  yes.className = "primary";
  const answers = h("div", { class: "row" }, no, yes);
  const dialog = h("dialog", { "aria-label": verb }, h("p", {}, question), answers);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}
