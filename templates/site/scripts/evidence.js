// The view of one incident: what changed, with a chart of the clearest change, and then its finding.

const STOPS_AROUND = 25;

/**
 * A change with the place where it begins. A failure also has the reason that it first failed for.
 * @typedef {Change & { start: Place, reason: Content }} DetailedChange
 */

/**
 * @param {Incident} incident
 * @returns {Promise<DetailedChange[]>} The largest change comes first.
 */
async function loadChanges(incident) {
  const loading = incident.changes.map(async (change, n) => {
    const start = incident.starts[n];
    const reason = change.metric ? null : await loadFailureReason(change.case, incident.testbed, start);
    return { ...change, start, reason };
  });
  const changes = await Promise.all(loading);
  return changes.sort((one, other) => relativeSize(other) - relativeSize(one));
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
    { title: say("after"), isNumber: true },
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
  const remarks = [];
  if (change.flaky) remarks.push(say("flaky"));
  if (change.recovered_on && incident.state !== "dismissed")
    remarks.push(say("back", { night: change.recovered_on }));
  if (change.metric === null) return [name, change.start.night, change.reason, remarks.join(" · ")];
  const direction = incident.kind === "regression" ? "worse" : "better";
  return [
    name,
    term("metric", change.metric),
    amount(change.before, change.unit),
    amount(change.after, change.unit),
    withDirection(percentChange(change.before, change.after), direction),
    remarks.join(" · "),
  ];
}

/**
 * The stops to show so that some points of a series lie on either side of a stop.
 * @param {Series} series
 * @param {number} middle
 */
function rangeAround(series, middle) {
  const stops = stopsOf(series);
  const before = stops.filter((stop) => stop < middle).slice(-STOPS_AROUND);
  const after = stops.filter((stop) => stop >= middle).slice(0, STOPS_AROUND);
  // A failing case has no points after the middle, and its failures must be in view all the same.
  const leastLast = Math.min(dashboard.tracked.length - 1, middle + STOPS_AROUND);
  return { first: before.at(0) ?? middle, last: Math.max(after.at(-1) ?? middle, leastLast) };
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
  const range = rangeAround(series, Math.max(0, stopAt(change.start)));
  // A dismissed incident is not shaded on a chart, so a line marks its night.
  const night = incident.state === "dismissed" ? change.start.night : null;
  return h(
    "section",
    { class: "panel" },
    h("h3", null, caseLink(benchCase), " · ", metricTitle(series.metric)),
    seriesChart(series, { range, night }),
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
  /** @type {Difference[]} */
  const differences = Object.entries(incident.environment).map(([fact, { before, after }]) => [
    fact,
    before,
    after,
  ]);
  if (differences.length === 0) return null;
  return [h("h2", null, say("environment")), differencesTable(differences, say("before"), say("after"))];
}

/** @param {URLSearchParams} query */
async function incidentView(query) {
  const id = query.get("id") ?? "";
  const incident = dashboard.incidents.find((each) => String(each.id) === id);
  if (!incident) return notFound(say("no_incident", { id }));
  const { search } = incident;
  const changes = await loadChanges(incident);
  const deciding =
    search && changes.find((change) => change.case === search.case && change.metric === search.metric);
  return [
    incidentFacts(incident),
    h("h1", null, breakable(summaryOf(incident))),
    h("p", null, evidenceOf(incident), " ", compareEndsLink(incident)),
    incident.note && h("p", null, say("note", { text: incident.note })),
    h("pre", { "aria-label": say("reproduce") }, h("code", null, incident.command)),
    h("h2", null, incident.kind === "failure" ? say("failing_cases") : say("before_and_after")),
    await changeChart(incident, deciding ?? changes[0]),
    changesTable(incident, changes),
    environmentSection(incident),
    findingSections(incident),
  ];
}
