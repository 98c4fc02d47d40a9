// Keeps the page in step with the address and with the index.

import { current, isVisual, link, watch } from "./address.js";
import * as api from "./api.js";
import * as detail from "./detail.js";
import { find } from "./dom.js";
import * as example from "./example.js";
import * as filter from "./filter.js";
import * as fusion from "./fusion.js";
import * as marks from "./marks.js";
import * as results from "./results.js";
import * as status from "./status.js";

/** @import { Place, Query } from "./address.js" */

/** How many milliseconds pass between looks for a new commit. */
const POLL = 2000;
/** Further down than this, in pixels, a new commit does not move the photos unasked. */
const NEAR_TOP = 100;
const TOP = { loaded: 0, scroll: 0 };

const refresh = find("#refresh", HTMLElement);

let searching = new AbortController();
/** What the results are for: the whole search, and the part of it that is not marks or fusion. */
let shown = { search: "", subject: "" };
/** The commit that the results are from, or "" while the server does not answer. */
let revision = "";
/** @type {{where: string, counts: api.Counts} | undefined} */
let counted;

/**
 * @param {Query} query
 * @param {Place} [place]
 */
function follow(query, place) {
  find("#invitation", HTMLElement).hidden = isVisual(query);
  for (const part of [filter, marks, fusion, detail]) part.show(query);
  const { photo, upload, crop, where } = query;
  const next = { search: link({ open: "" }), subject: String([photo, upload, crop, where]) };
  if (next.search !== shown.search) {
    search(query, place ?? (next.subject === shown.subject ? results.place() : TOP));
  }
  shown = next;
}

/**
 * @param {Query} query
 * @param {Place} place
 */
async function search(query, place) {
  searching.abort();
  const { signal } = (searching = new AbortController());
  const showHits = async () => {
    const model = example.of(query);
    const shownModel = await model.catch(() => undefined);
    signal.throwIfAborted();
    example.show(query, shownModel);
    await model;
    await results.show(query, await example.question(query), place, signal);
  };
  const showCounts = async () => {
    if (counted?.where !== query.where) {
      counted = { where: query.where, counts: await api.counts(query.where, signal) };
      filter.showKeywords(counted.counts.keywords);
    }
    return counted.counts.photos;
  };

  status.setBusy(true);
  const [hits, counts] = await Promise.allSettled([showHits(), showCounts()]);
  if (signal.aborted) return;
  if (hits.status === "rejected") status.complain(hits.reason);
  else if (counts.status === "rejected") status.complain(counts.reason);
  else status.report(query, counts.value, results.place().loaded);
  status.setBusy(false);
}

function searchAgain() {
  refresh.hidden = true;
  counted = undefined;
  search(current(), results.place());
}

async function poll() {
  try {
    const overview = await api.overview();
    fusion.offer(overview.densities);
    if (!shown.search) watch(follow, results.place);
    else if (overview.revision !== revision || !refresh.hidden) {
      const isIdle = scrollY < NEAR_TOP && !current().open && !status.isBusy();
      if (!revision || isIdle) searchAgain();
      else refresh.hidden = false;
    }
    revision = overview.revision;
  } catch (error) {
    revision = "";
    status.complain(error);
  }
  setTimeout(poll, POLL);
}

refresh.onclick = searchAgain;
poll();
