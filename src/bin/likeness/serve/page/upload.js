// A picture of the user's own: dropped, pasted or picked. Only this tab's memory holds it.

import { go, startingFrom } from "./address.js";
import * as api from "./api.js";
import { find } from "./dom.js";

/** @type {Map<string, {file: File, parts: Map<string, api.Description>}>} */
const uploads = new Map();

const input = find("#file", HTMLInputElement);
const veil = find("#drop", HTMLElement);

/**
 * The file's name and what the server makes of a part of it. Each part is sent once, and later
 * searches send its signature.
 * @param {string} key
 * @param {string[]} crop
 */
export async function described(key, crop) {
  const upload = uploads.get(key);
  if (!upload) throw new Error("pictures are not kept; drop, paste or pick yours again");
  const { file, parts } = upload;
  let description = parts.get(String(crop));
  try {
    if (!description) {
      const limit = (await api.overview()).max_upload;
      if (file.size > limit) throw new Error(`larger than ${limit >> 20} MiB; save a smaller copy`);
      description = await api.describe(file, crop[0] ? { crop: `${crop}` } : { preview: "true" });
      parts.set(String(crop), description);
    }
  } catch (error) {
    throw new Error(`${file.name}: ${/** @type {Error} */ (error).message}`, { cause: error });
  }
  return { name: file.name, ...description };
}

/** @param {FileList | null | undefined} files */
function searchBy(files) {
  const file = files?.[0];
  if (!file) return;
  // Random, so that an address from before a reload never names a newer file.
  const upload = crypto.randomUUID().slice(0, 8);
  uploads.set(upload, { file, parts: new Map() });
  go(startingFrom({ upload }));
}

find("#pick", HTMLElement).onclick = () => input.click();
input.onchange = () => {
  searchBy(input.files);
  input.value = "";
};

document.onpaste = (event) => {
  const clipboard = event.clipboardData;
  // Spreadsheets put a picture of the copied cells beside their text.
  const isTyping = event.target instanceof HTMLInputElement && clipboard?.getData("text/plain");
  if (isTyping || !clipboard?.files.length) return;
  event.preventDefault();
  searchBy(clipboard.files);
};

document.ondragenter = document.ondragover = (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  veil.hidden = false;
};
veil.ondragleave = () => {
  veil.hidden = true;
};
document.ondrop = (event) => {
  veil.hidden = true;
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  searchBy(event.dataTransfer.files);
};
