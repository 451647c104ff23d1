// Build elements. Strings become text nodes, so a case's name can never become markup.

/**
 * Makes an element. An attribute that is false or null is left out, and a function listens for an event.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | null} [attributes]
 * @param {Content[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function h(tag, attributes, ...children) {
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
 * Replaces all that an element holds.
 * @param {Element} element
 * @param {Content[]} children
 */
function fill(element, ...children) {
  element.replaceChildren(...flattened(children));
}

/**
 * @param {Content} content
 * @returns {(Node | string)[]}
 */
function flattened(content) {
  if (Array.isArray(content)) return content.flatMap(flattened);
  return content ? [content] : [];
}

/**
 * Finds an element that must be on the page.
 * @param {string} selector
 */
function pageElement(selector) {
  const element = document.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`The page has no ${selector}.`);
  return element;
}

/**
 * This does not escape its text. Use it only for the sentences that report/dashboard/words.py rendered.
 * @param {Html} html
 */
function sentence(html) {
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
function separated(items, separator) {
  return items.filter(Boolean).map((item, n) => (n === 0 ? item : [separator, item]));
}

/**
 * Lets a long name break after its underscores and slashes.
 * @param {string} name
 * @returns {Content[]}
 */
function breakable(name) {
  return name.split(/(?<=[_/])/).map((part, n) => (n === 0 ? part : [h("wbr"), part]));
}

/**
 * A column with nothing in it is left out. On a phone, each row becomes a card that repeats the titles.
 * @param {Column[]} columns
 * @param {Content[][]} rows
 */
function table(columns, rows) {
  const shown = columns
    .map((column, position) => ({
      title: column.title,
      className: column.isNumber ? "number" : null,
      position,
    }))
    .filter(({ position }) => rows.some((row) => flattened(row[position]).length > 0));
  const headings = shown.map(({ title, className }) => h("th", { scope: "col", class: className }, title));
  const body = rows.map((row) => {
    // A row with one cell is a remark between the others.
    if (row.length === 1 && columns.length > 1) {
      return h("tr", { class: "between" }, h("td", { colspan: shown.length }, row));
    }
    const cells = shown.map(({ title, className, position }) =>
      h("td", { class: className, "data-title": title }, row[position]),
    );
    return h("tr", null, cells);
  });
  const head = h("thead", null, h("tr", null, headings));
  return h("div", { class: "table" }, h("table", null, head, h("tbody", null, body)));
}

/**
 * How many items each list shows, so that it is just as long when the reader comes back to it.
 * @type {Map<string, number>}
 */
const shownCounts = new Map();

/**
 * Shows the first items, and a button that shows more.
 * @template Item
 * @param {Item[]} items
 * @param {number} atFirst
 * @param {(shown: Item[]) => Content} draw
 * @param {number} [step]
 */
function expandableList(items, atFirst, draw, step = atFirst) {
  const box = h("div");
  const key = [location.hash, atFirst, items.length].join();
  let count = shownCounts.get(key) ?? atFirst;

  function redraw() {
    shownCounts.set(key, count);
    const left = items.length - count;
    const button =
      left > 0 ? h("button", { class: "more", onclick: showMore }, say("more", { n: left })) : null;
    fill(box, draw(items.slice(0, count)), button);
    return button;
  }

  function showMore() {
    count += step;
    const button = redraw();
    const lastLink = [...box.querySelectorAll("a")].at(-1);
    (button ?? lastLink)?.focus({ preventScroll: true });
  }

  redraw();
  return box;
}

/**
 * @param {string} id
 * @param {string} label
 * @param {Choice[]} choices
 * @param {string | null} chosen
 * @param {(value: string) => void} onChoose
 */
function dropdown(id, label, choices, chosen, onChoose) {
  const options = choices.map((each) =>
    h("option", { value: each.value, selected: each.value === chosen }, each.label),
  );
  const select = h("select", { id }, options);
  select.addEventListener("change", () => onChoose(select.value));
  return h("div", { class: "field" }, h("label", { for: id }, label), select);
}

/**
 * @param {string} id
 * @param {string} label
 * @param {boolean} isOn
 * @param {(isOn: boolean) => void} onChange
 */
function checkbox(id, label, isOn, onChange) {
  const box = h("input", { id, type: "checkbox", checked: isOn });
  box.addEventListener("change", () => onChange(box.checked));
  return h("label", { class: "chip" }, box, label);
}

/**
 * A box that reports every keystroke. The text goes into the address, but not into the browser's history.
 * @param {string} label
 * @param {URLSearchParams} query
 * @param {(query: URLSearchParams) => void} onType
 */
function searchField(label, query, onType) {
  const box = h("input", { id: "search", type: "search", value: query.get("q") });
  box.addEventListener("input", () => {
    history.replaceState({}, "", currentAddressWith({ q: box.value }));
    onType(currentRoute().query);
  });
  return h("div", { class: "field wide" }, h("label", { for: "search" }, label), box);
}

/**
 * Says what is wrong with the address, above a view that could be shown all the same.
 * @param {OptionalText[]} problems
 */
function notices(problems) {
  return problems.map((problem) => problem && h("p", { class: "notice", role: "alert" }, problem));
}

/**
 * A closed section, whose content is made when it is first opened.
 * @param {string} summary
 * @param {() => Content} makeContent
 */
function collapsed(summary, makeContent) {
  const details = h("details", null, h("summary", null, summary));
  details.addEventListener("toggle", () => details.append(h("div", null, makeContent())), { once: true });
  return details;
}
