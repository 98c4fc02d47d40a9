// The filter that the user types, and the keyword counts that add to it.

import { current, go } from "./address.js";
import { isChosen, toggled } from "./conditions.js";
import { find, isModified, make } from "./dom.js";

/**
 * @import { Query } from "./address.js"
 * @import { Counts } from "./api.js"
 */

/** How many milliseconds of no typing start a search. */
const PAUSE = 250;

const input = find("#filter", HTMLInputElement);
const list = find("#keywords ul", HTMLElement);

let timer = 0;
let shown = "";

/** @param {Query} query */
export function show({ where }) {
  // A change to the rest of the query must not undo what is being typed.
  if (where === shown) return;
  clearTimeout(timer);
  input.value = shown = where;
}

/** @param {Counts["keywords"]} keywords */
export function showKeywords(keywords) {
  const focused = list.querySelector("button:focus")?.firstChild?.textContent;
  const chips = keywords.map(({ keyword, photos }) => chip(keyword, photos));
  find("#keywords", HTMLElement).hidden = !chips.length;
  list.replaceChildren(...chips.map((button) => make("li", {}, button)));
  chips.find((button) => button.firstChild?.textContent === focused)?.focus();
}

/**
 * @param {string} keyword
 * @param {number} photos
 */
function chip(keyword, photos) {
  const onclick = () => go({ where: toggled(input.value, keyword) });
  return make(
    "button",
    { ariaPressed: String(isChosen(current().where, keyword)), onclick },
    make("bdi", {}, keyword),
    " ",
    make("span", {}, photos.toLocaleString("en")),
  );
}

function apply() {
  clearTimeout(timer);
  shown = input.value;
  go({ where: shown }, "filter");
}

input.oninput = () => {
  clearTimeout(timer);
  timer = setTimeout(apply, PAUSE);
};
find("#filter-form", HTMLElement).onsubmit = (event) => {
  event.preventDefault();
  apply();
};
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === input || isModified(event)) return;
  event.preventDefault();
  input.select();
  input.focus();
});
