// The fusion switch, and a slider for each source's density.

import { go, isVisual } from "./address.js";
import { find, make } from "./dom.js";

/** @import { Query } from "./address.js" */

/** @type {Record<string, string>} */
const MEANINGS = {
  regions: "The parts of the picture, each matched to its nearest",
  homogram: "The grey levels, counted by how smooth their surroundings are",
  color: "The main colours and their shares",
  energy: "The fine detail",
};

const toggle = find("#fuse", HTMLInputElement);
const reset = find("#reset", HTMLElement);
const holder = find("#densities", HTMLElement);

/** @type {{slider: HTMLInputElement, figure: HTMLElement, standard: number}[]} */
let rows = [];

/** @param {Record<string, number>} densities The server's defaults. */
export function offer(densities) {
  if (rows.length) return;
  rows = Object.entries(densities).map(([name, standard]) => {
    const slider = make("input", { type: "range", name, max: "1", step: "0.05" });
    slider.oninput = () => move(slider);
    const figure = make("span", { ariaHidden: "true" });
    holder.append(make("label", { title: MEANINGS[name] }, name, slider, figure));
    return { slider, figure, standard };
  });
}

/** @param {Query} query */
export function show(query) {
  find("#fusion", HTMLElement).hidden = !isVisual(query);
  toggle.checked = Boolean(query.fuse || query.densities);
  holder.hidden = !toggle.checked;
  reset.hidden = !query.densities;
  const given = new URLSearchParams(query.densities.replaceAll(",", "&"));
  for (const { slider, figure, standard } of rows) {
    const density = query.densities ? Number(given.get(slider.name)) : standard;
    slider.value = String(density);
    figure.textContent = density.toFixed(2);
  }
}

/**
 * The others keep their densities, which may lie between a slider's steps.
 * @param {HTMLInputElement} moved
 */
function move(moved) {
  const densities = rows.map(({ slider, figure }) => {
    return `${slider.name}=${Number(slider === moved ? slider.value : figure.textContent)}`;
  });
  go({ densities: densities.join(",") }, "densities");
}

toggle.onchange = () => go({ fuse: toggle.checked ? "true" : "", densities: "" });
reset.onclick = () => {
  go({ fuse: "true", densities: "" });
  toggle.focus();
};
