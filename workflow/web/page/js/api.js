// The token is kept in local storage, which only this origin can read. A cookie would be sent to
// every port of the host, such as that of a server an agent has started.

const key = "osf.token";

export const token = () => localStorage.getItem(key) ?? "";

/** Keeps a token, given by itself or in a sign-in link. */
export function keepToken(text) {
  localStorage.setItem(key, text.split("#token=").at(-1).replace(/\W/g, ""));
}

/** A request that failed. Its status is 0 if the server did not answer. */
export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

async function request(method, path, body) {
  const response = await fetch(`/api${path}`, {
    method,
    headers: { Authorization: `Bearer ${token()}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new ApiError(0, "The board does not answer. Check that osf board is still running.");
  });
  const result = await response.json().catch(() => null);
  if (!response.ok) throw new ApiError(response.status, result?.error ?? response.statusText);
  return result;
}

export const api = {
  get: (path) => request("GET", path),
  post: (path, body) => request("POST", path, body),
  put: (path, body) => request("PUT", path, body),
  patch: (path, body) => request("PATCH", path, body),
  delete: (path) => request("DELETE", path),
};
