// The box on the example, drawn with a pointer or the arrow keys.

import { go } from "./address.js";
import { find, isModified, measured } from "./dom.js";

/**
 * @import { Query } from "./address.js"
 * @import { Bounds } from "./api.js"
 * @typedef {{width: number, height: number}} Size
 */

/** A drag of fewer pixels than this, in either direction, is a slip. */
const LEAST_DRAG = 6;
/** How far a key moves an edge, as a fraction of the picture. */
const STEP = 0.05;
/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const frame = find("#frame", HTMLElement);
const outline = find("#crop", HTMLElement);
const uncrop = find("#uncrop", HTMLElement);

let size = { width: 1, height: 1 };
/** @type {Bounds | undefined} */
let box;

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/**
 * The query's crop as fractions of the example.
 * @param {Query} query
 * @param {Size} example
 * @returns {Bounds | undefined}
 */
export function bounds({ crop }, { width, height }) {
  if (!crop.length) return undefined;
  const [x, y, across, down] = crop.map(Number);
  return { x: x / width, y: y / height, width: across / width, height: down / height };
}

/**
 * @param {Query} query
 * @param {Size} example
 */
export function show(query, example) {
  size = example;
  box = bounds(query, example);
  uncrop.hidden = !box;
  draw(box);
}

/** @param {Bounds | undefined} part */
function draw(part) {
  outline.hidden = !part;
  if (part) measured(outline, part);
}

/**
 * @param {Bounds} part
 * @param {string} [control]
 */
function searchFor(part, control) {
  /** @type {(start: number, length: number, side: number) => number[]} */
  const pixels = (start, length, side) => {
    const first = clamp(Math.round(start * side), 0, side - 1);
    return [first, clamp(Math.round(length * side), 1, side - first)];
  };
  const [x, width] = pixels(part.x, part.width, size.width);
  const [y, height] = pixels(part.y, part.height, size.height);
  draw((box = part));
  go({ crop: [x, y, width, height].map(String) }, control);
}

frame.onpointerdown = (start) => {
  if (start.button !== 0) return;
  const area = frame.getBoundingClientRect();
  const across = (/** @type {PointerEvent} */ at) => clamp((at.x - area.x) / area.width, 0, 1);
  const down = (/** @type {PointerEvent} */ at) => clamp((at.y - area.y) / area.height, 0, 1);
  const spanTo = (/** @type {PointerEvent} */ end) => ({
    x: Math.min(across(start), across(end)),
    y: Math.min(down(start), down(end)),
    width: Math.abs(across(end) - across(start)),
    height: Math.abs(down(end) - down(start)),
  });
  frame.setPointerCapture(start.pointerId);
  frame.onpointermove = (end) => draw(spanTo(end));
  frame.onpointerup = frame.onpointercancel = (end) => {
    frame.onpointermove = frame.onpointerup = frame.onpointercancel = null;
    const part = spanTo(end);
    const drag = Math.min(part.width * area.width, part.height * area.height);
    if (end.type === "pointerup" && drag >= LEAST_DRAG) searchFor(part);
    else draw(box);
  };
};

frame.onkeydown = (event) => {
  if (event.key === "Escape") go({ crop: [] });
  const [right, down] = ARROWS[event.key]?.map((sign) => sign * STEP) ?? [];
  if (right === undefined || isModified(event)) return;
  event.preventDefault();
  const part = { ...(box ?? { x: 0.25, y: 0.25, width: 0.5, height: 0.5 }) };
  if (event.shiftKey) {
    part.width = clamp(part.width + right, STEP, 1 - part.x);
    part.height = clamp(part.height + down, STEP, 1 - part.y);
  } else {
    part.x = clamp(part.x + right, 0, 1 - part.width);
    part.y = clamp(part.y + down, 0, 1 - part.height);
  }
  searchFor(part, "crop");
};

uncrop.onclick = () => {
  go({ crop: [] });
  frame.focus();
};
