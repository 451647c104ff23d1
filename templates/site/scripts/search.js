// A search for a culprit, as commits in history's order. report/dashboard/incidents.py orders and judges them.

import { chartBox, chartLegend, LINE_STYLES, lineLegendItem } from "tracker/charts.js";
import { table } from "tracker/controls.js";
import { breakable, h, separated } from "tracker/dom.js";
import { amount, percentChange, readableUnit } from "tracker/figures.js";
import { commitLink, commitUrl, failureLabel, shortSha, SIGNS } from "tracker/labels.js";
import { clipped, joined } from "tracker/lists.js";
import { say, term } from "tracker/words.js";

/** @param {Search} search */
function hasFigures({ kind }) {
  return kind === "speed" || kind === "level";
}

/**
 * "slow" or "fast" for a speed, and the like for any other figure or for a failure.
 * @param {Search} search
 * @param {SearchedCommit} commit
 */
function sideLabel({ kind }, { isBad, level }) {
  if (level === null) return h("span", { class: "muted" }, say("unmeasured"));
  if (isBad === null) return null;
  const text = say(`${kind}_${isBad ? "bad" : "good"}`);
  return h("span", { class: `way ${isBad ? "worse" : "better"}` }, isBad ? `${SIGNS.worse} ${text}` : text);
}

/**
 * @param {Search} search
 * @param {SearchedCommit} commit
 */
export function roleText({ isGain }, { roles }) {
  const keys = { start: "good", end: "bad", parent: "parent", culprit: "culprit" };
  const keysOfGain = { ...keys, parent: "parent_of_gain", culprit: "gain" };
  return roles.map((role) => say((isGain ? keysOfGain : keys)[role])).join(" · ");
}

/**
 * @param {Search} search
 * @param {SearchedCommit} commit
 * @param {number | null} firstLevel
 */
function searchRow(search, commit, firstLevel) {
  const isFigure = hasFigures(search);
  const outcomes = commit.trials.map((trial) =>
    search.kind === "output"
      ? outputOutcome(trial)
      : trialOutcome(trial, isFigure ? search.unit : null, firstLevel),
  );
  const isCulprit = commit.roles.includes("culprit");
  return [
    [commitLink(commit.sha, null, search.suitesUrl), " ", commit.subject],
    h("span", { class: isCulprit ? "culprit" : "muted" }, roleText(search, commit)),
    sideLabel(search, commit),
    isFigure && amount(commit.level, search.unit, firstLevel),
    isFigure && commit.step && percentChange(...commit.step),
    isFigure && !commit.roles.includes("start") && percentChange(firstLevel, commit.level),
    h("span", { class: "muted" }, separated(outcomes, ", ")),
  ];
}

/**
 * Every trial above its commit.
 * @param {Search} search
 * @param {string} label
 */
function searchChart(search, label) {
  const points = search.commits.flatMap((commit, position) =>
    commit.trials.flatMap(({ value }) => (value === null ? [] : [{ commit, position, value }])),
  );
  if (points.length === 0 || !hasFigures(search)) return null;
  const { unit, size } = readableUnit(points[0].value, search.unit);
  const groups = [
    { isBad: false, style: LINE_STYLES[0], text: say(`${search.kind}_good`) },
    { isBad: true, style: LINE_STYLES[1], text: say(`${search.kind}_bad`) },
    { isBad: null, style: LINE_STYLES[2], text: say("trials") },
  ]
    .map((group) => ({ ...group, points: points.filter(({ commit }) => commit.isBad === group.isBad) }))
    .filter((group) => group.points.length > 0);
  const chart = chartBox(label, 240, {
    span: { first: 0, last: search.commits.length - 1 },
    labelAt: (position) => [clipped(shortSha(search.commits[position].sha), 12)],
    suffix: unit && ` ${term("unit", unit)}`,
    lines: groups.map(({ style, points: own }) => ({
      style,
      isJoined: false,
      points: own.map(({ commit, position, value }) => ({
        x: position,
        y: value / size,
        describe: () => ({
          lines: [shortSha(commit.sha), clipped(commit.subject, 60), amount(value, search.unit)],
          href: commitUrl(commit.sha, search.suitesUrl),
        }),
      })),
    })),
    shadings: search.commits.flatMap(({ roles }, n) =>
      roles.includes("culprit")
        ? [{ first: n, last: n, className: search.isGain ? "improvement" : "regression" }]
        : [],
    ),
  });
  const legend = groups.map((group) => lineLegendItem(group.style, group.text));
  if (search.commits.some(({ roles }) => roles.includes("culprit"))) {
    const className = search.isGain ? "gain" : "span";
    legend.push({ className, sign: "", text: search.isGain ? say("gain") : say("culprit") });
  }
  return h("div", { class: "panel" }, chart, chartLegend(legend));
}

/**
 * @param {Search | null} search
 * @param {string} title
 */
export function searchSection(search, title) {
  if (!search) return null;
  const firstLevel = search.commits[0].level;
  const rows = search.commits.flatMap((commit) => {
    const row = searchRow(search, commit, firstLevel);
    if (!commit.untriedBefore) return [row];
    return [[h("span", { class: "untried" }, `⋮ ${say("untried", { n: commit.untriedBefore })}`)], row];
  });
  const columns = [
    { title: say("commit") },
    { title: say("role") },
    { title: say("outcome") },
    { title: say("median"), isNumber: true },
    { title: say("on_parent"), isNumber: true },
    { title: say("since_start"), isNumber: true },
    { title: say("trials") },
  ];
  const about = [breakable(search.case), search.metric && term("metric", search.metric), say("oldest_first")];
  return h(
    "section",
    { "aria-label": title },
    h("h2", null, title),
    h("p", { class: "muted" }, separated(about, " · ")),
    searchChart(search, title),
    table(columns, rows),
  );
}

/**
 * @param {Trial} trial
 * @param {string | null} unit Null if the trial was to show whether the case fails.
 * @param {number | null} [beside] A figure whose unit it takes.
 */
export function trialOutcome(trial, unit, beside) {
  if (trial.value === null) return joined([say("unmeasured"), trial.reason], ": ");
  if (unit !== null) return amount(trial.value, unit, beside);
  return trial.value === 0 ? term("status", "ok") : failureLabel("failed");
}

/** @param {Trial} trial It was to show whether a loss or a digest has changed. */
export function outputOutcome(trial) {
  return trial.value === null
    ? trialOutcome(trial, null)
    : say(trial.value > 0.5 ? "output_bad" : "output_good");
}
