// The photos that are marked as liked or unliked.

import { current, go } from "./address.js";
import { pictureUrl } from "./api.js";
import { find, icon, make } from "./dom.js";

/**
 * @import { Query } from "./address.js"
 * @typedef {"like" | "unlike"} Mark
 */

/** @type {Mark[]} */
export const MARKS = ["like", "unlike"];

/**
 * Gives a photo this mark in place of the other, or takes it away.
 * @param {Mark} mark
 * @param {string} id
 */
export function toggle(mark, id) {
  const query = current();
  const [like, unlike] = MARKS.map((each) => query[each].filter((other) => other !== id));
  const marks = { like, unlike };
  if (!query[mark].includes(id)) marks[mark].push(id);
  go(marks);
}

/** @param {Query} query */
export function show(query) {
  for (const mark of MARKS) {
    const list = find(`#${mark} ul`, HTMLElement);
    find(`#${mark}`, HTMLElement).hidden = !query[mark].length;
    const shown = new Map([...list.querySelectorAll("li")].map((item) => [item.dataset.id, item]));
    list.replaceChildren(...query[mark].map((id) => shown.get(id) ?? chip(mark, id)));
  }
}

/**
 * @param {Mark} mark
 * @param {string} id
 */
function chip(mark, id) {
  const image = make("img", { src: pictureUrl({ id }, "thumbnail"), alt: "" });
  image.onerror = () => image.replaceWith(icon("absent"));
  const button = make("button", { title: "Remove this mark" }, image, icon("close"));
  button.onclick = () => toggle(mark, id);
  const item = make("li", {}, button);
  item.dataset.id = id;
  return item;
}

for (const mark of MARKS) find(`#${mark} .link`, HTMLElement).onclick = () => go({ [mark]: [] });
