// Build elements. Strings become text nodes, so a case's name can never become markup.

function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

// Only for the sentences that report/dashboard/words.py rendered.
function sentence(html) {
  const element = h("span");
  element.innerHTML = html;
  return element;
}

function between(items, separator) {
  return items.filter(Boolean).flatMap((item, n) => (n ? [separator, item] : [item]));
}

// A long name breaks at its underscores.
function breakable(name) {
  return name.split(/(?<=[_/])/).flatMap((part, n) => (n ? [h("wbr"), part] : [part]));
}

// A column is a heading, or {title, number: true}. On a phone each row becomes a card that repeats them.
// One with nothing in it is left out.
function table(allColumns, allRows) {
  const isUsed = (_, n) => allRows.some((row) => [row[n]].flat(Infinity).some(Boolean));
  const [columns, rows] = [allColumns.filter(isUsed), allRows.map((row) => row.filter(isUsed))];
  const title = (column) => column.title ?? column;
  const kind = (column) => column.number && "number";
  const head = columns.map((column) => h("th", { scope: "col", class: kind(column) }, title(column)));
  const cell = (content, n) => h("td", { class: kind(columns[n]), "data-title": title(columns[n]) }, content);
  const body = h("tbody", null, rows.map((row) => h("tr", null, row.map(cell))));
  return h("div", { class: "table" }, h("table", null, h("thead", null, h("tr", null, head)), body));
}

const unfolded = new Map(); // how many items each list shows, for the way back

// The first `step` items, with a button for as many again.
function inSteps(items, step, draw) {
  const box = h("div");
  const key = [location.hash, step, items.length].join();
  const show = (count) => {
    unfolded.set(key, count);
    const left = items.length - count;
    const more = () => (show(count + step).querySelector(".more") ?? [...box.querySelectorAll("a")].pop())?.focus({ preventScroll: true });
    return fill(box, draw(items.slice(0, count)), left > 0 && h("button", { class: "more", onclick: more }, say("more", { n: left })));
  };
  return show(unfolded.get(key) ?? step);
}

// `options` are [value, label] pairs.
function chooser(id, label, options, chosen, choose) {
  const items = options.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return h("div", { class: "field" }, h("label", { for: id }, label), h("select", { id, onchange: (event) => choose(event.target.value) }, items));
}

function toggle(id, label, isOn, change) {
  const box = h("input", { id, type: "checkbox", checked: isOn, onchange: (event) => change(event.target.checked) });
  return h("label", { class: "chip" }, box, label);
}

// What is inside is made when the fold is first opened.
function fold(summary, make) {
  const ontoggle = ({ target }) => target.children.length === 1 && target.append(h("div", null, make()));
  return h("details", { ontoggle }, h("summary", null, summary));
}

function natural(one, other) {
  return one.localeCompare(other, "en", { numeric: true });
}
