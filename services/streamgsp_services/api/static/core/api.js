// REST requests. The tab keeps the token: unlike a cookie, it never goes to another port.

export class ApiError extends Error {
  /** @param {number} status 0 if there was no answer. @param {string} detail */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export const token = () => sessionStorage.getItem("token");

/** @param {string} value */
export const setToken = (value) => sessionStorage.setItem("token", value);

/** @param {string} name @param {string} part */
export const streamPath = (name, part) => `/api/streams/${encodeURIComponent(name)}/${part}`;

/**
 * A GET, or with a body a POST.
 * @param {string} path
 * @param {{body?: object, timeoutMs?: number}} [options]
 * @returns {Promise<any>}
 */
export async function request(path, { body, timeoutMs = 5000 } = {}) {
  const headers = new Headers(body ? { "Content-Type": "application/json" } : {});
  if (token()) headers.set("Authorization", `Bearer ${token()}`);
  try {
    const response = await fetch(path, {
      method: body ? "POST" : "GET",
      body: JSON.stringify(body),
      headers,
      cache: "no-store",
      signal: AbortSignal.timeout(timeoutMs),
    });
    const answer = await response.json();
    if (response.ok) return answer;
    throw new ApiError(response.status, String(answer.detail));
  } catch (error) {
    throw error instanceof ApiError ? error : new ApiError(0, "The service does not answer.");
  }
}

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
