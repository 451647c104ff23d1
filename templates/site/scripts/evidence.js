// The view of one incident: what changed, with a chart of the clearest change, and then its finding.

import { expandableList, table } from "tracker/controls.js";
import { curvesPanel } from "tracker/curves.js";
import {
  concernsMetric,
  dashboard,
  findCase,
  findCommit,
  isFailure,
  isFalseAlarm,
  known,
  lastStopOf,
  loadCaseHistory,
  loadSeries,
  stopAt,
} from "tracker/data.js";
import { breakable, h, sentence } from "tracker/dom.js";
import { findingSections } from "tracker/finding.js";
import { changesOf, evidenceOf, figuresOf, incidentFacts, remarksOn } from "tracker/incidents.js";
import { caseLink, changedFactsTable, failureLabel, notFound } from "tracker/labels.js";
import { groupedBy } from "tracker/lists.js";
import { nightPicker, pickerIfNeeded } from "tracker/night.js";
import { address, currentAddressWith } from "tracker/routes.js";
import { metricTitle, seriesChart, seriesLegend, stopsOf } from "tracker/series.js";
import { say, summaryOf, term, words } from "tracker/words.js";

const STOPS_AROUND = 25;

/**
 * A failure's change also has the reason that it first failed for.
 * @typedef {PlacedChange & { reason: Content }} DetailedChange
 */

/**
 * @param {Incident} incident
 * @returns {Promise<DetailedChange[]>}
 */
function loadChanges(incident) {
  const loading = changesOf(incident).map(async (change) => {
    const reason = change.metric
      ? null
      : await loadFailureReason(change.case, incident.testbed, change.start);
    return { ...change, reason };
  });
  return Promise.all(loading);
}

/**
 * @param {string} caseName
 * @param {string} testbed
 * @param {Place} start
 */
async function loadFailureReason(caseName, testbed, start) {
  const benchCase = findCase(caseName, testbed);
  if (!benchCase) return null;
  const { lapses } = await loadCaseHistory(benchCase);
  const firstStop = stopAt(start);
  const failure = lapses.find((result) => isFailure(result) && result.stop >= firstStop);
  if (!failure) return null;
  return [failureLabel(failure.status), " ", sentence(words().reasons[failure.reason])];
}

/**
 * @param {Incident} incident
 * @param {DetailedChange[]} changes
 */
function changesTable(incident, changes) {
  const failureColumns = [{ title: say("first_failed") }, { title: say("why") }];
  const figureColumns = [
    { title: say("metric") },
    { title: say("before"), isNumber: true },
    { title: incident.peaks.some(Boolean) ? say("at_last") : say("after"), isNumber: true },
    { title: say("change"), isNumber: true },
  ];
  const details = incident.kind === "failure" ? failureColumns : figureColumns;
  const columns = [{ title: say("case") }, ...details, { title: say("remarks") }];
  return expandableList(changes, 20, (shown) => {
    const rows = shown.map((change) => changeRow(incident, change));
    return table(columns, rows);
  });
}

/**
 * @param {Incident} incident
 * @param {DetailedChange} change
 */
function changeRow(incident, change) {
  const benchCase = findCase(change.case, incident.testbed);
  const name = benchCase ? caseLink(benchCase) : breakable(change.case);
  const remarks = remarksOn(incident, change);
  if (change.metric === null) return [name, change.start.night, change.reason, remarks];
  const { levels, size } = figuresOf(incident, change);
  return [name, term("metric", change.metric), ...levels, size, remarks];
}

/**
 * All the stops at which a change held, since its size is that at their end, and some points to either side.
 * @param {Series} series
 * @param {number} first
 * @param {number} last
 */
function spanAround(series, first, last) {
  const stops = stopsOf(series);
  const before = stops.filter((stop) => stop < first).slice(-STOPS_AROUND);
  const after = stops.filter((stop) => stop > last).slice(0, STOPS_AROUND);
  return { first: before.at(0) ?? first, last: after.at(-1) ?? Math.max(first, last) };
}

/**
 * @param {Incident} incident
 * @param {DetailedChange} change
 */
