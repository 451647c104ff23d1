// One incident's evidence: before and after, the confirming trials, the search, and the operators that grew.

const STOPS_AROUND = 25;
const ROLES = ["good", "bad", "parent", "culprit", "other_commits"];

function sizeOf({ before, after }) {
  return before == null ? 0 : Math.abs((after - before) / (before || after || 1));
}

function changesTable(incident, changes) {
  const name = (change) => {
    const row = findCase(change.case, incident.testbed);
    return row ? caseLink(row) : breakable(change.case);
  };
  const state = (change) => between([change.flaky && say("flaky"), incident.state !== "dismissed" && change.recovered_on && say("back", { night: change.recovered_on })], " · ");
  const way = incident.kind === "regression" ? "worse" : "better";
  const numbers = ["before", "after", "change"].map((key) => ({ title: say(key), number: true }));
  const figures = (change) =>
    [term("metric", change.metric), amount(change.before, change.unit), amount(change.after, change.unit), judged(percent(change.before, change.after), way)];
  const line = (change) => [name(change), ...(change.metric ? figures(change) : [change.bad.night, change.reason]), state(change)];
  const columns = incident.kind === "failure" ? [say("first_failed"), say("why")] : [say("metric"), ...numbers];
  return inSteps(changes, 20, (some) => table([say("case"), ...columns, say("remarks")], some.map(line)));
}

async function withReason(incident, change) {
  const row = !change.metric && findCase(change.case, incident.testbed);
  const lapse = row && (await seriesOf(row)).history.lapses.find((each) => isFailure(each) && each.stop >= stopAt(change.bad));
  return { ...change, reason: lapse && [failure(lapse.status), " ", sentence(words().reasons[lapse.reason])] };
}

async function changeChart(incident, change) {
  const row = findCase(change.case, incident.testbed);
  const { history, series = [] } = row ? await seriesOf(row) : {};
  const own = series.find((each) => each.metric.name === (change.metric ?? each.metric.name));
  if (!own) return null;
  const at = Math.max(0, stopAt(change.bad));
  const before = own.track.stops.filter((stop) => stop < at).slice(-STOPS_AROUND);
  const after = own.track.stops.filter((stop) => stop >= at).slice(0, STOPS_AROUND);
  const range = [before[0] ?? at, Math.max(after.at(-1) ?? at, Math.min(site.tracked.length - 1, at + STOPS_AROUND))];
  return h("section", { class: "panel" }, h("h3", null, caseLink(row), " · ", metricTitle(own.metric)), seriesChart(own, { range, night: incident.state === "dismissed" && change.bad.night }), seriesKey(history, true));
}

// A failure's trial is 1 or 0. One that could not be made has no value.
function outcomeOf(trial, unit) {
  if (trial.value == null) return `${say("unmeasured")}: ${trial.reason}`;
  return unit === undefined ? (trial.value ? failure("failed") : term("status", "ok")) : amount(trial.value, unit);
}

function roleOf(incident, sha) {
  const { steps } = incident.search;
  if (steps.some((step) => step.sha === sha)) return "culprit";
  if (steps.some((step) => step.parent === sha)) return "parent";
  return ["good", "bad"][incident.ends.indexOf(sha)] ?? "other_commits";
}

// In the order in which they were made, with a sign for each commit that matters.
function trialsChart(incident, trials, unit, label) {
  const made = trials.filter((trial) => trial.value != null);
  const roles = ROLES.filter((role) => made.some((trial) => roleOf(incident, trial.sha) === role));
  const STYLES = [["circle", "●"], ...OVERLAYS];
  const trace = (role) => {
    const n = ROLES.indexOf(role);
    const own = made.filter((trial) => roleOf(incident, trial.sha) === role);
    return {
      x: own.map((trial) => trials.indexOf(trial) + 1), y: own.map((trial) => trial.value), mode: "markers", cliponaxis: false,
      marker: { symbol: STYLES[n][0], size: 11, color: colour(`line${n}`) }, hoverinfo: "text", customdata: own.map((trial) => commitUrl(trial.sha)),
      hovertext: own.map((trial) => `<b>${plain(short(trial.sha))}</b><br>${plain(amount(trial.value, unit))}`),
    };
  };
  const layout = { xaxis: { title: { text: plain(say("trial")) }, dtick: Math.ceil(trials.length / 12), showgrid: false, showline: true, fixedrange: true }, yaxis: { title: { text: plain(term("unit", unit)) } } };
  return made.length > 0 && h("div", { class: "panel" },
    chart(label, 220, () => ({ traces: roles.map(trace), layout })),
    keyOf(ROLES.map((role, n) => roles.includes(role) && [`line${n}`, STYLES[n][1], say(role)])));
}

