// The first view: the night's verdict, the open incidents, and the grid with its filters.

import { checkbox, dropdown, expandableList, notices, searchField } from "tracker/controls.js";
import { dashboard, isActive, known, latestNight } from "tracker/data.js";
import { fill, h, sentence, separated } from "tracker/dom.js";
import { AXIS_PREFIX, GRID_ORDERS, gridFilters, gridSection } from "tracker/grid.js";
import { hasEveryWord, naturalOrder, unique } from "tracker/lists.js";
import { netInBrief } from "tracker/net.js";
import { nightPicker } from "tracker/night.js";
import {
  address,
  isOnChosenTestbed,
  onBranch,
  TESTBED_KEY,
  unknownValue,
  updateView,
} from "tracker/routes.js";
import { cardsWithTotals } from "tracker/stacks.js";
import { language, say, term } from "tracker/words.js";

const STALE_DAYS = 3;
const MS_PER_DAY = 24 * 60 * 60 * 1000;

/** @param {URLSearchParams} query */
export async function overviewView(query) {
  const {
    verdict: [sign, verdict],
    commits,
  } = known.words[language];
  const notes = known.words[language].notes.filter(isOnChosenTestbed);
  const ageDays = Math.floor((Date.now() - Date.parse(latestNight())) / MS_PER_DAY);
  const facts = [
    known.isLatest ? say("latest", { night: known.night }) : known.night,
    known.isLatest && ageDays >= STALE_DAYS && say("stale", { n: ageDays.toLocaleString("en") }),
    sentence(commits),
    query.get(TESTBED_KEY) && say("of_all_testbeds"),
  ];
  return [
    nightPicker(),
    h("h1", null, `${sign} ${verdict[0].toUpperCase()}${verdict.slice(1)}`),
    h("p", { class: "muted" }, separated(facts, " · ")),
    known.isLatest && otherBranches(),
    activeIncidents(),
    await netInBrief(),
    notes.length > 0 &&
      h(
        "ul",
        { class: "notes" },
        notes.map((note) => h("li", null, sentence(note.html))),
      ),
    h("section", { id: "cases" }, h("h2", null, say("cases")), filteredGrid(query)),
  ];
}

/** A green page must not hide that another branch is red. */
function otherBranches() {
  const troubled = dashboard.branches.filter(
    (branch) => branch.number !== dashboard.branch.number && /🔴|🟠/.test(branch.verdicts[language][0]),
  );
  /** @param {Branch} branch */
  const item = (branch) => {
    const [sign, verdict] = branch.verdicts[language];
    const link = h("a", { href: address("overview", onBranch(branch)) }, branch.name);
    const night = dashboard.stops.findLast((stop) => stop.branch.number === branch.number)?.night;
    return h("li", null, `${sign} ${say("branch")} `, separated([link, night, verdict], " · "));
  };
  return (
    troubled.length > 0 &&
    expandableList(troubled, 3, (shown) => h("ul", { class: "notes branches" }, shown.map(item)))
  );
}

/** The night's new incidents, and then the known ones. Each list has the worst first. */
function activeIncidents() {
  const active = known.incidents.filter(isActive).filter(isOnChosenTestbed);
  const groups = [
    { title: say("new_incidents"), incidents: active.filter(({ id }) => known.begun.includes(id)) },
    { title: say("known_incidents"), incidents: active.filter(({ id }) => !known.begun.includes(id)) },
  ].filter((group) => group.incidents.length > 0);
  const cardsAtOnce = innerWidth >= 700 && innerWidth < 1100 ? 4 : 3;
  const lists = groups.map(({ title, incidents }) => [
    h("h2", { class: "minor" }, title),
    cardsWithTotals(incidents, cardsAtOnce),
  ]);
  return active.length > 0 && h("section", { "aria-label": say("open_incidents") }, lists);
}

/**
 * The cases that have every value that the address chooses on an axis.
 * @param {Case[]} cases
 * @param {URLSearchParams} query
 * @param {string} [ignoredAxis]
 */
