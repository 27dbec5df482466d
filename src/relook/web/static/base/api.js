/** Calls to Relook's own server. Paths are relative, so they carry the page's token. */

export class ApiError extends Error {
  /** @param {string} message @param {number} status 0 if the server did not answer */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {string} path @param {RequestInit} [options] @returns {Promise<Response>} a successful one */
export async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new ApiError("Relook is not answering. Is it still running?", 0);
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new ApiError(body.error ?? `The server answered with status ${response.status}.`, response.status);
}

/** @param {Response} response */
const parse = (response) => (response.status === 204 ? null : response.json());

/** @param {string} path */
export const get = (path) => request(path).then(parse);

/** @param {string} path @param {object | Blob | ArrayBuffer | ArrayBufferView} [body] */
export function post(path, body = {}) {
  const binary = body instanceof Blob || body instanceof ArrayBuffer || ArrayBuffer.isView(body);
  return request(path, {
    method: "POST",
    headers: { "content-type": binary ? "application/octet-stream" : "application/json" },
    body: binary ? body : JSON.stringify(body),
  }).then(parse);
}

/** @param {string} path */
export function socket(path) {
  return new WebSocket(new URL(path, document.baseURI).href.replace(/^http/, "ws"));
}
