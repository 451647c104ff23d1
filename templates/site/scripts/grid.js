// The grid of cases by nights. Each cell has a sign as well as a colour, and the arrow keys move among them.

import { clearButton, expandableList } from "tracker/controls.js";
import { byImportance, dashboard, directionOf, isActive, known, relativeSize } from "tracker/data.js";
import { h } from "tracker/dom.js";
import { amount, percentChange } from "tracker/figures.js";
import { caseLink, SIGNS } from "tracker/labels.js";
import { joined, keyOf, unique } from "tracker/lists.js";
import { chooseNight } from "tracker/night.js";
import { caseAddress, TESTBED_KEY, updateView } from "tracker/routes.js";
import { language, say, term } from "tracker/words.js";

// Of several marks for one night, the last in this order is shown, as in analysis/dashboard/cases.py.
const MARK_ORDER = ".semdn=abc123x";
const LEGEND_ORDER = "=123abcxdnmes.";

/**
 * A mark's name is both its CSS class and the end of its phrase's key.
 * @type {Record<string, { name: string, sign: string }>}
 */
const MARKS = {
  ".": { name: "none", sign: "" },
  s: { name: "skipped", sign: "–" },
  e: { name: "excluded", sign: "⊘" },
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
export const GRID_ORDERS = ["worst", "best"];
const GRID_FILTERS = ["q", "metric", "trouble", "sort"];
// In the address an axis is `by.NAME`, so that it cannot be mistaken for another key.
export const AXIS_PREFIX = "by.";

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
 * A case with its mark for each night that is shown, and the metric whose figure stands beside them.
 * @typedef {{ benchCase: Case, marks: string[], metric: Metric | undefined, hasOpenIncident: boolean }} GridRow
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
  if (innerWidth < 900) return 14;
  if (innerWidth < 1100) return 18;
  return 30;
}

/**
 * The page ends with the chosen night.
 * @returns {NightPage}
 */
function nightPage() {
  const size = nightsThatFit();
  const end = known.number + 1;
  return { first: Math.max(0, end - size), end, size };
}

