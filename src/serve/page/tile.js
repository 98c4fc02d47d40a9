// One photo in the grid.

import { go, isVisual, link, startingFrom } from "./address.js";
import { icon, isModified, make, measured } from "./dom.js";
import { MARKS, toggle } from "./marks.js";
import { fileName, picture } from "./picture.js";

/**
 * @import { Query } from "./address.js"
 * @import { Hit } from "./api.js"
 */

export class Tile {
  /** @param {Hit} hit */
  constructor(hit) {
    const name = fileName(hit);
    /** @type {(action: string, title: string, onclick: () => void) => HTMLButtonElement} */
    const button = (action, title, onclick) =>
      make(
        "button",
        { name: action, title, ariaLabel: `${title}: ${name}`, onclick },
        icon(action),
      );

    this.hit = hit;
    this.score = make("span", { className: "score" });
    this.link = make("a", { draggable: false }, picture(hit, "thumbnail"));
    this.link.ariaLabel = `Search by ${name}${hit.missing ? " (unplugged or moved)" : ""}`;
    this.link.onclick = (event) => {
      if (isModified(event) || event.shiftKey) return;
      event.preventDefault();
      go(startingFrom({ photo: hit.id }));
    };
    this.buttons = {
      like: button("like", "Like", () => toggle("like", hit.id)),
      unlike: button("unlike", "Unlike", () => toggle("unlike", hit.id)),
      open: button("open", "Open", () => go({ open: hit.id }, "detail")),
    };
    this.element = make(
      "li",
      { className: "tile" },
      this.link,
      make("div", { className: "actions" }, ...Object.values(this.buttons)),
      make("p", {}, make("span", { className: "name" }, name), this.score),
    );
    this.element.dataset.id = hit.id;
    measured(this.element, { ratio: hit.width / hit.height });
    this.setTabStop(false);
  }

  /**
   * Whether this tile can go on showing `hit`.
   * @param {Hit} hit
   */
  suits({ content, missing }) {
    return content === this.hit.content && missing === Boolean(this.link.querySelector(".absent"));
  }

  /**
   * @param {Hit} hit
   * @param {Query} query
   */
  update(hit, query) {
    this.hit = hit;
    this.link.href = link(startingFrom({ photo: hit.id }));
    this.score.textContent = isVisual(query) ? hit.score.toFixed(3) : "";
    for (const mark of MARKS) this.buttons[mark].ariaPressed = `${query[mark].includes(hit.id)}`;
    return this;
  }

  /**
   * Tab visits one tile, and the arrow keys the others.
   * @param {boolean} isStop
   */
  setTabStop(isStop) {
    for (const part of [this.link, ...Object.values(this.buttons)]) part.tabIndex = isStop ? 0 : -1;
  }
}
