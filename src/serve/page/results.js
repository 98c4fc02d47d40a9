// Fetches the hits of a question, a page at a time as the user scrolls.

import * as api from "./api.js";
import { find } from "./dom.js";
import * as grid from "./grid.js";
import { complain } from "./status.js";

/** @import { Place, Query } from "./address.js" */

const PAGE = 60;
/** The most hits that the server gives at once. */
const MAX_TOP = 1000;

const end = find("#end", HTMLElement);
const nearEnd = new IntersectionObserver(
  (entries) => entries.some((entry) => entry.isIntersecting) && more(),
  { rootMargin: "100%" },
);

/** Fetches the next page, if there is one. */
let more = async () => {};

/** @returns {Place} */
export const place = () => ({ loaded: grid.hits().length, scroll: scrollY });

/**
 * @param {Query} query
 * @param {api.Question} question
 * @param {Place} place
 * @param {AbortSignal} signal
 */
export async function show(query, question, { loaded, scroll }, signal) {
  let offset = 0;
  let isComplete = false;
  /** @param {number} top */
  const fetchNext = async (top) => {
    const hits = await api.search(question, offset, top, signal);
    offset += hits.length;
    isComplete = hits.length < top;
    return hits;
  };
  // Observing anew reports at once if the end is still near.
  const awaitScroll = () => isComplete || nearEnd.observe(end);

  nearEnd.disconnect();
  const wanted = Math.max(PAGE, scroll ? loaded : 0);
  const hits = new Map();
  while (!isComplete && offset < wanted) {
    for (const hit of await fetchNext(Math.min(wanted - offset, MAX_TOP))) hits.set(hit.id, hit);
  }
  grid.replace([...hits.values()], query, scroll);

  more = async () => {
    nearEnd.disconnect();
    try {
      grid.append(await fetchNext(PAGE), query);
      awaitScroll();
    } catch (error) {
      if (!signal.aborted) complain(error);
    }
  };
  awaitScroll();
}