/** @param {NightPage} page */
function pager({ first, end, size }) {
  const { nights } = dashboard;
  /** @param {number} last */
  const showUpTo = (last) => chooseNight(nights[last]);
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

/**
 * The keys, by testbed and name, of the cases that an active incident still affects.
 * @param {string | null} metricName The one metric that counts. A failure counts for every metric.
 */
function casesInActiveIncidents(metricName) {
  const keys = known.incidents.filter(isActive).flatMap(({ testbed, changes }) =>
    changes
      .filter((change) => !change.recovered_on)
      .filter((change) => !metricName || change.metric === null || change.metric === metricName)
      .map((change) => keyOf(testbed, change.case)),
  );
  return new Set(keys);
}

/**
 * How much worse than its baseline a metric was on the chosen night, as a share. It is negative if better.
 * @param {Metric | undefined} metric
 */
function worsening(metric) {
  if (!metric) return null;
  const [before, after] = [known.baselines[metric.track], known.values[metric.track]];
  if (before === null || after === null) return null;
  const isWorse = metric.better === "lower" ? after > before : after < before;
  return (isWorse ? 1 : -1) * relativeSize({ before, after });
}

/**
 * The metric whose figure a row gives: the one that moved most the way of its mark, or else the main one.
 * @param {Case} benchCase
 * @param {string | null} metricName
 */
function shownMetric(benchCase, metricName) {
  const metrics = benchCase.metrics
    .filter((metric) => known.values[metric.track] !== null && (!metricName || metric.name === metricName))
    .sort(byImportance);
  for (const direction of ["worse", "better"]) {
    const moved = metrics.filter((metric) => directionOf(metric.marks.charAt(known.number)) === direction);
    moved.sort((one, other) => Math.abs(worsening(other) ?? 0) - Math.abs(worsening(one) ?? 0));
    if (moved.length > 0) return moved[0];
  }
  return metrics.find((metric) => !metric.secondary && worsening(metric) !== null) ?? metrics.at(0);
}

/**
 * A failure is worse than any figure. A case with no change to show comes last in either order.
 * @param {GridRow[]} rows
 * @param {1 | -1} sign It is 1 to put the worst first.
 */
function sortedByChange(rows, sign) {
  /** @param {GridRow} row */
  const change = (row) => (row.marks.at(-1) === "x" ? Number.MAX_SAFE_INTEGER : worsening(row.metric));
  const sorted = rows
    .filter((row) => change(row) !== null)
    .sort((one, other) => sign * ((change(other) ?? 0) - (change(one) ?? 0)));
  return [...sorted, ...rows.filter((row) => change(row) === null)];
}

/**
 * The grid, with its count of cases, its pager and its legend.
 * @param {Case[]} cases
 * @param {URLSearchParams} query
 */
export function gridSection(cases, query) {
  const page = nightPage();
  const metricName = query.get("metric");
  const order = GRID_ORDERS.find((each) => each === query.get("sort"));
  const affected = casesInActiveIncidents(metricName);
  let rows = cases
    .filter((benchCase) => !metricName || benchCase.metrics.some((metric) => metric.name === metricName))
    .map((benchCase) => ({
      benchCase,
      marks: worstMarks(benchCase, metricName, page),
      metric: shownMetric(benchCase, metricName),
      hasOpenIncident: affected.has(keyOf(benchCase.testbed, benchCase.name)),
    }));
  if (query.has("trouble")) {
    rows = rows.filter((row) => row.hasOpenIncident || TROUBLE_MARKS.test(row.marks.at(-1) ?? ""));
  }
  if (order) {
    rows = sortedByChange(rows, order === "worst" ? 1 : -1);
  } else if (rows.length > ROWS_AT_ONCE) {
    // In a long list the cases with an open incident come first, or the button for more rows could hide them.
    rows = [...rows.filter((row) => row.hasOpenIncident), ...rows.filter((row) => !row.hasOpenIncident)];
  }
  const count = h("span", { role: "status" }, say("count", { n: rows.length }));
  const bar = h("div", { class: "bar" }, count, clearButton(gridFilters(query)), pager(page));
  if (rows.length === 0) return [bar, h("p", { class: "empty" }, say("no_match"))];
  // A list that does not fit at once begins with half as many, since its cells take most of the time to open.
  const atFirst = rows.length > ROWS_AT_ONCE ? ROWS_AT_ONCE / 2 : ROWS_AT_ONCE;
  return [
    bar,
    gridLegend(rows),
    expandableList(rows, atFirst, (shown) => grid(shown, page, order), ROWS_AT_ONCE),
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
 * A row's figure and its change, at the night's last commit. A figure from an earlier night is dated.
 * @param {GridRow} row
 * @param {boolean} isNamed Whether to name the metric.
 */
function figureCellsOfRow({ metric, marks }, isNamed) {
  /** @type {Content} */
  let latest = null;
  /** @type {Content} */
  let change = null;
  if (metric) {
    const [value, baseline] = [known.values[metric.track], known.baselines[metric.track]];
    const lastMeasured = metric.marks.slice(0, known.number + 1).search(/[^.]\.*$/);
    const isOld = lastMeasured >= 0 && lastMeasured < known.number;
    const remark = joined(
      [isNamed && term("metric", metric.name), isOld && dashboard.nights[lastMeasured]],
      " · ",
    );
    latest = [amount(value, metric.unit), remark && h("small", { title: remark }, remark)];
    const direction = metric.marks && directionOf(known.verdicts[metric.track]);
    const title = baseline !== null && say("baseline_is", { amount: amount(baseline, metric.unit, value) });
    const text = joined([direction && SIGNS[direction], percentChange(baseline, value)], " ");
    change = h("span", { class: direction && `way ${direction}`, title }, text);
  }
  if (marks.at(-1) === "x")
    change = h("span", { class: "way failed" }, `${SIGNS.failed} ${say("mark_failed")}`);
  return [
    h("span", { role: "gridcell", class: "latest" }, latest),
    h("span", { role: "gridcell", class: "percent" }, change),
  ];
}

/**
 * @param {GridRow[]} rows
 * @param {NightPage} page
 * @param {string | undefined} order Rows that are sorted by their change stand under no captions.
 */
function grid(rows, page, order) {
  const hasSeveralMetrics = unique(rows.flatMap((row) => row.metric?.name ?? [])).length > 1;
  const nights = dashboard.nights.slice(page.first, page.end);
  const body = [];
  let caption = "";
  for (const [position, row] of rows.entries()) {
    const { benchCase, marks } = row;
    if (!order && benchCase.group !== caption) {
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
        figureCellsOfRow(row, hasSeveralMetrics),
      ),
    );
  }
  const element = h(
    "div",
    { role: "grid", class: "grid", "aria-label": say("cases"), style: `--nights: ${nights.length}` },
    gridHead(nights, order),
    body,
  );
  element.addEventListener("keydown", (event) => moveFocus(element, event));
  return element;
}

/**
 * @param {string[]} nights
 * @param {string | undefined} order
 */
function gridHead(nights, order) {
  const headings = nights.map((night, n) => {
    const isNewMonth = n === 0 || night.slice(0, 7) !== nights[n - 1].slice(0, 7);
    const month = new Date(night).toLocaleDateString(language, { month: "short", timeZone: "UTC" });
    const dayOfMonth = night.slice(8);
    // Without a mouse, the date field does what these buttons do.
    const label = say("show_night", { night });
    const button = h(
      "button",
      {
        id: `night-${night}`,
        tabindex: -1,
        title: label,
        "aria-label": label,
        onclick: () => chooseNight(night),
      },
      h("b", null, isNewMonth && month),
      dayOfMonth,
    );
    return h("span", { role: "columnheader", class: night === known.night ? "day chosen" : "day" }, button);
  });
  const sortButton = h(
    "button",
    { id: "by-change", tabindex: -1, onclick: () => updateView({ sort: order !== "worst" && "worst" }) },
    `${say("against_baseline")} ${{ worst: "↓", best: "↑" }[order ?? ""] ?? "↕"}`,
  );
  return h(
    "div",
    { role: "row", class: "head" },
    h("span", { role: "columnheader", "aria-label": say("case") }),
    headings,
    h("span", { role: "columnheader", class: "latest" }, say("last_figure")),
    h("span", { role: "columnheader", class: "percent" }, sortButton),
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
    const href = `${ownAddress}&mark=${night}`;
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

/**
 * The keys of the address that filter or sort the grid.
 * @param {URLSearchParams} query
 */
export function gridFilters(query) {
  const keys = unique([...query.keys()]).filter((key) => key !== TESTBED_KEY);
  return keys.filter((key) => GRID_FILTERS.includes(key) || key.startsWith(AXIS_PREFIX));
}
