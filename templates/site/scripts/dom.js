// Build elements. Strings become text nodes, so a case's name can never become markup.
// A view is drawn anew whenever the address changes, so this keeps no state and compares nothing.

/**
 * Makes an element. An attribute that is false or null is left out, and a function listens for an event.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | null} [attributes]
 * @param {Content[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") {
      element.addEventListener(name.slice("on".length), /** @type {EventListener} */ (value));
    } else if (value === true) {
      element.setAttribute(name, "");
    } else if (value !== false && value != null) {
      element.setAttribute(name, String(value));
    }
  }
  fill(element, children);
  return element;
}

/**
 * Makes an element of a drawing.
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string | number>} attributes
 * @param {Content[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  fill(element, children);
  return element;
}

/**
 * Replaces all that an element holds.
 * @param {Element} element
 * @param {Content[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...flattened(children));
}

/**
 * @param {Content} content
 * @returns {(Node | string)[]}
 */
export function flattened(content) {
  if (Array.isArray(content)) return content.flatMap(flattened);
  return content ? [content] : [];
}

/**
 * Finds an element that must be on the page.
 * @param {string} selector
 */
export function pageElement(selector) {
  const element = document.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`The page has no ${selector}.`);
  return element;
}

/**
 * This does not escape its text. Use it only for the sentences that report/dashboard/words.py rendered.
 * @param {Html} html
 */
export function sentence(html) {
  const element = h("span");
  element.innerHTML = html;
  return element;
}

/**
 * Puts a separator between the items that are not empty.
 * @param {Content[]} items
 * @param {string} separator
 * @returns {Content[]}
 */
export function separated(items, separator) {
  return items.filter(Boolean).map((item, n) => (n === 0 ? item : [separator, item]));
}

/**
 * Lets a long name break after its underscores and slashes.
 * @param {string} name
 * @returns {Content[]}
 */
export function breakable(name) {
  return name.split(/(?<=[_/])/).map((part, n) => (n === 0 ? part : [h("wbr"), part]));
}
