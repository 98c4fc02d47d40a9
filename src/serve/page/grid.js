// The grid of tiles: putting them in order, and moving among them by keyboard.

import { find, isModified } from "./dom.js";
import { Tile } from "./tile.js";

/**
 * @import { Query } from "./address.js"
 * @import { Hit } from "./api.js"
 */

/** @type {Record<string, keyof Tile["buttons"] | undefined>} */
const SHORTCUTS = { l: "like", u: "unlike", o: "open" };
const GLIDE = { duration: 350, easing: "cubic-bezier(0.2, 0, 0, 1)" };

const list = find("#results", HTMLElement);

/** @type {Tile[]} */
let tiles = [];
/** @type {Tile | undefined} */
let tabStop;

export const hits = () => tiles.map((tile) => tile.hit);

/**
 * Scrolls to a photo, if it is among the tiles, and returns its link.
 * @param {string} id
 */
export function reveal(id) {
  const link = tiles.find((tile) => tile.hit.id === id)?.link;
  link?.scrollIntoView({ block: "nearest" });
  return link;
}

/**
 * Shows other hits. A tile that stays glides to its new place, so the change of rank can be seen.
 * @param {Hit[]} found
 * @param {Query} query
 * @param {number} scroll Where the window is to be.
 */
export function replace(found, query, scroll) {
  const focused = list.querySelector(":focus");
  const rank = scroll && tabStop ? tiles.indexOf(tabStop) : 0;
  const old = new Map(tiles.map((tile) => [tile.hit.id, tile]));
  const places = new Map(tiles.map((tile) => [tile, tile.element.getBoundingClientRect()]));

  tiles = found.map((hit) => {
    const tile = old.get(hit.id);
    return (tile?.suits(hit) ? tile : new Tile(hit)).update(hit, query);
  });
  list.replaceChildren(...tiles.map((tile) => tile.element));
  scrollTo(0, scroll);

  const stays = tabStop && tiles.includes(tabStop) && isInView(tabStop);
  setTabStop(stays ? tabStop : (tiles[rank] ?? tiles[0]));
  if (focused instanceof HTMLElement) {
    (stays ? focused : tabStop?.link)?.focus({ preventScroll: true });
  }
  if (!matchMedia("(prefers-reduced-motion)").matches) glide(places);
}

/**
 * @param {Hit[]} found
 * @param {Query} query
 */
export function append(found, query) {
  // A commit between two pages can push a hit from one to the next.
  const shown = new Set(tiles.map((tile) => tile.hit.id));
  const added = found.filter(({ id }) => !shown.has(id)).map((hit) => new Tile(hit));
  list.append(...added.map((tile) => tile.update(tile.hit, query).element));
  tiles.push(...added);
}

/** @param {Tile} tile */
function isInView({ element }) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/** @param {Map<Tile, DOMRect>} places */
function glide(places) {
  const moves = tiles.filter(isInView).map((tile) => ({
    element: tile.element,
    from: places.get(tile),
    to: tile.element.getBoundingClientRect(),
  }));
  for (const { element, from, to } of moves) {
    const start = from ? { translate: `${from.x - to.x}px ${from.y - to.y}px` } : { opacity: 0 };
    element.animate({ ...start, offset: 0 }, GLIDE);
  }
}

/** @param {Tile | undefined} tile */
function setTabStop(tile) {
  tabStop?.setTabStop(false);
  tabStop = tile;
  tabStop?.setTabStop(true);
}

/**
 * The nearest tile in the row above or below.
 * @param {number} index
 * @param {-1 | 1} step
 */
function inNextRow(index, step) {
  const top = (/** @type {number} */ at) => tiles[at]?.element.offsetTop;
  const middle = (/** @type {number} */ at) =>
    tiles[at].element.offsetLeft + tiles[at].element.offsetWidth / 2;
  const gap = (/** @type {number} */ at) => Math.abs(middle(at) - middle(index));
  let best = index;
  while (top(best) === top(index)) best += step;
  while (tiles[best] && top(best + step) === top(best) && gap(best + step) < gap(best)) {
    best += step;
  }
  return best;
}

list.addEventListener("focusin", ({ target }) => {
  setTabStop(tiles.find((tile) => tile.element.contains(/** @type {Node} */ (target))));
});

list.onkeydown = (event) => {
  if (!tabStop || isModified(event)) return;
  const index = tiles.indexOf(tabStop);
  const action = SHORTCUTS[event.key.toLowerCase()];
  const next = {
    ArrowLeft: () => index - 1,
    ArrowRight: () => index + 1,
    ArrowUp: () => inNextRow(index, -1),
    ArrowDown: () => inNextRow(index, 1),
    Home: () => 0,
    End: () => tiles.length - 1,
  }[event.key];
  if (action) tabStop.buttons[action].click();
  else if (next) tiles[next()]?.link.focus();
  else return;
  event.preventDefault();
};

find("#skip", HTMLElement).onclick = () => tabStop?.link.focus();
