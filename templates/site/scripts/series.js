// The chart of one series over the commits, with its noise band, its incidents and other events.

import { chartBox, chartLegend, lineLegendItem, OWN_STYLE } from "tracker/charts.js";
import {
  concernsMetric,
  dashboard,
  incidentsOf,
  isFailure,
  isFalseAlarm,
  isKnown,
  isOnBranch,
  lastStopOf,
  stopAt,
} from "tracker/data.js";
import { h, sentence } from "tracker/dom.js";
import { amount, percentChange, readableUnit } from "tracker/figures.js";
import { changedFactText, commitUrl, shortSha } from "tracker/labels.js";
import { clipped, joined, median } from "tracker/lists.js";
import { address, compareWithPreviousAddress } from "tracker/routes.js";
import { say, summaryOf, term, words } from "tracker/words.js";

/**
 * The stops that an incident covers on a chart.
 * @typedef {Span & { incident: Incident }} IncidentSpan
 */

/**
 * Turns a value into a height on the chart.
 * @typedef {(value: number) => number} Scale
 */

/**
 * Turns the number of a stop into a position on the x axis.
 * @typedef {(stop: number) => number} Axis
 */

/**
 * A stop's commit and some lines, with a link to that commit or else to a comparison with the one before it.
 * @param {Series} series
 * @param {number} stop
 * @param {OptionalText[]} lines
 * @returns {Description}
 */
function describeStop(series, stop, lines) {
  const { night, commit, branch } = dashboard.stops[stop];
  const heading = joined([shortSha(commit.sha), night, dashboard.branches.length > 1 && branch.name], " · ");
  return {
    lines: [heading, ...[commit.subject, ...lines].map((line) => line && clipped(line, 120))],
    href: commitUrl(commit.sha) ?? compareWithPreviousAddress(stop, stopsOf(series)),
  };
}

/** @param {Series} series */
export function stopsOf(series) {
  return series.points.map((point) => point.stop);
}

/**
 * The unit of a series' y axis.
 * @param {Series} series
 */
function chartUnit({ points, metric }) {
  return readableUnit(median(points.map((point) => point.value)), metric.unit);
}

/**
 * @param {Series} series
 * @param {boolean} isRelative Whether to show values in percent of the series' first level.
 * @param {number} unitSize How many of the series' own unit make one of the chart's.
 * @returns {Scale}
 */
function scaleOf(series, isRelative, unitSize) {
  if (!isRelative) return (value) => value / unitSize;
  const firstLevel = Math.abs(median(series.points.slice(0, 5).map((point) => point.value))) || 1;
  return (value) => (100 * value) / firstLevel;
}

/**
 * Splits the points wherever the hardware or the case's definition changed.
 * @param {Point[]} points
 */
function erasOf(points) {
  const starts = [...points.keys()].filter((n) => n === 0 || points[n].isBreak);
  return starts.map((start, n) => points.slice(start, starts[n + 1]));
}

/**
 * One line for each era.
 * @param {Overlay} shown
 * @param {Axis} axis
 * @param {Scale} scale
 * @returns {ChartLine[]}
 */
function linesOf({ series, style, label }, axis, scale) {
  const { unit } = series.metric;
  return erasOf(series.points).map((era) => ({
    style,
    isJoined: true,
    points: era.map(({ stop, value, baseline }) => ({
      x: axis(stop),
      y: scale(value),
      describe: () =>
        describeStop(series, stop, [
          label,
          amount(value, unit),
          baseline !== null && say("against", { change: percentChange(baseline, value) }),
          baseline !== null && say("baseline_is", { amount: amount(baseline, unit, value) }),
        ]),
    })),
  }));
}

/**
 * For each era, the noise band around the baseline.
 * @param {Series} series
 * @param {Axis} axis
 * @param {Scale} scale
 */