async function changeChart(incident, change) {
  const benchCase = findCase(change.case, incident.testbed);
  if (!benchCase) return null;
  const { caseHistory, allSeries } = await loadSeries(benchCase);
  const series = allSeries.find((each) => concernsMetric(change, each.metric));
  if (!series) return null;
  const span = spanAround(series, Math.max(0, stopAt(change.start)), lastStopOf(incident, change));
  // A false alarm is not shaded on a chart, so a line marks its night.
  const night = isFalseAlarm(incident) ? change.start.night : null;
  return h(
    "section",
    { class: "panel" },
    h("h3", null, caseLink(benchCase), " · ", metricTitle(series)),
    seriesChart(series, { span, night }),
    seriesLegend(caseHistory, true),
  );
}

/** @param {Incident} incident */
function compareEndsLink({ good_commit: base, bad_commit: head }) {
  if (!base || base === head || !findCommit(base) || !findCommit(head)) return null;
  return h("a", { href: address("compare", { base, head }) }, say("compare_ends"));
}

/** @param {Incident} incident */
function environmentSection(incident) {
  /** @type {ChangedFact[]} */
  const differences = Object.entries(incident.environment).map(([fact, { before, after }]) => [
    fact,
    before,
    after,
  ]);
  if (differences.length === 0) return null;
  return [h("h2", null, say("environment")), changedFactsTable(differences, say("before"), say("after"))];
}

/** @param {Incident} incident */
function packagesSection({ packages }) {
  if (packages.length === 0) return null;
  /** @param {string | null | undefined} text */
  const version = (text) => (text ? h("code", null, text) : say("not_installed"));
  const rows = packages
    .toSorted((one, other) => Number(other.blamed) - Number(one.blamed))
    .map((each) => [
      h("code", null, each.name),
      version(each.before),
      version(each.after),
      each.blamed && [
        h("span", { class: "culprit" }, say("blamed")),
        " ",
        [version(each.last_good), " → ", version(each.first_bad)],
      ],
    ]);
  const columns = ["package", "before", "after", "remarks"].map((key) => ({ title: say(key) }));
  return [h("h2", null, say("packages")), expandableList(rows, 20, (shown) => table(columns, shown))];
}

/**
 * What happened to an incident, up to the chosen night.
 * @param {Incident} incident
 */
function eventsSection(incident) {
  const events = dashboard.events[incident.id].filter(([night]) => night <= known.night);
  const rows = [...groupedBy(events, ([night]) => night)].map(([night, own]) => [
    h("a", { href: currentAddressWith({ night }) }, h("time", null, night)),
    own.map(([, kind]) => say(`event_${kind}`)).join(" · "),
  ]);
  if (rows.length === 0) return null;
  return [h("h2", null, say("events")), table([{ title: say("night") }, { title: say("event") }], rows)];
}

/** @param {string} id */
function noSuchIncident(id) {
  const later = dashboard.incidents.find((each) => String(each.id) === id);
  if (!later) return notFound(say("no_incident", { id }));
  return [
    nightPicker(false),
    notFound(say("not_yet_known", { id, night: known.night, first: later.opened_on })),
  ];
}

/** @param {URLSearchParams} query */
export async function incidentView(query) {
  const id = query.get("id") ?? "";
  const incident = known.incidents.find((each) => String(each.id) === id);
  if (!incident) return noSuchIncident(id);
  const { search } = incident;
  const changes = await loadChanges(incident);
  const deciding =
    search && changes.find((change) => change.case === search.case && change.metric === search.metric);
  const clearest = deciding ?? changes[0];
  return [
    pickerIfNeeded(),
    incidentFacts(incident),
    h("h1", null, breakable(summaryOf(incident))),
    h("p", null, evidenceOf(incident), " ", compareEndsLink(incident)),
    incident.note && h("p", null, say("note", { text: incident.note })),
    h("pre", { "aria-label": say("reproduce") }, h("code", null, incident.command)),
    h("h2", null, incident.kind === "failure" ? say("failing_cases") : say("before_and_after")),
    curvesPanel(clearest, incident.diverges?.step) ?? (await changeChart(incident, clearest)),
    changesTable(incident, changes),
    environmentSection(incident),
    packagesSection(incident),
    findingSections(incident),
    eventsSection(incident),
  ];
}
