// The grid of cases by nights. Each cell has a sign as well as a colour, and the arrow keys move among them.

// Of several marks for one night, the last in this order is shown. analysis/grid.py has the same order.
const MARK_ORDER = ".smdn=abc123x";
const LEGEND_ORDER = "=123abcxdnms.";

/**
 * A mark's name is both its CSS class and the end of its phrase's key.
 * @type {Record<string, { name: string, sign: string }>}
 */
const MARKS = {
  ".": { name: "none", sign: "" },
  s: { name: "skipped", sign: "–" },
  m: { name: "missing", sign: "?" },
  d: { name: "disturbed", sign: "~" },
  n: { name: "unjudged", sign: "○" },
  "=": { name: "steady", sign: "" },
  a: { name: "better1", sign: "▽" },
  b: { name: "better2", sign: "▽" },
  c: { name: "better3", sign: "▽" },
  1: { name: "worse1", sign: "▲" },
  2: { name: "worse2", sign: "▲" },
  3: { name: "worse3", sign: "▲" },
  x: { name: "failed", sign: "✕" },
};
const TROUBLE_MARKS = /[123xmd]/;
const ROWS_AT_ONCE = 100;

/** @type {Record<string, { down: number, right: number } | undefined>} */
const KEY_MOVES = {
  ArrowUp: { down: -1, right: 0 },
  ArrowDown: { down: 1, right: 0 },
  ArrowLeft: { down: 0, right: -1 },
  ArrowRight: { down: 0, right: 1 },
  Home: { down: 0, right: -Infinity },
  End: { down: 0, right: Infinity },
};

/**
 * The nights that are shown, by number, from `first` up to but not including `end`. There is room for `size`.
 * @typedef {{ first: number, end: number, size: number }} NightPage
 */

/**
 * A case with its mark for each night that is shown.
 * @typedef {{ benchCase: Case, marks: string[], hasOpenIncident: boolean }} GridRow
 */

/**
 * The worst mark of each night, among the case's own and those of its watched metrics.
 * @param {Case} benchCase
 * @param {string | null} metricName The one metric that counts, if the reader chose one.
 * @param {NightPage} page
 */
function worstMarks(benchCase, metricName, page) {
  const metrics = benchCase.metrics.filter(
    (metric) => metric.marks && (!metricName || metric.name === metricName),
  );
  const sources = [benchCase.marks, ...metrics.map((metric) => metric.marks)];
  const worst = [];
  for (let night = page.first; night < page.end; night++) {
    const ranks = sources.map((marks) => MARK_ORDER.indexOf(marks[night]));
    worst.push(MARK_ORDER[Math.max(...ranks)]);
  }
  return worst;
}

function nightsThatFit() {
  if (innerWidth < 700) return 14;
  if (innerWidth < 1100) return 18;
  return 30;
}

/**
 * @param {string | null} lastNight The night that the page ends with, if not the latest.
 * @returns {NightPage}
 */
function nightPage(lastNight) {
  const size = nightsThatFit();
  const last = dashboard.nights.findLastIndex((night) => lastNight === null || night <= lastNight);
  const end = Math.max(0, last) + 1;
  return { first: Math.max(0, end - size), end, size };
}

/** @param {NightPage} page */
function pager({ first, end, size }) {
  const { nights } = dashboard;
  /** @param {number} last The address leaves the latest night out, so that it stays the latest tomorrow. */
  const showUpTo = (last) => updateView({ night: last < nights.length - 1 ? nights[last] : null });
  return h(
    "div",
    { class: "pager" },
    h(
      "button",
      { id: "earlier", disabled: first === 0, onclick: () => showUpTo(first - 1) },
      `← ${say("earlier")}`,
    ),
    h("span", null, `${nights[first]} – ${nights[end - 1]}`),
    h(
      "button",
      { id: "later", disabled: end === nights.length, onclick: () => showUpTo(end - 1 + size) },
      `${say("later")} →`,
    ),
  );
}

/** The keys, by testbed and name, of the cases that an active incident still affects. */
function casesInActiveIncidents() {
  const keys = dashboard.incidents
    .filter(isActive)
    .flatMap(({ testbed, changes }) =>
      changes.filter((change) => !change.recovered_on).map((change) => keyOf(testbed, change.case)),
    );
  return new Set(keys);
}

/**
 * The grid, with its count of cases, its pager and its legend.
 * @param {Case[]} cases
 * @param {URLSearchParams} query
 */
function gridSection(cases, query) {
  const page = nightPage(query.get("night"));
  const metricName = query.get("metric");
  const affected = casesInActiveIncidents();
  let rows = cases
    .filter((benchCase) => !metricName || benchCase.metrics.some((metric) => metric.name === metricName))
    .map((benchCase) => ({
      benchCase,
      marks: worstMarks(benchCase, metricName, page),
      hasOpenIncident: affected.has(keyOf(benchCase.testbed, benchCase.name)),
    }));
  if (query.has("trouble")) {
    rows = rows.filter((row) => row.hasOpenIncident || TROUBLE_MARKS.test(row.marks.at(-1) ?? ""));
  }
  // In a long list the cases with an open incident come first, or the button for more rows could hide them.
  if (rows.length > ROWS_AT_ONCE) {
    rows = [...rows.filter((row) => row.hasOpenIncident), ...rows.filter((row) => !row.hasOpenIncident)];
  }
  const bar = h(
    "div",
    { class: "bar" },
    h("span", { role: "status" }, say("count", { n: rows.length })),
    pager(page),
  );
  if (rows.length === 0) return [bar, h("p", { class: "empty" }, say("no_match"))];
  return [
    bar,
    gridLegend(rows),
    expandableList(rows, ROWS_AT_ONCE, (shown) => grid(shown, page, metricName)),
  ];
}

