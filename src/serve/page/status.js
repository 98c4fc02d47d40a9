// What the page says about the results: how many there are, or what went wrong.

import { isVisual } from "./address.js";
import { find, make } from "./dom.js";

/** @import { Query } from "./address.js" */

const main = find("main", HTMLElement);
const problem = find("#problem", HTMLElement);
const empty = find("#empty", HTMLElement);

/**
 * Messages put commands and values between backticks.
 * @param {string} text
 */
const marked = (text) =>
  text.split("`").map((part, index) => (index % 2 ? make("code", {}, part) : part));

/** @param {unknown} error */
export function sentence(error) {
  const text = error instanceof Error ? error.message : String(error);
  // A message may start with a file's name, which keeps its case.
  return marked(text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase()));
}

export const isBusy = () => main.ariaBusy === "true";

/** @param {boolean} busy */
export function setBusy(busy) {
  main.ariaBusy = String(busy);
}

/** @param {unknown} error */
export function complain(error) {
  problem.replaceChildren(...sentence(error));
  problem.hidden = false;
  empty.hidden = true;
}

/**
 * @param {Query} query
 * @param {number} photos How many pass the filter.
 * @param {number} hits How many are shown.
 */
export function report(query, photos, hits) {
  const isFiltered = Boolean(query.where.trim());
  const count = `${photos.toLocaleString("en")} ${photos === 1 ? "photo" : "photos"}`;
  find("#status", HTMLElement).replaceChildren(
    make("strong", {}, count),
    isFiltered ? ` ${photos === 1 ? "passes" : "pass"} the filter` : "",
    isVisual(query) && hits ? ", most alike first" : "",
  );
  problem.hidden = true;
  empty.hidden = hits > 0;
  let advice = "The index is empty. Photos appear here as they are indexed.";
  if (photos) advice = "There is no other photo to compare with.";
  else if (isFiltered) advice = "No photo passes the filter. `wat*` finds the start of a word.";
  empty.replaceChildren(...marked(advice));
}
