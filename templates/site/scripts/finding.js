// What measuring an incident again showed: why it happened, the search, and the trials of its other cases.

import { table } from "tracker/controls.js";
import { isProblem } from "tracker/data.js";
import { breakable, h, sentence, separated } from "tracker/dom.js";
import { amount, figure } from "tracker/figures.js";
import { commitLink } from "tracker/labels.js";
import { groupedBy, keyOf } from "tracker/lists.js";
import { outputOutcome, roleText, searchSection, trialOutcome } from "tracker/search.js";
import { language, say, term } from "tracker/words.js";

/** @param {Incident} incident */
export function findingSections(incident) {
  const { search: finding, searched } = incident;
  if (!finding) return isProblem(incident) && h("p", { class: "muted" }, say("not_measured_again"));
  return [
    hunksSection(incident),
    explanationsSection(incident, finding),
    patchSection(incident),
    countsSection(finding),
    searchSection(searched, searched?.isBisected ? say("searching") : say("confirming")),
    operatorsSection(finding),
    otherTrialsSection(incident, finding),
    searchSection(incident.fixSearched, say("searching_fix")),
  ];
}

/** @type {Record<string, string>} */
const DIFF_CLASSES = { "+": "added", "-": "removed", "@": "muted" };

/** @param {string} diff */
function diffBlock(diff) {
  const lines = diff.split("\n").map((line) => h("span", { class: DIFF_CLASSES[line[0]] ?? "" }, line));
  return h("pre", { class: "diff" }, h("code", null, separated(lines, "\n")));
}

/** @param {Incident} incident */
function hunksSection({ hunks }) {
  return hunks ? [h("h2", null, say("hunks")), diffBlock(hunks)] : null;
}

/** @param {Incident} incident */
function patchSection({ id, patch, words }) {
  const tried = words[language].patch;
  if (!tried) return null;
  const command = h("code", null, `tracker patch ${id} | git apply`);
  return [
    h("h2", null, say("patch")),
    h("p", null, sentence(tried), patch && [" ", say("patch_untested"), " ", command]),
    patch && diffBlock(patch),
  ];
}

/**
 * @param {Incident} incident
 * @param {Finding} finding
 */
function explanationsSection(incident, { explanations }) {
  if (explanations.length === 0) return null;
  const items = incident.words[language].explanations.map((text, n) => {
    const { source } = explanations[n].site;
    return h("li", null, sentence(text), source && h("pre", null, h("code", null, source)));
  });
  return [h("h2", null, say("why")), h("ul", { class: "explanations" }, items)];
}

/** @param {Finding} finding */
function countsSection({ counts }) {
  if (counts.length === 0) return null;
  const rows = counts.map(({ name, before, after }) => [
    term("count", name),
    figure(before),
    figure(after),
    `${after > before ? "+" : "-"}${figure(Math.abs(after - before))}`,
  ]);
  const numbers = ["before", "after", "change"].map((key) => ({ title: say(key), isNumber: true }));
  return [h("h2", null, say("counts")), table([{ title: say("what") }, ...numbers], rows)];
}

/**
 * An earlier release did not record a trial's unit. It is then that of the case's change, if it has only one.
 * @param {Incident} incident
 * @param {Trial} trial
 */
function trialUnit({ kind, changes }, trial) {
  if (kind === "failure") return null;
  if (trial.metric) return trial.unit;
  const own = changes.filter((change) => change.case === trial.case);
  return own.length === 1 ? (own[0].unit ?? "") : "";
}

/**
 * The trials that the search does not show: a row for each case, metric and commit.
 * @param {Incident} incident
 * @param {Finding} finding
 */
function otherTrialsSection(incident, finding) {
  const trials = finding.trials.filter(
    (trial) =>
      trial.stage === "vouch" ||
      trial.case !== finding.case ||
      (trial.metric && trial.metric !== finding.metric),
  );
  if (trials.length === 0) return null;
  const { searched } = incident;
  const groups = groupedBy(trials, (trial) => keyOf(trial.case, trial.metric, trial.sha));
  const rows = [...groups.values()].map((own) => {
    const [first] = own;
    const commit = searched?.commits.find((each) => each.sha === first.sha);
    const isOfOutput = incident.changes.some((change) => change.output);
    const outcomes = own.map((trial) =>
      isOfOutput ? outputOutcome(trial) : trialOutcome(trial, trialUnit(incident, trial)),
    );
    return [
      breakable(first.case),
      first.metric && term("metric", first.metric),
      [
        commitLink(first.sha, null, incident.suitesUrl),
        " ",
        searched && commit && roleText(searched, commit),
      ],
      separated(outcomes, ", "),
    ];
  });
  const columns = ["case", "metric", "commit", "trials"].map((key) => ({ title: say(key) }));
  return [h("h2", null, searched ? say("vouching") : say("confirming")), table(columns, rows)];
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
