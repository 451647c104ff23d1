// The tables, lists and form fields that the views are made of.

import { fill, flattened, h } from "tracker/dom.js";
import { currentAddressWith, currentRoute, updateView } from "tracker/routes.js";
import { say } from "tracker/words.js";

/**
 * A column with nothing in it is left out. On a phone, each row becomes a card that repeats the titles.
 * @param {Column[]} columns
 * @param {Content[][]} rows
 */
export function table(columns, rows) {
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
export function expandableList(items, atFirst, draw, step = atFirst) {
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
export function dropdown(id, label, choices, chosen, onChoose) {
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
export function checkbox(id, label, isOn, onChange) {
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
export function searchField(label, query, onType) {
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
export function notices(problems) {
  return problems.map((problem) => problem && h("p", { class: "notice", role: "alert" }, problem));
}

/**
 * A closed section, whose content is made when it is first opened.
 * @param {string} summary
 * @param {() => Content} makeContent
 */
export function collapsed(summary, makeContent) {
  const details = h("details", null, h("summary", null, summary));
  details.addEventListener("toggle", () => details.append(h("div", null, makeContent())), { once: true });
  return details;
}

/**
 * A button that takes these keys out of the address, if it has any of them.
 * @param {string[]} keys
 */
export function clearButton(keys) {
  if (keys.length === 0) return null;
  const onclick = () => updateView(Object.fromEntries(keys.map((key) => [key, null])));
  return h("button", { id: "clear", onclick }, say("clear"));
}