// A row for each case and commit, in the order in which they were first tried.
function trialsTable(incident, trials, unitOf) {
  const keyed = (trial) => `${trial.case}\n${trial.sha}`;
  const groups = [...new Set(trials.map(keyed))].map((key) => trials.filter((trial) => keyed(trial) === key));
  const hasCases = trials.some((trial) => trial.case !== incident.search.case);
  const role = (sha) => roleOf(incident, sha) !== "other_commits" && h("b", null, say(roleOf(incident, sha)));
  const line = (own) => [
    ...(hasCases ? [breakable(own[0].case)] : []),
    [commitLink(own[0].sha), " ", role(own[0].sha)],
    between(own.map((trial) => outcomeOf(trial, unitOf(trial.case))), ", "),
  ];
  return table([...(hasCases ? [say("case")] : []), say("commit"), say("trials")], groups.map(line));
}

function trialsSection(incident, key, stages) {
  const { search, changes } = incident;
  const trials = search.trials.filter((trial) => stages.includes(trial.stage));
  // Only for the deciding case is it known which of several metrics was read.
  const unitOf = (name) => {
    const own = changes.filter((change) => change.case === name && change.metric && (name !== search.case || change.metric === search.metric));
    return incident.kind === "failure" ? undefined : own.length === 1 ? own[0].unit : "";
  };
  const deciding = trials.filter((trial) => trial.case === search.case);
  return trials.length > 0 && [
    h("h2", null, say(key)),
    deciding.length > 0 && h("p", { class: "muted" }, between([breakable(search.case), search.metric && term("metric", search.metric)], " · ")),
    search.metric && trialsChart(incident, deciding, unitOf(search.case), say(key)),
    trialsTable(incident, trials, unitOf),
  ];
}

function operatorsSection({ operators, traces }) {
  const longest = Math.max(...operators.flatMap((each) => [each.before_ms, each.after_ms]));
  const bar = (ms, kind) => [amount(ms, "ms"), h("span", { class: `length ${kind}`, style: `width: ${(100 * ms) / longest}%` })];
  const name = (each) => (each.name.startsWith("(") ? say("outside") : h("code", null, each.name));
  const line = (each) => [name(each), bar(each.before_ms, "before"), bar(each.after_ms, "after"), `+${amount(each.after_ms - each.before_ms, "ms")}`];
  return operators.length > 0 && [
    h("h2", null, say("operators")),
    table([say("operator"), say("before"), say("after"), { title: say("change"), number: true }], operators.map(line)),
    traces.length > 0 && h("p", { class: "muted" }, say("traces"), " ", between(traces.map((path) => h("code", null, path)), ", ")),
  ];
}

async function incidentView(query) {
  const incident = site.incidents.find((each) => String(each.id) === query.get("id"));
  if (!incident) return notFound(say("no_incident", { id: query.get("id") ?? "" }));
  const { search, good_commit: base, bad_commit: head } = incident;
  const changes = await Promise.all(incident.changes.map((change, n) => withReason(incident, { ...change, bad: incident.starts[n] })));
  changes.sort((one, other) => sizeOf(other) - sizeOf(one));
  const clearest = changes.find((change) => change.case === search?.case && change.metric === search.metric) ?? changes[0];
  const differences = Object.entries(incident.environment).map(([name, { before, after }]) => [name, before, after]);
  const isComparable = base && base !== head && findCommit(base) && findCommit(head);
  return [
    factsOf(incident),
    h("h1", null, breakable(summaryOf(incident))),
    h("p", null, evidenceOf(incident), " ", isComparable && h("a", { href: address("compare", { base, head }) }, say("compare_ends"))),
    incident.note && h("p", null, say("note", { text: incident.note })),
    h("pre", { "aria-label": say("reproduce") }, h("code", null, incident.command)),
    h("h2", null, say(incident.kind === "failure" ? "failing_cases" : "before_and_after")),
    await changeChart(incident, clearest),
    changesTable(incident, changes),
    differences.length > 0 && [h("h2", null, say("environment")), differencesTable(differences, say("before"), say("after"))],
    search
      ? [trialsSection(incident, "confirming", ["confirm", "retry"]), trialsSection(incident, "searching", ["search", "check"]), operatorsSection(search), trialsSection(incident, "vouching", ["vouch"])]
      : incident.kind !== "improvement" && h("p", { class: "muted" }, say("not_measured_again")),
  ];
}