/** @param {GridRow[]} rows */
function gridLegend(rows) {
  const present = new Set(rows.flatMap((row) => row.marks));
  const items = [...LEGEND_ORDER]
    .filter((mark) => present.has(mark))
    .map((mark) => {
      const { name, sign } = MARKS[mark];
      return h(
        "li",
        null,
        h("span", { class: `cell ${name}`, "aria-hidden": "true" }, sign),
        say(`mark_${name}`),
      );
    });
  return h("ul", { class: "legend" }, items);
}

/**
 * The last figure of the chosen metric, or else of the case's main one. One from an earlier night is dated.
 * @param {Case} benchCase
 * @param {string | null} metricName
 */
function latestFigure(benchCase, metricName) {
  const metric = benchCase.metrics
    .filter((each) => each.latest && (!metricName || each.name === metricName))
    .sort(byImportance)
    .at(0);
  if (!metric?.latest) return null;
  const [stop, value] = metric.latest;
  const { night } = dashboard.tracked[stop];
  return [amount(value, metric.unit), night !== latestNight() && h("time", null, night)];
}

/**
 * @param {GridRow[]} rows
 * @param {NightPage} page
 * @param {string | null} metricName
 */
function grid(rows, page, metricName) {
  const nights = dashboard.nights.slice(page.first, page.end);
  const body = [];
  let caption = "";
  for (const [position, { benchCase, marks }] of rows.entries()) {
    if (benchCase.group !== caption) {
      caption = benchCase.group;
      const heading = h("span", { role: "rowheader" }, caption || say("other_cases"));
      body.push(h("div", { role: "row", class: "group" }, heading));
    }
    // The Tab key reaches only one link of the grid. The arrow keys reach the others.
    const link = caseLink(benchCase, { tabindex: position === 0 ? 0 : -1 });
    body.push(
      h(
        "div",
        { role: "row", class: "line" },
        h("span", { role: "rowheader" }, link),
        nightCells(benchCase, marks, page),
        h("span", { role: "gridcell", class: "latest" }, latestFigure(benchCase, metricName)),
      ),
    );
  }
  const element = h(
    "div",
    { role: "grid", class: "grid", "aria-label": say("cases"), style: `--nights: ${nights.length}` },
    gridHead(nights),
    body,
  );
  element.addEventListener("keydown", (event) => moveFocus(element, event));
  return element;
}

/** @param {string[]} nights */
function gridHead(nights) {
  const headings = nights.map((night, n) => {
    const isNewMonth = n === 0 || night.slice(0, 7) !== nights[n - 1].slice(0, 7);
    const month = new Date(night).toLocaleDateString(language, { month: "short", timeZone: "UTC" });
    const dayOfMonth = night.slice(8);
    return h(
      "span",
      { role: "columnheader", "aria-label": night },
      h("b", null, isNewMonth && month),
      dayOfMonth,
    );
  });
  return h(
    "div",
    { role: "row", class: "head" },
    h("span", { role: "columnheader", "aria-label": say("case") }),
    headings,
    h("span", { role: "columnheader", class: "latest" }, say("last_figure")),
  );
}

/**
 * @param {Case} benchCase
 * @param {string[]} marks
 * @param {NightPage} page
 */
function nightCells(benchCase, marks, page) {
  const ownAddress = caseAddress(benchCase);
  return marks.map((mark, column) => {
    const { name, sign } = MARKS[mark];
    const number = page.first + column;
    const night = dashboard.nights[number];
    const changed = directionOf(mark)
      ? benchCase.metrics.filter((metric) => metric.marks[number] === mark)
      : [];
    const title = joined(
      [night, ...changed.map((metric) => term("metric", metric.name)), say(`mark_${name}`)],
      " · ",
    );
    const href = `${ownAddress}&night=${night}`;
    return h(
      "a",
      { role: "gridcell", class: `cell ${name}`, tabindex: -1, title, "aria-label": title, href },
      sign,
    );
  });
}

/**
 * @param {HTMLElement} gridElement
 * @param {KeyboardEvent} event
 */
function moveFocus(gridElement, event) {
  const move = KEY_MOVES[event.key];
  const current = event.target;
  if (!move || event.altKey || event.metaKey || !(current instanceof HTMLAnchorElement)) return;
  event.preventDefault();
  const rows = [...gridElement.querySelectorAll(".line")];
  const row = rows.findIndex((each) => each.contains(current));
  const column = [...rows[row].querySelectorAll("a")].indexOf(current);
  const nextRow = nearestItem(rows, row + move.down);
  const next = nearestItem([...nextRow.querySelectorAll("a")], column + move.right);
  gridElement.querySelector("[tabindex='0']")?.setAttribute("tabindex", "-1");
  next.tabIndex = 0;
  next.focus();
}

/**
 * The item at a position, or the first or last one if the position lies outside the list.
 * @template Item
 * @param {Item[]} items
 * @param {number} position
 */
function nearestItem(items, position) {
  return items[Math.max(0, Math.min(items.length - 1, position))];
}
