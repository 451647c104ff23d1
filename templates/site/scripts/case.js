// The view of one case: a chart for each metric, similar cases to lay over it, and a table of its results.

import { OVERLAY_STYLES } from "tracker/charts.js";
import { checkbox, collapsed, expandableList, notices, table } from "tracker/controls.js";
import {
  dashboard,
  findCase,
  incidentsOf,
  isActive,
  isFailure,
  isOnBranch,
  known,
  loadSeries,
  namedCommit,
  relativeSize,
} from "tracker/data.js";
import { breakable, h, sentence, separated } from "tracker/dom.js";
import { amount, percentChange } from "tracker/figures.js";
import { largestChange } from "tracker/incidents.js";
import { changedFactText, commitLink, failureLabel, notFound, withDirection } from "tracker/labels.js";
import { clipped, naturalOrder, unique } from "tracker/lists.js";
import { pickerIfNeeded } from "tracker/night.js";
import { compareWithPreviousAddress, unknownValue, updateView } from "tracker/routes.js";
import { metricTitle, seriesChart, seriesLegend, stopsOf } from "tracker/series.js";
import { cardsWithTotals } from "tracker/stacks.js";
import { say, term, words } from "tracker/words.js";

const SIBLINGS_AT_ONCE = 20;
const NO_SIBLING = "none";

/**
 * What can be laid over a case: another case, or the same one on another branch or at a tag.
 * @typedef {object} Sibling
 * @property {Case} benchCase
 * @property {Branch} [branch]
 * @property {Commit} [tagged]
 * @property {string} key Its name in the address.
 * @property {string} label The word, the testbed, the branch or the tag that differs.
 * @property {number} position Which word differs. The others count as coming after the last word.
 */

/**
 * A sibling that the reader chose.
 * @typedef {Omit<Overlay, "series"> & { allSeries: Series[] }} OverlaidCase
 */

/**
 * The cases whose names differ from this one's in one word, and the same case on other testbeds.
 * @param {Case} benchCase
 */
function siblingsOf(benchCase) {
  const ownWords = benchCase.name.split(/[_/]/);
  const ownMetrics = new Set(benchCase.metrics.map((metric) => metric.name));
  /** @type {Sibling[]} */
  const siblings = [];
  for (const other of dashboard.cases) {
    if (!other.metrics.some((metric) => known.values[metric.track] !== null && ownMetrics.has(metric.name)))
      continue;
    if (other.testbed === benchCase.testbed) {
      const otherWords = other.name.split(/[_/]/);
      const position = onlyDifference(ownWords, otherWords);
      if (position !== null)
        siblings.push({ benchCase: other, key: other.name, label: otherWords[position], position });
    } else if (other.name === benchCase.name) {
      siblings.push({
        benchCase: other,
        key: `@${other.testbed}`,
        label: other.testbed,
        position: ownWords.length,
      });
    }
  }
  return siblings.sort((one, other) => one.position - other.position || naturalOrder(one.label, other.label));
}

/**
 * The same case on each other branch that has it, and at each tag.
 * @param {Case} benchCase
 * @returns {Sibling[]}
 */
function branchesAndTagsOf(benchCase) {
  const same = { benchCase, position: Infinity };
  const branches = dashboard.branches
    .filter((branch) => branch.number !== dashboard.branch.number && branch.cases.includes(benchCase.number))
    .map((branch) => ({ ...same, branch, key: `branch:${branch.name}`, label: branch.name }));
  const tags = dashboard.tags.flatMap(({ name }) => {
    const tagged = namedCommit(name);
    if (!tagged) return [];
    const { branch } = dashboard.stops[tagged.lastStop];
    return [{ ...same, branch, tagged, key: `tag:${name}`, label: say("tag", { name }) }];
  });
  return [...branches, ...tags];
}

/**
 * The position of the only word in which two names of several words differ, or null.
 * @param {string[]} one
 * @param {string[]} other
 */
function onlyDifference(one, other) {
  if (one.length < 2 || one.length !== other.length) return null;
  const positions = [...one.keys()].filter((n) => one[n] !== other[n]);
  return positions.length === 1 ? positions[0] : null;
}

/**
 * @param {Sibling[]} siblings
 * @param {Sibling[]} chosen
 * @param {boolean} isRelative
 */