function bandsOf({ points }, axis, scale) {
  return erasOf(points).map((era) =>
    era.flatMap(({ stop, baseline, bandWidth }) => {
      if (baseline === null) return [];
      const [low, middle, high] = [-1, 0, 1].map((side) => scale(baseline + side * (bandWidth ?? 0)));
      return [{ x: axis(stop), low, middle, high }];
    }),
  );
}

/**
 * The spans of the incidents that hold this series or a failure of its case.
 * @param {Series} series
 */
function incidentSpans({ benchCase, metric, points }) {
  const eraStarts = points.filter((point) => point.isBreak).map((point) => point.stop);
  /** @type {IncidentSpan[]} */
  const spans = [];
  for (const incident of incidentsOf(benchCase)) {
    if (isFalseAlarm(incident)) continue;
    for (const [n, change] of incident.changes.entries()) {
      if (change.case !== benchCase.name || !concernsMetric(change, metric)) continue;
      const first = stopAt(incident.starts[n]);
      const last = lastStopOf(incident, change);
      if (first < 0 || last < 0) continue;
      const nextEra = eraStarts.find((stop) => stop > first) ?? Infinity;
      spans.push({ incident, first, last: Math.max(first, Math.min(last, nextEra - 1)) });
    }
  }
  return spans.sort((one, other) => one.first - other.first);
}

/**
 * Signs for results that cannot be used, below the figures; and for changes of environment, above them.
 * @param {Series} series
 * @param {Axis} axis
 * @returns {ChartEvent[]}
 */
function resultEvents(series, axis) {
  const { lapses, exclusions, changes } = series.caseHistory;
  /** @param {Html} html */
  const plain = (html) => sentence(html).textContent;
  return [
    ...lapses
      .filter((result) => isFailure(result) || result.status === "ok")
      .map(({ stop, status, reason }) => ({
        x: axis(stop),
        share: 0.04,
        ...(status === "ok" ? { sign: "○", className: "muted" } : { sign: "✕", className: "failed" }),
        describe: () => describeStop(series, stop, [term("status", status), plain(words().reasons[reason])]),
      })),
    ...exclusions.map(({ stop, decision }) => ({
      x: axis(stop),
      share: 0.04,
      sign: "⊘",
      className: "muted",
      describe: () => describeStop(series, stop, [plain(words().decisions[decision])]),
    })),
    ...changes.map(({ stop, differences }) => ({
      x: axis(stop),
      share: 0.87,
      sign: "◆",
      className: "muted",
      describe: () => describeStop(series, stop, differences.map(changedFactText)),
    })),
  ];
}

/**
 * Each incident's number, above the stop at which it begins. Many numbers alternate between two heights.
 * @param {IncidentSpan[]} spans
 * @param {Axis} axis
 * @returns {ChartEvent[]}
 */
function incidentEvents(spans, axis) {
  return spans.map(({ incident, first }, n) => ({
    x: axis(first),
    share: spans.length > 3 && n % 2 === 1 ? 0.91 : 0.97,
    sign: `#${incident.id}`,
    className: "incident",
    describe: () => ({
      lines: [clipped(summaryOf(incident), 90)],
      href: address("incident", { id: incident.id }),
    }),
  }));
}

/**
 * The first and the last stop that have a point, a failure or an exclusion to show.
 * @param {Series} series
 * @param {Overlay[]} overlays
 */
function fullSpan(series, overlays) {
  const { lapses, exclusions } = series.caseHistory;
  const stops = [
    ...stopsOf(series),
    ...overlays.flatMap((overlay) => stopsOf(overlay.series)),
    ...[...lapses.filter(isFailure), ...exclusions].map((result) => result.stop),
  ];
  return { first: Math.min(...stops), last: Math.max(...stops) };
}

/**
 * The x axis has the commits of every branch that is drawn, side by side.
 * @param {Series} series
 * @param {object} options
 * @param {string | null} options.night The night to highlight.
 * @param {Overlay[]} [options.overlays]
 * @param {boolean} [options.isRelative]
 * @param {Span} [options.span] The stops to show.
 */
