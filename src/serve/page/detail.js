// A hit, opened: the photo beside the example, and what is known of it.

import { current, go, isVisual, startingFrom } from "./address.js";
import * as api from "./api.js";
import { bounds } from "./crop.js";
import { find, isModified, make, measured } from "./dom.js";
import * as example from "./example.js";
import { highlight, outlines, tables } from "./explanation.js";
import * as grid from "./grid.js";
import { fileName, picture } from "./picture.js";
import { sentence } from "./status.js";

/** @import { Query } from "./address.js" */

const dialog = find("#detail", HTMLDialogElement);
const title = find("#detail-name", HTMLElement);
const body = find("#detail-body", HTMLElement);

let loading = new AbortController();
let opened = "";

/** @param {Query} query */
export async function show(query) {
  loading.abort();
  const { signal } = (loading = new AbortController());
  if (!query.open) {
    if (!dialog.open) return;
    dialog.close();
    grid.reveal(opened)?.focus();
    return;
  }
  opened = query.open;
  // Scrolling along behind the dialog loads further pages.
  grid.reveal(opened);
  const { name, parts } = await contents(query, signal).catch((error) => ({
    name: "Photo",
    parts: [make("p", { className: "problem" }, ...sentence(error))],
  }));
  if (signal.aborted) return;
  const hadFocus = body.matches(":focus-within");
  title.textContent = name;
  body.replaceChildren(...parts);
  highlight(body, undefined);
  if (!dialog.open) dialog.showModal();
  else if (hadFocus) dialog.focus();
}

/**
 * @param {Query} query
 * @param {AbortSignal} signal
 */
async function contents(query, signal) {
  const explain = async () => api.explain(query.open, await example.question(query), signal);
  const [photo, model, explanation] = await Promise.all([
    api.photo(query.open),
    example.of(query),
    isVisual(query) ? explain() : undefined,
  ]);
  const matches = explanation?.matches ?? [];
  const figures = make("div", { className: "figures" });
  if (model) {
    const boxes = outlines(matches.map((match) => match.example_bounds));
    const part = bounds(query, model);
    const overlay = part ? [measured(make("div", { className: "crop" }, ...boxes), part)] : boxes;
    figures.append(figure("Example", model, model.draw(), overlay));
  }
  const caption = explanation ? `Score ${explanation.score.toFixed(3)}` : "";
  const boxes = outlines(matches.map((match) => match.bounds));
  figures.append(figure(caption, photo, picture(photo, "preview"), boxes));
  const sections = [...(explanation ? tables(explanation) : []), facts(photo)];
  const parts = [figures, make("div", { className: "about" }, ...sections)];
  return { name: photo.title ?? fileName(photo), parts };
}

/**
 * @param {string} caption
 * @param {{width: number, height: number}} size
 * @param {HTMLElement} image
 * @param {HTMLElement[]} overlay
 */
function figure(caption, { width, height }, image, overlay) {
  const frame = make("div", { className: "frame" }, image, ...overlay);
  const element = make("figure", {}, frame, make("figcaption", {}, caption));
  return measured(element, { ratio: width / height });
}

/** @param {api.Photo} photo */
function facts(photo) {
  const [divisor, unit] = photo.size < 1e6 ? [1e3, "kB"] : [1e6, "MB"];
  const known = [
    ["Keywords", photo.keywords],
    ["Description", photo.description],
    ["Creator", photo.creator],
    ["Taken", photo.taken?.replace("T", " ")],
    ["Rating", photo.rating],
    ...Object.entries(photo.columns),
    ["Size", `${photo.width} × ${photo.height}, ${(photo.size / divisor).toFixed(1)} ${unit}`],
    ["File", photo.path],
  ];
  const rows = known.flatMap(([name, value]) => {
    const text = [value].flat().join(", ");
    return text ? [make("dt", {}, String(name)), make("dd", {}, text)] : [];
  });
  return make("dl", {}, ...rows);
}

/** @param {number} step */
function turn(step) {
  const hits = grid.hits();
  const next = hits[hits.findIndex(({ id }) => id === opened) + step];
  if (next) go({ open: next.id }, "detail");
}

const close = () => go({ open: "" });

find("#previous", HTMLElement).onclick = () => turn(-1);
find("#next", HTMLElement).onclick = () => turn(1);
find("#close", HTMLElement).onclick = close;
find("#adopt", HTMLElement).onclick = () => go(startingFrom({ photo: current().open }));
dialog.oncancel = close;
// A browser may skip `cancel` if the page has not been touched yet.
dialog.onclose = () => dialog.open || close();
dialog.onclick = ({ target }) => target === dialog && close();
dialog.onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && !isModified(event)) turn(step);
};
for (const type of ["pointerover", "focusin"]) {
  dialog.addEventListener(type, ({ target }) => {
    const part = /** @type {Element} */ (target).closest("[data-pair]");
    highlight(body, part?.getAttribute("data-pair") ?? undefined);
  });
}