function overlayChoices(siblings, chosen, isRelative) {
  if (siblings.length === 0) return null;
  const chosenKeys = chosen.map((sibling) => sibling.key);
  /** @param {Sibling} sibling */
  const chip = ({ key, label }) =>
    checkbox(`with-${key}`, label, chosenKeys.includes(key), (isOn) => {
      // When the line styles run out, the oldest choice is dropped.
      if (isOn) updateView({ with: [...chosenKeys, key].slice(-OVERLAY_STYLES.length) });
      else if (chosenKeys.length > 1) updateView({ with: chosenKeys.filter((each) => each !== key) });
      else updateView({ with: dashboard.branch.number > 0 && NO_SIBLING });
    });
  // In a long list the chosen ones come first, or the button for more could hide them.
  const ordered = siblings.length > SIBLINGS_AT_ONCE ? unique([...chosen, ...siblings]) : siblings;
  return h(
    "fieldset",
    null,
    h("legend", null, say("overlay")),
    expandableList(ordered, SIBLINGS_AT_ONCE, (shown) => h("div", { class: "chips" }, shown.map(chip))),
    chosen.length > 0 &&
      checkbox("relative", say("relative"), isRelative, (isOn) => updateView({ relative: isOn && "1" })),
  );
}

/**
 * @param {Series} series
 * @param {number} stop
 */
function figureCell(series, stop) {
  const point = series.points.find((each) => each.stop === stop);
  if (!point) return null;
  const text = amount(point.value, series.metric.unit);
  if (!point.direction) return text;
  const baseline = say("baseline_is", { amount: amount(point.baseline, series.metric.unit, point.value) });
  const change = withDirection(percentChange(point.baseline, point.value), point.direction);
  return [text, " ", change, h("small", { class: "below" }, baseline)];
}

/**
 * Why a result cannot be used, and what changed in the environment.
 * @param {CaseHistory} caseHistory
 * @param {number} stop
 */
function remarksCell(caseHistory, stop) {
  /** @type {Content[]} */
  const remarks = [];
  const unusable = caseHistory.lapses.find((result) => result.stop === stop);
  if (unusable) {
    if (isFailure(unusable)) remarks.push(failureLabel(unusable.status));
    else if (unusable.status !== "ok") remarks.push(term("status", unusable.status));
    const reason = words().reasons[unusable.reason];
    if (reason) remarks.push(sentence(reason));
  }
  const exclusion = caseHistory.exclusions.find((each) => each.stop === stop);
  if (exclusion) remarks.push(sentence(words().decisions[exclusion.decision]));
  const differences = caseHistory.changes.find((change) => change.stop === stop)?.differences ?? [];
  for (const difference of differences) remarks.push(`◆ ${changedFactText(difference)}`);
  return separated(remarks, " · ");
}

/**
 * @param {CaseHistory} caseHistory
 * @param {Series[]} allSeries
 */
function resultsTable(caseHistory, allSeries) {
  const others = [...caseHistory.lapses, ...caseHistory.exclusions].map((result) => result.stop);
  const stops = unique([...allSeries.flatMap(stopsOf), ...others]);
  stops.sort((one, other) => one - other);
  const columns = [
    { title: say("night") },
    { title: say("branch") },
    { title: say("commit") },
    ...allSeries.map((series) => ({ title: term("metric", series.metric.name), isNumber: true })),
    { title: say("remarks") },
  ];
  /** @param {number} stop */
  const row = (stop) => {
    const { night, commit, branch } = dashboard.stops[stop];
    return [
      h("time", null, night),
      dashboard.branch.number > 0 && branch.name,
      [commitLink(commit.sha, compareWithPreviousAddress(stop, stops)), " ", clipped(commit.subject, 60)],
      ...allSeries.map((series) => figureCell(series, stop)),
      remarksCell(caseHistory, stop),
    ];
  };
  return expandableList(stops.toReversed(), 30, (shown) => table(columns, shown.map(row)));
}

/**
 * @param {Sibling} sibling
 * @param {LineStyle} style
 * @returns {Promise<OverlaidCase>}
 */
async function loadOverlaidCase({ benchCase, branch, tagged, label }, style) {
  const { allSeries } = await loadSeries(benchCase, branch);
  /** @param {Point[]} points */
  const shown = (points) => {
    if (tagged) return points.filter((point) => dashboard.stops[point.stop].commit === tagged);
    if (!branch) return points;
    // Another branch's line begins at the last point that the two share.
    const fork = points.findLastIndex((point) => isOnBranch(dashboard.stops[point.stop], dashboard.branch));
    return points.slice(Math.max(0, fork));
  };
  const own = allSeries.map((series) => ({ ...series, points: shown(series.points) }));
  return {
    label,
    style,
    isLevel: Boolean(tagged),
    allSeries: own.filter((series) => series.points.length > 0),
  };
}

