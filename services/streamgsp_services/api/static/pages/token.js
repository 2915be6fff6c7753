// Asks for the token, where the service needs one.

import { setToken, token } from "../core/api.js";
import { field, h, setText } from "../core/dom.js";
import { service } from "../data/service.js";

/** @returns {import("../main.js").Page} */
export function tokenPage() {
  const input = h("input", { type: "password", required: true, pattern: "\\s*[\\w\\-]+\\s*" });
  const hint = h("p", { class: "hint", role: "status" });
  const form = h(
    "form",
    { class: "panel token" },
    h("h2", {}, "This service needs its token"),
    h("div", { class: "row" }, field("Token", input), h("button", { class: "primary" }, "Connect")),
    hint,
  );
  setText(hint, token() ? "That token is wrong." : "Enter the text of the file “token”.");
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    setToken(input.value.trim());
    form.reset();
    const status = await service.refresh();
    if (status !== 200) {
      setText(hint, status === 401 ? "That token is wrong." : "The service does not answer.");
    }
  });
  requestAnimationFrame(() => input.focus());
  return { element: form, tick: () => ({}) };
}
