// Draws why a hit has its score: which regions matched, and what each source of fusion said.

import { make, measured } from "./dom.js";

/** @import { Bounds, Explanation, Fusion, Match } from "./api.js" */

/**
 * A part of the `index`th pair of regions. Pointing at one part lights up all of them.
 * @template {HTMLElement} T
 * @param {T} element
 * @param {number} index
 */
function ofPair(element, index) {
  element.dataset.pair = String(index);
  // Steps of the golden angle keep any number of hues apart.
  return measured(element, { hue: (85 + index * 137.5) % 360 });
}

/**
 * @param {HTMLElement} within
 * @param {string | undefined} pair
 */
export function highlight(within, pair) {
  within.classList.toggle("pointing", pair !== undefined);
  for (const part of within.querySelectorAll("[data-pair]")) {
    part.classList.toggle("lit", part.getAttribute("data-pair") === pair);
  }
}

/**
 * Numbered boxes to lay over a picture. The numbers of pairs that share a corner stand side by side.
 * @param {Bounds[]} boxes
 */
export function outlines(boxes) {
  return boxes.map((bounds, index) => {
    const shift = boxes.filter(({ x, y }, other) => {
      const isNear = Math.abs(x - bounds.x) < 0.07 && Math.abs(y - bounds.y) < 0.1;
      return isNear && (x - bounds.x || other - index) < 0;
    }).length;
    const box = make("div", { className: "region" }, make("span", {}, String(index + 1)));
    return ofPair(measured(box, { ...bounds, shift }), index);
  });
}

/** @type {(value: number, full: number) => HTMLElement[]} */
const bar = (value, full) => [
  make("td", { className: "bar-cell" }, measured(make("div"), { fill: value / (full || 1) })),
  make("td", {}, value.toFixed(3)),
];

/** @type {(caption: string, heads: string[], rows: HTMLElement[]) => HTMLElement} */
const table = (caption, heads, rows) =>
  make(
    "table",
    {},
    make("caption", {}, caption),
    make(
      "thead",
      {},
      make("tr", {}, ...heads.map((head) => (head ? make("th", {}, head) : make("td")))),
    ),
    make("tbody", {}, ...rows),
  );

/**
 * @param {Match[]} matches
 * @param {number | undefined} unliked
 */
function shares(matches, unliked) {
  const most = Math.max(unliked ?? 0, ...matches.map(({ share }) => share));
  const rows = matches.map(({ distance, share, example_bounds: { width, height } }, index) => {
    const size = width * height === 1 ? "whole" : "part";
    const number = make("th", {}, make("span", {}, String(index + 1)), size);
    const cells = [number, make("td", {}, distance.toFixed(2)), ...bar(share, most)];
    return ofPair(make("tr", { tabIndex: 0 }, ...cells), index);
  });
  if (unliked !== undefined) {
    const label = make("th", { colSpan: 2 }, "Far from the unliked");
    rows.push(make("tr", {}, label, ...bar(unliked, most)));
  }
  return table("Matched regions", ["Pair", "Distance", "", "Share"], rows);
}

/** @param {Fusion} fusion */
function sources({ sources, decided_by: decider }) {
  const rows = sources.map(({ source, score }) =>
    make("tr", {}, make("th", {}, source), ...bar(score, 1)),
  );
  const cause =
    "source" in decider
      ? `the score of ${decider.source}`
      : `the weight of ${decider.subset.join(" and ")}`;
  return [
    table("Fused sources", ["Source", "", "Score"], rows),
    make("p", { className: "hint" }, `Decided by ${cause}.`),
  ];
}

/** @param {Explanation} explanation */
export function tables({ matches, unliked_share, fusion }) {
  return [
    make("section", { className: "shares" }, shares(matches, unliked_share)),
    ...(fusion ? [make("section", { className: "sources" }, ...sources(fusion))] : []),
  ];
}
