// The first view: the night's verdict, the open incidents, and the grid with its filters.

const STALE_DAYS = 3;
const MS_PER_DAY = 24 * 60 * 60 * 1000;
// In the address an axis is `by.NAME`, so that it cannot be mistaken for another key.
const AXIS_PREFIX = "by.";

/** @param {URLSearchParams} query */
function overviewView(query) {
  const {
    verdict: [sign, verdict],
    commits,
    notes,
  } = words();
  const active = dashboard.incidents.filter(isActive);
  const ageDays = Math.floor((Date.now() - Date.parse(latestNight())) / MS_PER_DAY);
  const facts = [
    say("latest", { night: latestNight() }),
    ageDays >= STALE_DAYS && say("stale", { n: ageDays.toLocaleString("en") }),
    sentence(commits),
  ];
  const cardsAtOnce = innerWidth < 1100 ? 4 : 6;
  return [
    h("h1", null, `${sign} ${verdict[0].toUpperCase()}${verdict.slice(1)}`),
    h("p", { class: "muted" }, separated(facts, " · ")),
    active.length > 0 &&
      h(
        "section",
        { "aria-label": say("open_incidents") },
        expandableList(active, cardsAtOnce, incidentCards),
      ),
    notes.length > 0 &&
      h(
        "ul",
        { class: "notes" },
        notes.map((note) => h("li", null, sentence(note))),
      ),
    h("h2", null, say("cases")),
    filteredGrid(query),
  ];
}

/**
 * @param {Case} benchCase
 * @returns {Record<string, string>}
 */
function axesOf(benchCase) {
  return dashboard.hasSeveralTestbeds ? { ...benchCase.axes, testbed: benchCase.testbed } : benchCase.axes;
}

/**
 * The cases that have every value that the address chooses on an axis.
 * @param {Case[]} cases
 * @param {URLSearchParams} query
 * @param {string} [ignoredAxis]
 */
function matchingAxes(cases, query, ignoredAxis) {
  const wanted = [...query]
    .filter(([key]) => key.startsWith(AXIS_PREFIX))
    .map(([key, value]) => ({ axis: key.slice(AXIS_PREFIX.length), value }))
    .filter(({ axis }) => axis !== ignoredAxis);
  return cases.filter((benchCase) => wanted.every(({ axis, value }) => axesOf(benchCase)[axis] === value));
}

/**
 * The cases whose names contain every word of a search.
 * @param {Case[]} cases
 * @param {string} search
 */
function matchingSearch(cases, search) {
  const parts = search.toLowerCase().split(/[\s*]+/);
  return cases.filter((benchCase) => parts.every((part) => benchCase.name.toLowerCase().includes(part)));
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
  const remaining = matchingAxes(cases, query, axis).map((benchCase) => axesOf(benchCase)[axis]);
  if (chosen) remaining.push(chosen);
  const values = unique(remaining).filter(Boolean).sort(naturalOrder);
  if (!chosen && values.length < 2) return null;
  const choices = [{ value: "", label: say("all") }, ...values.map((value) => ({ value, label: value }))];
  return dropdown(key, term("axis", axis), choices, chosen, (value) => updateView({ [key]: value }));
}

/**
 * @param {Case[]} cases
 * @param {URLSearchParams} query
 */
function metricDropdown(cases, query) {
  const watched = cases.flatMap((benchCase) => benchCase.metrics).filter((metric) => metric.marks);
  const choices = [
    { value: "", label: say("worst") },
    ...unique(watched.map((metric) => metric.name)).map((name) => ({
      value: name,
      label: term("metric", name),
    })),
  ];
  return dropdown("metric", say("metric"), choices, query.get("metric"), (metric) => updateView({ metric }));
}

/**
 * A dot is the mark of a night with no result.
 * @param {Case} benchCase
 */
function hasAnyMark(benchCase) {
  return [benchCase, ...benchCase.metrics].some(({ marks }) => /[^.]/.test(marks));
}

/** @param {URLSearchParams} query */
function filteredGrid(query) {
  const cases = dashboard.cases.filter(hasAnyMark);
  const axes = unique(cases.flatMap((benchCase) => Object.keys(axesOf(benchCase))));
  const results = h("div");
  const searchBox = h("input", { id: "search", type: "search", value: query.get("q") });
  /** @param {string} search */
  const drawGrid = (search) =>
    fill(results, gridSection(matchingSearch(matchingAxes(cases, query), search), query));
  // Typing draws only the grid again, and adds nothing to the browser's history.
  searchBox.addEventListener("input", () => {
    history.replaceState({}, "", currentAddressWith({ q: searchBox.value }));
    drawGrid(searchBox.value);
  });
  drawGrid(query.get("q") ?? "");
  const filters = [
    h("div", { class: "field wide" }, h("label", { for: "search" }, say("search")), searchBox),
    axes.map((axis) => axisDropdown(axis, cases, query)),
    metricDropdown(cases, query),
    checkbox("trouble", say("only_trouble"), query.has("trouble"), (isOn) =>
      updateView({ trouble: isOn && "1" }),
    ),
  ];
  return [h("div", { class: "filters" }, filters), results];
}
