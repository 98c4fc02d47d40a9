// The server's JSON API. The types are the parts of schema/ that the page reads.

/**
 * @typedef {object} Overview
 * @property {number} photos
 * @property {string} revision
 * @property {Record<string, number>} densities
 * @property {number} max_upload
 *
 * @typedef {object} Photo
 * @property {string} id
 * @property {string} path
 * @property {string} content
 * @property {number} width
 * @property {number} height
 * @property {number} size
 * @property {string[]} keywords
 * @property {string} [title]
 * @property {string} [description]
 * @property {string} [creator]
 * @property {number} [rating]
 * @property {string} [taken]
 * @property {Record<string, unknown>} columns
 * @property {boolean} missing
 *
 * @typedef {Photo & {score: number}} Hit
 * @typedef {{photos: number, keywords: {keyword: string, photos: number}[]}} Counts
 * @typedef {{signature: string, width: number, height: number, jpeg?: string}} Description
 * @typedef {{x: number, y: number, width: number, height: number}} Bounds
 * @typedef {{example_bounds: Bounds, bounds: Bounds, distance: number, share: number}} Match
 *
 * @typedef {object} Fusion
 * @property {{source: string, score: number}[]} sources
 * @property {{source: string} | {subset: string[]}} decided_by
 *
 * @typedef {{score: number, matches: Match[], unliked_share?: number, fusion?: Fusion}} Explanation
 *
 * @typedef {object} Question A search, ready to send.
 * @property {Record<string, string>} parameters
 * @property {Blob} [body] The example, when it is not an indexed photo.
 */

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
async function request(url, options) {
  const response = await fetch(url, options).catch((error) => {
    options?.signal?.throwIfAborted();
    throw new Error("the server does not answer; is it still running?", { cause: error });
  });
  if (response.ok) return response;
  const fault = await response.json().catch(() => ({ error: response.statusText }));
  throw new Error(fault.error, { cause: response.status });
}

/**
 * @param {string} path
 * @param {Partial<Question>} [question]
 * @param {AbortSignal} [signal]
 */
async function ask(path, { parameters, body } = {}, signal) {
  const url = `api/${path}?${new URLSearchParams(parameters)}`;
  return (await request(url, { method: body ? "POST" : "GET", body, signal })).json();
}

/** @param {string} id It may come from the address. */
const photoPath = (id) => `photos/${encodeURIComponent(id)}`;

/** @type {() => Promise<Overview>} */
export const overview = () => ask("index");

/** @type {(id: string) => Promise<Photo>} */
export const photo = (id) => ask(photoPath(id));

/** @type {(where: string, signal: AbortSignal) => Promise<Counts>} */
export const counts = (where, signal) =>
  ask("keywords", { parameters: { where, top: "50" } }, signal);

/** @type {(file: Blob, parameters: Record<string, string>) => Promise<Description>} */
export const describe = (file, parameters) =>
  ask("describe", { parameters, body: new Blob([file]) });

/** @type {(id: string, question: Question, signal: AbortSignal) => Promise<Explanation>} */
export const explain = (id, question, signal) =>
  ask(`${photoPath(id)}/explanation`, question, signal);

/**
 * @param {Question} question
 * @param {number} offset
 * @param {number} top
 * @param {AbortSignal} signal
 * @returns {Promise<Hit[]>}
 */
export async function search({ parameters, body }, offset, top, signal) {
  const page = { ...parameters, offset: String(offset), top: String(top) };
  return (await ask("search", { parameters: page, body }, signal)).hits;
}

/**
 * With `content` in it, the browser may keep the picture for good.
 * @param {{id: string, content?: string}} photo
 * @param {"thumbnail" | "preview"} size
 */
export const pictureUrl = ({ id, content }, size) =>
  `api/${photoPath(id)}/${size}${content ? `?content=${content}` : ""}`;

/**
 * Why a picture did not load, which an `<img>` does not tell. The cause is the HTTP status.
 * @param {string} url
 * @returns {Promise<Error>}
 */
export const whyNot = (url) =>
  request(url).then(
    () => new Error("the picture did not load"),
    (error) => error,
  );
