// A picture of the user's own: dropped, pasted or picked. Only this tab's memory holds it.

import { go, startingFrom } from "./address.js";
import * as api from "./api.js";
import { find } from "./dom.js";

/** @type {Map<string, {file: File, answers: Map<string, Promise<api.Description>>}>} */
const uploads = new Map();

const input = find("#file", HTMLInputElement);
const veil = find("#drop", HTMLElement);

/**
 * The file's name and what the server makes of it. Each set of parameters sends the file once.
 * @param {string} key
 * @param {Record<string, string>} parameters
 */
export async function described(key, parameters) {
  const upload = uploads.get(key);
  if (!upload) throw new Error("pictures are not kept; drop, paste or pick yours again");
  const { file, answers } = upload;
  const send = async () => {
    const limit = (await api.overview()).max_upload;
    if (file.size > limit) throw new Error(`larger than ${limit >> 20} MiB; save a smaller copy`);
    return api.describe(file, parameters);
  };
  const question = JSON.stringify(parameters);
  const answer = answers.get(question) ?? send();
  answers.set(question, answer);
  try {
    return { name: file.name, ...(await answer) };
  } catch (error) {
    answers.delete(question);
    throw new Error(`${file.name}: ${/** @type {Error} */ (error).message}`, { cause: error });
  }
}

/** @param {FileList | null | undefined} files */
function searchBy(files) {
  const file = files?.[0];
  if (!file) return;
  // Random, so that an address from before a reload never names a newer file.
  const upload = crypto.randomUUID().slice(0, 8);
  uploads.set(upload, { file, answers: new Map() });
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