function matchingAxes(cases, query, ignoredAxis) {
  const wanted = [...query]
    .filter(([key]) => key.startsWith(AXIS_PREFIX) && key !== TESTBED_KEY)
    .map(([key, value]) => ({ axis: key.slice(AXIS_PREFIX.length), value }))
    .filter(({ axis }) => axis !== ignoredAxis);
  return cases.filter((benchCase) => wanted.every(({ axis, value }) => benchCase.axes[axis] === value));
}

/**
 * Offers only the values that the other axes leave. An axis with nothing to choose from is not shown.
 * @param {string} axis
 * @param {Case[]} cases
 * @param {URLSearchParams} query
 */
function axisDropdown(axis, cases, query) {
  const key = AXIS_PREFIX + axis;
  const chosen = query.get(key);
  const remaining = matchingAxes(cases, query, axis).map((benchCase) => benchCase.axes[axis]);
  if (chosen) remaining.push(chosen);
  const values = unique(remaining).filter(Boolean).sort(naturalOrder);
  if (!chosen && values.length < 2) return null;
  const choices = [{ value: "", label: say("all") }, ...values.map((value) => ({ value, label: value }))];
  return dropdown(key, term("axis", axis), choices, chosen, (value) => updateView({ [key]: value }));
}

/**
 * Whether a case had any result by the chosen night. A dot is the mark of a night with none.
 * @param {Case} benchCase
 */
function hasAnyMark(benchCase) {
  return [benchCase, ...benchCase.metrics].some(({ marks }) => /[^.]/.test(marks.slice(0, known.number + 1)));
}

/**
 * @param {Case[]} cases
 * @param {string[]} metricNames
 * @param {URLSearchParams} query
 */
function filterProblems(cases, metricNames, query) {
  const ofAxes = gridFilters(query)
    .filter((key) => key.startsWith(AXIS_PREFIX))
    .map((key) => {
      const values = cases.map((benchCase) => benchCase.axes[key.slice(AXIS_PREFIX.length)]);
      return unknownValue(query, key, unique(values).filter(Boolean).sort(naturalOrder));
    });
  return [...ofAxes, unknownValue(query, "metric", metricNames), unknownValue(query, "sort", GRID_ORDERS)];
}

/** @param {URLSearchParams} query */
function filteredGrid(query) {
  const cases = dashboard.cases.filter(hasAnyMark).filter(isOnChosenTestbed);
  const axes = unique(cases.flatMap((benchCase) => Object.keys(benchCase.axes)));
  const watched = cases.flatMap((benchCase) => benchCase.metrics).filter((metric) => metric.marks);
  const metricNames = unique(watched.map((metric) => metric.name));
  const metrics = metricNames.map((name) => ({ value: name, label: term("metric", name) }));
  const orders = GRID_ORDERS.map((value) => ({ value, label: say(`sort_${value}`) }));
  const results = h("div");
  /** @param {URLSearchParams} typed */
  const drawGrid = (typed) => {
    const found = matchingAxes(cases, typed).filter((each) => hasEveryWord(each.name, typed.get("q")));
    fill(results, gridSection(found, typed));
  };
  drawGrid(query);
  /**
   * @param {string} key
   * @param {string} usual The label of the choice that the address leaves out.
   * @param {Choice[]} choices
   */
  const choice = (key, usual, choices) =>
    dropdown(key, say(key), [{ value: "", label: usual }, ...choices], query.get(key), (value) =>
      updateView({ [key]: value }),
    );
  const filters = [
    searchField(say("search"), query, drawGrid),
    axes.map((axis) => axisDropdown(axis, cases, query)),
    choice("metric", say("worst"), metrics),
    choice("sort", say("sort_name"), orders),
    checkbox("trouble", say("only_trouble"), query.has("trouble"), (isOn) =>
      updateView({ trouble: isOn && "1" }),
    ),
  ];
  return [
    notices(filterProblems(cases, metricNames, query)),
    h("div", { class: "filters" }, filters),
    results,
  ];
}
