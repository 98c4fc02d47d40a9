// The picture that is searched by, whether it is indexed or the user's own.

import { go, parameters, startingFrom } from "./address.js";
import * as api from "./api.js";
import * as crop from "./crop.js";
import { find, make, measured } from "./dom.js";
import { fileName, picture } from "./picture.js";
import { described } from "./upload.js";

/**
 * @import { Query } from "./address.js"
 *
 * @typedef {object} Example
 * @property {string} key It differs whenever the picture does.
 * @property {string} name
 * @property {number} width
 * @property {number} height
 * @property {() => HTMLElement} draw
 */

const WHOLE = { jpeg: "thumbnail" };

const section = find("#example", HTMLElement);
const holder = find("#example-picture", HTMLElement);

/**
 * @param {Query} query
 * @returns {Promise<Example | undefined>}
 */
export async function of({ photo: id, upload }) {
  if (upload) {
    const { name, width, height, jpeg } = await described(upload, WHOLE);
    const draw = () => {
      const image = make("img", { className: "picture", src: jpeg, alt: name, draggable: false });
      // A sharper picture takes longer, so the search does not wait for it, and can do without.
      described(upload, { jpeg: "preview" }).then(
        (sharper) => (image.src = sharper.jpeg ?? image.src),
        () => {},
      );
      return image;
    };
    return { key: upload, name, width, height, draw };
  }
  if (!id) return undefined;
  const photo = await api.photo(id);
  return {
    ...photo,
    key: `${id} ${photo.content} ${photo.missing}`,
    name: fileName(photo),
    draw: () => picture(photo, "preview"),
  };
}

/**
 * The query as the API takes it.
 * @param {Query} query
 * @returns {Promise<api.Question>}
 */
export async function question(query) {
  const search = { ...query, upload: "", open: "" };
  if (!query.upload) return { parameters: parameters(search) };
  const { signature } = await described(
    query.upload,
    query.crop.length ? { crop: String(query.crop) } : WHOLE,
  );
  return {
    parameters: parameters({ ...search, crop: [] }),
    body: new Blob([JSON.stringify({ signature })], { type: "application/json" }),
  };
}

/**
 * @param {Query} query
 * @param {Example | undefined} example Nothing, if there is none or it cannot be had.
 */
export function show(query, example) {
  section.hidden = !query.photo && !query.upload;
  section.classList.toggle("lost", !example);
  document.title = example ? `${example.name} – likeness` : "likeness";
  if (!example) return;
  if (holder.dataset.key !== example.key) holder.replaceChildren(example.draw());
  holder.dataset.key = example.key;
  measured(section, { ratio: example.width / example.height });
  find("#example-name", HTMLElement).textContent = example.name;
  crop.show(query, example);
}

find("#forget", HTMLElement).onclick = () => go(startingFrom({}));
