// Incidents in brief: their cards, and the view that lists them all.

import { clearButton, dropdown, expandableList, notices, searchField } from "tracker/controls.js";
import { dashboard, isActive, isFalseAlarm, known, relativeSize } from "tracker/data.js";
import { breakable, fill, h, sentence, separated } from "tracker/dom.js";
import { amounts, percentChange } from "tracker/figures.js";
import { SIGNS, withDirection } from "tracker/labels.js";
import { hasEveryWord, joined, unique } from "tracker/lists.js";
import { nightPicker } from "tracker/night.js";
import { address, isOnChosenTestbed, unknownValue, updateView } from "tracker/routes.js";
import { sparkline } from "tracker/sparklines.js";
import { language, say, summaryOf, term } from "tracker/words.js";

const KIND_SIGNS = {
  regression: SIGNS.worse,
  failure: SIGNS.failed,
  improvement: SIGNS.better,
  rounding: "≈",
};
const SHOWN_STATES = ["open", "suspected", "lasting", "accepted", "recovered", "unmeasured", "dismissed"];
const INCIDENT_FILTERS = ["q", "kind", "state", "sort"];

/**
 * The orders of the list, apart from the usual one, which is the comment's.
 * @type {Record<string, (one: Incident, other: Incident) => number>}
 */
const INCIDENT_ORDERS = {
  // A false alarm comes last, however large it was.
  size: (one, other) =>
    Number(isFalseAlarm(one)) - Number(isFalseAlarm(other)) ||
    relativeSize(largestChange(other)) - relativeSize(largestChange(one)),
  cases: (one, other) => caseCount(other) - caseCount(one),
  newest: (one, other) => other.opened_on.localeCompare(one.opened_on) || other.id - one.id,
  oldest: (one, other) => one.opened_on.localeCompare(other.opened_on) || one.id - other.id,
};

/**
 * An incident's changes, each with the place where it begins. Those that still hold come first, by size.
 * @param {Incident} incident
 * @returns {PlacedChange[]}
 */
export function changesOf(incident) {
  return incident.changes
    .map((change, n) => ({ ...change, start: incident.starts[n], peak: incident.peaks[n] }))
    .sort(
      (one, other) =>
        Number(one.recovered_on !== null) - Number(other.recovered_on !== null) ||
        relativeSize(other) - relativeSize(one),
    );
}

/**
 * @param {Incident} incident
 * @param {string} [caseName] Only the changes of this case count, if it has any.
 */
export function largestChange(incident, caseName) {
  const changes = changesOf(incident);
  return changes.find((change) => change.case === caseName) ?? changes[0];
}

/**
 * How many cases an incident still holds, or how many it held once it is over.
 * @param {Incident} incident
 */
function caseCount({ changes }) {
  const live = changes.filter((change) => !change.recovered_on);
  return unique((live.length > 0 ? live : changes).map((change) => change.case)).length;
}

/**
 * What is known of an incident's cause, or why it was dismissed.
 * @param {Incident} incident
 * @returns {Content}
 */
export function evidenceOf(incident) {
  const { evidence, closed } = incident.words[language];
  if (!isFalseAlarm(incident)) return separated(evidence.map(sentence), " ");
  if (incident.closed_because === "refuted") return say("refuted");
  if (incident.closed_because === "passed") return say("passed_by");
  return closed;
}

/**
 * The CSS class that colours an incident's card and badge.
 * @param {Incident} incident
 */
function colourClassOf(incident) {
  if (isActive(incident)) return incident.state;
  return incident.kind === "improvement" ? "good" : "closed";
}

/**
 * An open improvement is shown as "lasting", because nobody has to act on it.
 * @param {Incident} incident
 */
function shownStateOf(incident) {
  if (incident.closed_because === "unmeasured") return "unmeasured";
  return incident.kind === "improvement" && incident.state === "open" ? "lasting" : incident.state;
}

/** @param {Incident} incident */
function datesOf({ id, kind, opened_on: first, closed_on: last }) {
  if (last) return `${first} – ${last}`;
  if (first === known.night || !known.begun.includes(id)) return say("since", { night: first });
  return say(kind === "failure" ? "failed_anew" : "confirmed_late", { night: known.night, first });
}

/**
 * One line with an incident's kind, state, number, dates and testbed, and who closed it.
 * @param {Incident} incident
 */
export function incidentFacts(incident) {
  const state = say(`state_${shownStateOf(incident)}`);
  const badge = `${KIND_SIGNS[incident.kind]} ${say(incident.kind)} · ${state}`;
  const facts = [
    h("span", { class: `badge ${colourClassOf(incident)}` }, badge),
    h("span", null, `#${incident.id}`),
    h("span", null, datesOf(incident)),
  ];
  if (dashboard.hasSeveralTestbeds) facts.push(h("span", null, incident.testbed));
  if (incident.closed_by) facts.push(h("span", null, say("closed_by", { name: incident.closed_by })));
  return h("p", { class: "facts" }, separated(facts, " "));
}

/**
 * What else a reader must know of a change: that it was larger once, or has left its incident.
 * @param {Incident} incident
 * @param {PlacedChange} change
 */
export function remarksOn(incident, { flaky, peak, recovered_on: night, ended_because: ending }) {
  const remarks = [
    flaky && say("flaky"),
    peak && say("at_peak", { change: percentChange(peak.before, peak.after) }),
    night && ending === "unmeasured" && say("unmeasured_since", { night }),
    night && ending === "recovered" && !isFalseAlarm(incident) && say("back", { night }),
  ];
  return joined(remarks, " · ");
}

