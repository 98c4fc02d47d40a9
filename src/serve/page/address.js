// The address holds the query. Every control changes the address, and the page follows it.

/**
 * @typedef {object} Query
 * @property {string} photo The id of the example, if it is indexed.
 * @property {string} upload The key of the example, if it is the user's own file.
 * @property {string[]} crop Its x, y, width and height, or nothing.
 * @property {string[]} like
 * @property {string[]} unlike
 * @property {string} where
 * @property {string} fuse
 * @property {string} densities
 * @property {string} open The id of the hit that is open.
 *
 * @typedef {{loaded: number, scroll: number}} Place How far down the results the user was.
 */

/** @type {(query: Query, place?: Place) => void} */
let follower = () => {};
/** The control that made the current entry of the history, while it may still amend it. */
let author = "";

/** @returns {Query} */
export function current() {
  const parameters = new URLSearchParams(location.search);
  const text = (/** @type {string} */ name) => parameters.get(name) ?? "";
  const list = (/** @type {string} */ name) => text(name).split(",").filter(Boolean);
  return {
    photo: text("photo"),
    upload: text("upload"),
    crop: list("crop"),
    like: list("like"),
    unlike: list("unlike"),
    where: text("where"),
    fuse: text("fuse"),
    densities: text("densities"),
    open: text("open"),
  };
}

/**
 * The parts of a query that are set, as text.
 * @param {Partial<Query>} query
 */
export function parameters(query) {
  const entries = Object.entries(query).map(([name, value]) => [name, String(value)]);
  return /** @type {Record<string, string>} */ (
    Object.fromEntries(entries.filter(([, value]) => value))
  );
}

/** @param {Partial<Query>} changes */
export function link(changes) {
  const search = String(new URLSearchParams(parameters({ ...current(), ...changes })));
  return location.pathname + (search && `?${search.replaceAll("%2C", ",")}`);
}

/**
 * A run of changes by one `control`, such as typing a word, is one step for Back.
 * @param {Partial<Query>} changes
 * @param {string} [control]
 */
export function go(changes, control = "") {
  if (link(changes) === link({})) return;
  if (control && control === author) history.replaceState(null, "", link(changes));
  else history.pushState(null, "", link(changes));
  author = control;
  follower(current());
}

/**
 * The changes that start afresh from an example, or from none. The filter and fusion stay.
 * @param {{photo?: string, upload?: string}} example
 * @returns {Partial<Query>}
 */
export function startingFrom({ photo = "", upload = "" }) {
  return { photo, upload, crop: [], like: [], unlike: [], open: "" };
}

/**
 * Whether the query compares pictures, so that its hits have scores.
 * @param {Query} query
 */
export const isVisual = ({ photo, upload, like, unlike }) =>
  Boolean(photo || upload || like.length || unlike.length);

/**
 * Calls `follow` now and on each change, with the place to return to after Back or a reload.
 * @param {typeof follower} follow
 * @param {() => Place} place
 */
export function watch(follow, place) {
  const remember = () => history.replaceState(place(), "");
  const arrive = () => {
    author = "";
    follow(current(), history.state ?? undefined);
  };
  follower = follow;
  history.scrollRestoration = "manual";
  addEventListener("popstate", arrive);
  addEventListener("scrollend", remember);
  // Both come before the handlers that call `go`.
  addEventListener("click", remember, true);
  addEventListener("change", remember, true);
  arrive();
}