export function seriesChart(series, { night, overlays = [], isRelative = false, span }) {
  const drawn = [...overlays.filter((overlay) => !overlay.isLevel), { series, style: OWN_STYLE, label: "" }];
  const stops = dashboard.stops.filter(
    (stop) => isKnown(stop.number) && drawn.some((each) => isOnBranch(stop, each.series.branch)),
  );
  const positions = new Map(stops.map((stop, position) => [stop.number, position]));
  /** @type {Axis} */
  const axis = (stop) => positions.get(stop) ?? stops.findLastIndex((each) => each.number < stop);
  const { size } = chartUnit(series);
  // The same case on another branch, or at a tag, is measured against this one's first level.
  /** @param {Series} other */
  const scale = (other) => scaleOf(other.benchCase === series.benchCase ? series : other, isRelative, size);
  const { first, last } = span ?? fullSpan(series, drawn);
  const spans = incidentSpans(series);
  return chartBox(`${term("metric", series.metric.name)} · ${series.benchCase.name}`, 280, {
    span: { first: axis(first), last: axis(last) },
    labelAt: (x) => [stops[x].night, clipped(shortSha(stops[x].commit.sha), 12)],
    suffix: isRelative ? "%" : "",
    lines: drawn.flatMap((each) => linesOf(each, axis, scale(each.series))),
    levels: overlays
      .filter((overlay) => overlay.isLevel)
      .map(({ series: own, style }) => ({
        y: scale(own)(median(own.points.map((point) => point.value))),
        style,
      })),
    bands: bandsOf(series, axis, scale(series)),
    shadings: spans
      .filter((each) => ["regression", "improvement"].includes(each.incident.kind))
      .map((each) => ({ first: axis(each.first), last: axis(each.last), className: each.incident.kind })),
    rules: [
      ...series.caseHistory.changes.map(({ stop }) => ({ x: axis(stop), className: "dotted" })),
      ...stops
        .filter((stop) => stop.night === night)
        .map((stop) => ({ x: axis(stop.number), className: "marked" })),
    ],
    events: [...resultEvents(series, axis), ...incidentEvents(spans, axis)],
  });
}

/**
 * @param {CaseHistory} caseHistory
 * @param {boolean} hasIncidents
 * @param {Omit<Overlay, "series">[]} [overlays]
 */
export function seriesLegend({ lapses, exclusions, changes }, hasIncidents, overlays = []) {
  const items = [
    lineLegendItem(OWN_STYLE, dashboard.branches.length > 1 ? dashboard.branch.name : say("measured")),
    ...overlays.map(({ style, label, isLevel }) =>
      lineLegendItem(isLevel ? { ...style, sign: "┅" } : style, label),
    ),
    { className: "muted", sign: "╌", text: say("baseline") },
    { className: "band", sign: "", text: say("band") },
  ];
  if (hasIncidents) items.push({ className: "span", sign: "#", text: say("incident") });
  if (lapses.some(isFailure)) items.push({ className: "failed", sign: "✕", text: say("mark_failed") });
  if (lapses.some((result) => result.status === "ok")) {
    items.push({ className: "muted", sign: "○", text: say("mark_disturbed") });
  }
  if (exclusions.length > 0) items.push({ className: "muted", sign: "⊘", text: say("mark_excluded") });
  if (changes.length > 0) items.push({ className: "muted", sign: "◆", text: say("environment") });
  return chartLegend(items);
}

/**
 * A series' metric, with the unit of its chart and its present baseline.
 * @param {Series} series
 */
export function metricTitle(series) {
  const { metric, points } = series;
  const baseline = amount(points[points.length - 1].baseline, metric.unit);
  const details = joined([term("unit", chartUnit(series).unit), say(`${metric.better}_is_better`)], ", ");
  return [
    term("metric", metric.name),
    h("small", null, details),
    baseline && h("small", { class: "baseline" }, say("baseline_is", { amount: baseline })),
  ];
}