/**
 * The two figures of a change, or its two digests, and its size.
 * @param {Incident} incident
 * @param {MetricChange} change
 */
export function figuresOf({ kind }, { before, after, unit, output }) {
  if (output?.steps === null) return { levels: [output.baseline, output.found], size: null };
  const direction = kind === "rounding" ? "" : kind === "regression" ? "worse" : "better";
  const size = withDirection(percentChange(before, after), direction);
  return { levels: amounts(before, after, unit), size };
}

/**
 * The figures of the change that a card's chart shows.
 * @param {Incident} incident
 * @param {PlacedChange} change
 */
function changeLine(incident, change) {
  if (change.metric === null) return null;
  const { levels, size } = figuresOf(incident, change);
  return h(
    "p",
    { class: "change" },
    size,
    " ",
    h("span", { class: "levels" }, levels.join(" → ")),
    " ",
    h("small", { class: "below" }, remarksOn(incident, change)),
    h("small", { class: "below" }, breakable(change.case), " · ", term("metric", change.metric)),
  );
}

/**
 * @param {Incident} incident
 * @param {string} [caseName] On a case's page the card gives that case's change, and then whom else it holds.
 */
export function incidentCard(incident, caseName) {
  const change = largestChange(incident, caseName);
  const href = address("incident", { id: incident.id });
  const others = unique(incident.changes.map((each) => each.case)).length - 1;
  const isOneOfSeveral = caseName !== undefined && change.metric !== null && !change.output && others > 0;
  const title = isOneOfSeveral
    ? say("with_others", {
        metric: term("metric", change.metric),
        change: percentChange(change.before, change.after),
        n: others,
      })
    : summaryOf(incident);
  return h(
    "li",
    { class: `card ${colourClassOf(incident)}` },
    incidentFacts(incident),
    h("a", { class: "summary", href }, breakable(title)),
    h("p", { class: "evidence" }, evidenceOf(incident)),
    incident.note && h("p", null, say("note", { text: incident.note })),
    changeLine(incident, change),
    sparkline(incident, change),
  );
}

/** @param {Incident[]} incidents */
export function incidentCards(incidents) {
  return h(
    "ul",
    { class: "cards" },
    incidents.map((incident) => incidentCard(incident)),
  );
}

/**
 * All that a search of the list looks at.
 * @param {Incident} incident
 */
function searchedText(incident) {
  const { id, testbed, good_commit: good, bad_commit: bad, note, changes, search, packages } = incident;
  const texts = [
    `#${id}`,
    summaryOf(incident),
    testbed,
    good,
    bad,
    note,
    ...changes.flatMap(({ case: name, metric }) => [name, metric]),
    ...(search?.steps ?? []).flatMap(({ sha, subject }) => [sha, subject]),
    ...packages.map((each) => each.name),
  ];
  return joined(texts, " ");
}

/** @param {URLSearchParams} query */
function incidentList(query) {
  const [kind, state, sort] = ["kind", "state", "sort"].map((key) => query.get(key));
  const found = known.incidents
    .filter(isOnChosenTestbed)
    .filter((incident) => !kind || incident.kind === kind)
    .filter((incident) => !state || shownStateOf(incident) === state)
    .filter((incident) => hasEveryWord(searchedText(incident), query.get("q")));
  if (sort && Object.hasOwn(INCIDENT_ORDERS, sort)) found.sort(INCIDENT_ORDERS[sort]);
  const count = h("span", { role: "status" }, say("incident_count", { n: found.length }));
  const nothing = known.incidents.length > 0 ? say("no_incident_matches") : say("no_incidents");
  return [
    h("div", { class: "bar" }, count, clearButton(INCIDENT_FILTERS.filter((key) => query.has(key)))),
    found.length > 0 ? expandableList(found, 30, incidentCards) : h("p", { class: "empty" }, nothing),
  ];
}

/** @param {URLSearchParams} query */
export function incidentsView(query) {
  const all = { value: "", label: say("all") };
  const kinds = Object.keys(KIND_SIGNS).map((value) => ({ value, label: say(value) }));
  const states = SHOWN_STATES.map((value) => ({ value, label: say(`state_${value}`) }));
  const orders = Object.keys(INCIDENT_ORDERS).map((value) => ({ value, label: say(`sort_${value}`) }));
  /**
   * @param {string} key
   * @param {Choice[]} choices
   */
  const choice = (key, choices) =>
    dropdown(key, say(key), choices, query.get(key), (value) => updateView({ [key]: value }));
  const results = h("div", null, incidentList(query));
  return [
    nightPicker(),
    notices([
      unknownValue(query, "kind", Object.keys(KIND_SIGNS)),
      unknownValue(query, "state", SHOWN_STATES),
      unknownValue(query, "sort", Object.keys(INCIDENT_ORDERS)),
    ]),
    h("h1", null, say("incidents")),
    h(
      "div",
      { class: "filters" },
      searchField(say("search_incidents"), query, (typed) => fill(results, incidentList(typed))),
      choice("kind", [all, ...kinds]),
      choice("state", [all, ...states]),
      choice("sort", [{ value: "", label: say("sort_open") }, ...orders]),
    ),
    results,
  ];
}
