// Finding and making elements. Text goes in as text nodes, so it is never read as markup.

/**
 * The element of index.html that `selector` names.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function find(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} ${selector}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Sets the custom properties that the style sheets size and place an element by.
 * @template {HTMLElement} T
 * @param {T} element
 * @param {Record<string, number>} numbers
 */
export function measured(element, numbers) {
  for (const [name, number] of Object.entries(numbers)) {
    element.style.setProperty(`--${name}`, String(number));
  }
  return element;
}

/** @param {string} name A symbol of index.html. */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.classList.add("icon");
  svg.ariaHidden = "true";
  svg.appendChild(document.createElementNS(namespace, "use")).setAttribute("href", `#i-${name}`);
  return svg;
}

/**
 * Whether a key or a click comes with a modifier that leaves it to the browser.
 * @param {KeyboardEvent | MouseEvent} event
 */
export const isModified = (event) => event.altKey || event.ctrlKey || event.metaKey;
