// What measuring an incident again showed: the confirming trials, the search, and the operators that grew.

// What a commit is to the search. Each role has the line style at the same position in LINE_STYLES.
const ROLES = ["good", "bad", "parent", "culprit", "other_commits"];

/** @typedef {Incident & { search: Finding, ends: [good: string, bad: string] }} InvestigatedIncident */

/**
 * @param {Incident} incident
 * @returns {incident is InvestigatedIncident}
 */
function isInvestigated(incident) {
  return incident.search !== null && incident.ends !== null;
}

/** @param {Incident} incident */
function findingSections(incident) {
  if (isInvestigated(incident)) {
    return [
      trialsSection(incident, say("confirming"), ["confirm", "retry"]),
      trialsSection(incident, say("searching"), ["search", "check"]),
      operatorsSection(incident.search),
      trialsSection(incident, say("vouching"), ["vouch"]),
    ];
  }
  if (incident.kind === "improvement") return null;
  return h("p", { class: "muted" }, say("not_measured_again"));
}

/**
 * @param {InvestigatedIncident} incident
 * @param {string} sha
 */
function roleOf(incident, sha) {
  const { steps } = incident.search;
  const [good, bad] = incident.ends;
  if (steps.some((step) => step.sha === sha)) return "culprit";
  if (steps.some((step) => step.parent === sha)) return "parent";
  if (sha === good) return "good";
  if (sha === bad) return "bad";
  return "other_commits";
}

/**
 * The unit of a case's trials. It is empty if several of the case's metrics changed, except for the deciding
 * case, whose metric the finding names.
 * @param {InvestigatedIncident} incident
 * @param {string} caseName
 */
function trialUnit({ changes, search }, caseName) {
  let candidates = changes
    .filter((change) => change.metric !== null)
    .filter((change) => change.case === caseName);
  if (caseName === search.case) candidates = candidates.filter((change) => change.metric === search.metric);
  return candidates.length === 1 ? candidates[0].unit : "";
}

/**
 * @param {InvestigatedIncident} incident
 * @param {Trial} trial
 */
function trialOutcome(incident, trial) {
  if (trial.value === null) return `${say("unmeasured")}: ${trial.reason}`;
  if (incident.kind !== "failure") return amount(trial.value, trialUnit(incident, trial.case));
  return trial.value === 0 ? term("status", "ok") : failureLabel("failed");
}

/**
 * One case's trials in the order in which they were made, with a marker for each role.
 * @param {InvestigatedIncident} incident
 * @param {Trial[]} trials
 * @param {string} label
 */
function trialsChart(incident, trials, label) {
  const points = trials.flatMap(({ sha, value }, n) =>
    value === null ? [] : [{ number: n + 1, sha, value }],
  );
  if (points.length === 0) return null;
  const unit = trialUnit(incident, trials[0].case);
  const groups = ROLES.map((role, n) => ({
    role,
    style: LINE_STYLES[n],
    points: points.filter((point) => roleOf(incident, point.sha) === role),
  })).filter((group) => group.points.length > 0);
  const chart = chartBox(label, 220, () => ({
    traces: groups.map((group) => trialsTrace(group.points, group.style, unit)),
    layout: {
      xaxis: {
        title: { text: escapeForPlotly(say("trial")) },
        dtick: Math.ceil(trials.length / 12),
        showgrid: false,
        showline: true,
        fixedrange: true,
      },
      yaxis: { title: { text: escapeForPlotly(term("unit", unit)) } },
    },
  }));
  const legend = chartLegend(groups.map((group) => lineLegendItem(group.style, say(group.role))));
  return h("div", { class: "panel" }, chart, legend);
}

/**
 * @param {{ number: number, sha: string, value: number }[]} points
 * @param {LineStyle} style
 * @param {string} unit
 * @returns {Plotly.Trace}
 */
function trialsTrace(points, style, unit) {
  return {
    x: points.map((point) => point.number),
    y: points.map((point) => point.value),
    mode: "markers",
    cliponaxis: false,
    marker: { symbol: style.symbol, size: 11, color: colour(style.colour) },
    hoverinfo: "text",
    hovertext: points.map(
      ({ sha, value }) =>
        `<b>${escapeForPlotly(shortSha(sha))}</b><br>${escapeForPlotly(amount(value, unit))}`,
    ),
    customdata: points.map((point) => commitUrl(point.sha)),
  };
}

/**
 * A row for each case and commit, in the order in which they were first tried.
 * @param {InvestigatedIncident} incident
 * @param {Trial[]} trials
 */
function trialsTable(incident, trials) {
  /** @param {Trial} trial */
  const rowKey = (trial) => keyOf(trial.case, trial.sha);
  // If only the deciding case was tried, the column of cases stays empty and so is left out.
  const hasOtherCases = trials.some((trial) => trial.case !== incident.search.case);
  const rows = unique(trials.map(rowKey)).map((key) => {
    const own = trials.filter((trial) => rowKey(trial) === key);
    const [first] = own;
    const role = roleOf(incident, first.sha);
    const outcomes = own.map((trial) => trialOutcome(incident, trial));
    return [
      hasOtherCases && breakable(first.case),
      [commitLink(first.sha), " ", role !== "other_commits" && h("b", null, say(role))],
      separated(outcomes, ", "),
    ];
  });
  return table([{ title: say("case") }, { title: say("commit") }, { title: say("trials") }], rows);
}

/**
 * @param {InvestigatedIncident} incident
 * @param {string} title
 * @param {Trial["stage"][]} stages
 */
function trialsSection(incident, title, stages) {
  const { search } = incident;
  const trials = search.trials.filter((trial) => stages.includes(trial.stage));
  if (trials.length === 0) return null;
  const deciding = trials.filter((trial) => trial.case === search.case);
  const metric = search.metric && term("metric", search.metric);
  return [
    h("h2", null, title),
    deciding.length > 0 &&
      h("p", { class: "muted" }, separated([breakable(deciding[0].case), metric], " · ")),
    search.metric && trialsChart(incident, deciding, title),
    trialsTable(incident, trials),
  ];
}

/** @param {Finding} finding */
function operatorsSection({ operators, traces }) {
  if (operators.length === 0) return null;
  const longestMs = Math.max(...operators.flatMap((operator) => [operator.before_ms, operator.after_ms]));
  /**
   * @param {number} ms
   * @param {"before" | "after"} side
   */
  const bar = (ms, side) => [
    amount(ms, "ms"),
    h("span", { class: `length ${side}`, style: `width: ${(100 * ms) / longestMs}%` }),
  ];
  const rows = operators.map((operator) => [
    // The time outside any operator is stored under a name in brackets.
    operator.name.startsWith("(") ? say("outside") : h("code", null, operator.name),
    bar(operator.before_ms, "before"),
    bar(operator.after_ms, "after"),
    `+${amount(operator.after_ms - operator.before_ms, "ms")}`,
  ]);
  const columns = [
    { title: say("operator") },
    { title: say("before") },
    { title: say("after") },
    { title: say("change"), isNumber: true },
  ];
  const paths = traces.map((path) => h("code", null, path));
  return [
    h("h2", null, say("operators")),
    table(columns, rows),
    paths.length > 0 && h("p", { class: "muted" }, say("traces"), " ", separated(paths, ", ")),
  ];
}