/**
 * @param {Metric} metric
 * @param {OverlaidCase[]} overlaidCases
 * @returns {Overlay[]}
 */
function overlaysOf(metric, overlaidCases) {
  return overlaidCases.flatMap(({ allSeries, ...shown }) =>
    allSeries
      .filter((series) => series.metric.name === metric.name && series.metric.unit === metric.unit)
      .map((series) => ({ ...shown, series })),
  );
}

/**
 * A case that has only secondary metrics shows them as its main ones.
 * @param {Series[]} allSeries
 */
function splitByImportance(allSeries) {
  const main = allSeries.filter((series) => !series.metric.secondary);
  if (main.length === 0) return { main: allSeries, secondary: [] };
  return { main, secondary: allSeries.filter((series) => series.metric.secondary) };
}

/**
 * @param {Case} benchCase
 * @param {CaseHistory} caseHistory
 */
function caseFacts(benchCase, caseHistory) {
  const facts = [`${term("fact", "testbed")}: ${benchCase.testbed}`];
  for (const [key, value] of Object.entries(caseHistory.params)) {
    if (value !== "") facts.push(`${key} ${value}`);
  }
  return h("p", { class: "muted" }, facts.join(" · "));
}

/**
 * Those that still hold the case come first, by the size of its own change. The others follow, the newest first.
 * @param {Case} benchCase
 */
function ownIncidents(benchCase) {
  /** @param {Incident} incident */
  const size = (incident) => {
    const change = largestChange(incident, benchCase.name);
    return isActive(incident) && !change.recovered_on ? relativeSize(change) : -1;
  };
  return incidentsOf(benchCase).sort((one, other) => size(other) - size(one) || other.id - one.id);
}

/** @param {URLSearchParams} query */
export async function caseView(query) {
  const name = query.get("name") ?? "";
  const benchCase = findCase(name, query.get("testbed"));
  if (!benchCase) {
    const testbed = query.get("testbed") ?? "";
    return notFound(
      findCase(name, null) ? say("no_case_there", { name, testbed }) : say("no_case", { name }),
    );
  }
  const { caseHistory, allSeries } = await loadSeries(benchCase);
  const { main, secondary } = splitByImportance(allSeries);
  const incidents = ownIncidents(benchCase);
  const siblings = [...branchesAndTagsOf(benchCase), ...siblingsOf(benchCase)];
  // A branch is shown beside the main one, until the reader chooses otherwise.
  const usual = dashboard.branch.number > 0 ? [`branch:${dashboard.branches[0].name}`] : [];
  const chosen = (query.has("with") ? query.getAll("with") : usual)
    .flatMap((key) => siblings.filter((sibling) => sibling.key === key))
    .slice(0, OVERLAY_STYLES.length);
  const overlaidCases = await Promise.all(
    chosen.map((sibling, n) => loadOverlaidCase(sibling, OVERLAY_STYLES[n])),
  );
  const isRelative = chosen.length > 0 && query.has("relative");
  const hasResults = main.length + caseHistory.lapses.length + caseHistory.exclusions.length > 0;

  /** @param {Series} series */
  const panel = (series) => {
    const overlays = overlaysOf(series.metric, overlaidCases);
    const chart = seriesChart(series, { overlays, isRelative, night: query.get("mark") });
    return h("section", { class: "panel" }, h("h2", null, metricTitle(series)), chart);
  };
  return [
    pickerIfNeeded(),
    notices([unknownValue(query, "with", [...siblings.map((sibling) => sibling.key), NO_SIBLING])]),
    h("h1", null, breakable(benchCase.name)),
    caseFacts(benchCase, caseHistory),
    overlayChoices(siblings, chosen, isRelative),
    main.length > 0
      ? [seriesLegend(caseHistory, incidents.length > 0, overlaidCases), main.map(panel)]
      : h("p", { class: "empty" }, say("no_figures")),
    secondary.length > 0 && collapsed(say("secondary"), () => secondary.map(panel)),
    incidents.length > 0 && [h("h2", null, say("incidents")), cardsWithTotals(incidents, 6, benchCase.name)],
    hasResults && [h("h2", null, say("results")), resultsTable(caseHistory, main)],
  ];
}
