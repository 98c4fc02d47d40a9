// Shows an indexed photo, or why it cannot be shown.

import * as api from "./api.js";
import { icon, make } from "./dom.js";

/** @type {Record<number, string>} */
const LABELS = { 404: "Drive unplugged or file moved", 409: "Changed since it was indexed" };

/** @param {api.Photo} photo */
export const fileName = (photo) => photo.path.split(/[/\\]/).at(-1) ?? "";

/**
 * @param {string} label
 * @param {string} title
 */
const absent = (label, title) =>
  make("span", { className: "picture absent", title }, icon("absent"), make("span", {}, label));

/**
 * @param {api.Photo} photo
 * @param {"thumbnail" | "preview"} size
 * @returns {HTMLElement}
 */
export function picture(photo, size) {
  if (photo.missing) return absent(LABELS[404], photo.path);
  const src = api.pictureUrl(photo, size);
  const image = make("img", { className: "picture", loading: "lazy", draggable: false, src });
  image.alt = photo.title ?? fileName(photo);
  if (size === "preview") {
    // The thumbnail is at hand already, and stands in while the preview is made.
    image.style.backgroundImage = `url("${api.pictureUrl(photo, "thumbnail")}")`;
  }
  image.onerror = async () => {
    const { cause, message } = await api.whyNot(src);
    image.replaceWith(absent(LABELS[Number(cause)] ?? "Cannot be shown", message));
  };
  return image;
}
