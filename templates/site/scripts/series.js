// The chart of one series over the commits, with its noise band, its incidents and other events.

import {
  chartBox,
  chartLegend,
  colour,
  escapeForPlotly,
  FULL_HEIGHT,
  lineLegendItem,
  OWN_STYLE,
  shading,
} from "tracker/charts.js";
import {
  concernsMetric,
  dashboard,
  incidentsOf,
  isFailure,
  lastKnownStop,
  lastStopOf,
  stopAt,
} from "tracker/data.js";
import { h, sentence } from "tracker/dom.js";
import { amount, percentChange, readableUnit } from "tracker/figures.js";
import { changedFactText, commitUrl, shortSha } from "tracker/labels.js";
import { clipped, groupedBy, joined, median } from "tracker/lists.js";
import { address, compareWithPreviousAddress } from "tracker/routes.js";
import { say, summaryOf, term, words } from "tracker/words.js";

const MOST_MARKERS = 150; // A longer line is drawn without them.

/**
 * The stops that an incident covers on a chart.
 * @typedef {{ incident: Incident, first: number, last: number }} IncidentSpan
 */

/**
 * Turns a value into a height on the chart.
 * @typedef {(value: number) => number} Scale
 */

/** @param {number} stop */
function stopLabel(stop) {
  const { night, commit } = dashboard.tracked[stop];
  return `${night}<br>${escapeForPlotly(clipped(shortSha(commit.sha), 16))}`;
}

/**
 * @param {number} stop
 * @param {string[]} lines They follow the commit and its subject. Empty ones are left out.
 */
function hoverText(stop, lines) {
  const { night, commit } = dashboard.tracked[stop];
  const heading = `<b>${escapeForPlotly(shortSha(commit.sha))}</b> · ${night}`;
  const body = [commit.subject, ...lines].map((line) => escapeForPlotly(clipped(line, 60)));
  return joined([heading, ...body], "<br>");
}

/**
 * A trace whose points open their commit, or else a comparison with the commit before it.
 * @param {Series} series
 * @param {{ stop: number, y: number, lines: string[] }[]} points
 * @param {Plotly.TraceStyle} style
 * @returns {Plotly.Trace}
 */
function clickableTrace(series, points, style) {
  const measuredStops = stopsOf(series);
  return {
    x: points.map((point) => point.stop),
    y: points.map((point) => point.y),
    hovertext: points.map((point) => hoverText(point.stop, point.lines)),
    hoverinfo: "text",
    customdata: points.map(
      ({ stop }) =>
        commitUrl(dashboard.tracked[stop].commit.sha) ?? compareWithPreviousAddress(stop, measuredStops),
    ),
    mode: "markers",
    cliponaxis: false,
    ...style,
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
 * @param {Series} series
 */
function erasOf({ points }) {
  return [...groupedBy(points, (point) => point.era).values()];
}

/**
 * One line for each era.
 * @param {Series} series
 * @param {Scale} scale
 * @param {Plotly.TraceStyle} style
 * @param {string} [label]
 */
function lineTraces(series, scale, style, label = "") {
  return erasOf(series).map((era) => {
    const points = era.map(({ stop, value, baseline }) => {
      const lines = [label, amount(value, series.metric.unit)];
      if (baseline !== null) {
        lines.push(say("against", { change: percentChange(baseline, value) }));
        lines.push(say("baseline_is", { amount: amount(baseline, series.metric.unit, value) }));
      }
      return { stop, y: scale(value), lines };
    });
    return clickableTrace(series, points, {
      mode: era.length > MOST_MARKERS ? "lines" : "lines+markers",
      ...style,
    });
  });
}

/**
 * @param {Overlay} overlay
 * @param {Scale} scale
 */
function overlayTraces({ series, style, label }, scale) {
  const line = { color: colour(style.colour), width: 2, dash: style.dash };
  const marker = { symbol: style.symbol, size: 7 };
  return lineTraces(series, scale, { line, marker }, label);
}

/**
 * For each era: the noise band's lower edge, its upper edge, and the baseline.
 * @param {Series} series
 * @param {Scale} scale
 */
function bandTraces(series, scale) {
  return erasOf(series).flatMap((era) => {
    const judged = era.flatMap(({ stop, baseline, bandWidth }) =>
      baseline === null ? [] : [{ stop, baseline, width: bandWidth ?? 0 }],
    );
    /**
     * @param {number[]} values
     * @param {Plotly.TraceStyle} [style]
     * @returns {Plotly.Trace}
     */
    const trace = (values, style) => ({
      x: judged.map((point) => point.stop),
      y: values.map(scale),
      mode: "lines",
      hoverinfo: "skip",
      line: { width: 0, shape: "hvh" },
      ...style,
    });
    const lows = judged.map((point) => point.baseline - point.width);
    const highs = judged.map((point) => point.baseline + point.width);
    const baselines = judged.map((point) => point.baseline);
    return [
      trace(lows),
      trace(highs, { fill: "tonexty", fillcolor: colour("band") }),
      trace(baselines, { line: { width: 1.5, dash: "dash", shape: "hvh", color: colour("muted") } }),
    ];
  });
}

/**
 * The spans of the incidents that hold this series or a failure of its case.
 * @param {Series} series
 */
function incidentSpans({ benchCase, metric, points }) {
  const eraStarts = points
    .filter((point, n) => n > 0 && point.era !== points[n - 1].era)
    .map((point) => point.stop);
  /** @type {IncidentSpan[]} */
  const spans = [];
  for (const incident of incidentsOf(benchCase)) {
    if (incident.state === "dismissed") continue;
    for (const [n, change] of incident.changes.entries()) {
      if (change.case !== benchCase.name || !concernsMetric(change, metric)) continue;
      const first = stopAt(incident.starts[n]);
      const last = lastStopOf(incident, change);
      if (first < 0 || last < 0) continue;
      const nextEra = eraStarts.find((stop) => stop > first) ?? Infinity;
      spans.push({ incident, first, last: Math.max(first, Math.min(last, nextEra - 1)) });
    }
  }
  return spans;
}

/**
 * Markers for failures and disturbed results below the figures, and for changes of environment above them.
 * Their heights are shares of the chart's height.
 * @param {Series} series
 */
function eventTraces(series) {
  const { lapses, changes } = series.caseHistory;
  /** @param {UnusableResult} result */
  const resultPoint = ({ stop, status, reason }) => {
    const reasonText = sentence(words().reasons[reason]).textContent ?? "";
    return { stop, y: 0.03, lines: [term("status", status), reasonText] };
  };
  /**
   * @param {string} symbol
   * @param {string} colourName
   * @returns {Plotly.TraceStyle}
   */
  const style = (symbol, colourName) => ({
    yaxis: "y2",
    marker: { symbol, size: 9, color: colour(colourName) },
  });
  const failures = lapses.filter(isFailure).map(resultPoint);
  const disturbed = lapses.filter((result) => result.status === "ok").map(resultPoint);
  const environments = changes.map(({ stop, differences }) => ({
    stop,
    y: 0.9,
    lines: differences.map(changedFactText),
  }));
  return [
    clickableTrace(series, failures, style("x", "failed")),
    clickableTrace(series, disturbed, style("circle-open", "muted")),
    clickableTrace(series, environments, style("diamond", "muted")),
  ];
}

/**
 * Each incident's number, above the stop at which it begins. Many numbers alternate between two heights.
 * @param {IncidentSpan[]} spans
 * @returns {Plotly.Trace}
 */
function incidentNumbersTrace(spans) {
  const isCrowded = spans.length > 3;
  return {
    x: spans.map((span) => span.first),
    y: spans.map((_, n) => (isCrowded && n % 2 === 1 ? 0.91 : 0.97)),
    yaxis: "y2",
    mode: "text",
    cliponaxis: false,
    text: spans.map((span) => `<b>#${span.incident.id}</b>`),
    textfont: { color: colour("text") },
    hovertext: spans.map((span) => escapeForPlotly(clipped(summaryOf(span.incident), 90))),
    hoverinfo: "text",
    customdata: spans.map((span) => address("incident", { id: span.incident.id })),
  };
}

/**
 * Shading for the incidents, and vertical lines for the changes of environment and the highlighted night.
 * @param {Series} series
 * @param {IncidentSpan[]} spans
 * @param {string | null} night
 */
function backgroundShapes(series, spans, night) {
  /** @type {Plotly.Shape[]} */
  const shapes = [];
  for (const { incident, first, last } of spans) {
    if (incident.kind !== "failure") shapes.push(shading(first, last, incident.kind));
  }
  for (const { stop } of series.caseHistory.changes) {
    const line = { width: 1, dash: "dot", color: colour("muted") };
    shapes.push({ ...FULL_HEIGHT, type: "line", x0: stop, x1: stop, line });
  }
  for (const [number, stop] of dashboard.tracked.entries()) {
    if (stop.night !== night) continue;
    const line = { width: 1.5, color: colour("text") };
    shapes.push({ ...FULL_HEIGHT, type: "line", x0: number, x1: number, line });
  }
  return shapes;
}

/**
 * The first and the last stop that have a point or a failure to show.
 * @param {Series} series
 * @param {Overlay[]} overlays
 */
function fullRange(series, overlays) {
  const stops = [
    ...stopsOf(series),
    ...overlays.flatMap((overlay) => stopsOf(overlay.series)),
    ...series.caseHistory.lapses.filter(isFailure).map((result) => result.stop),
  ];
  return { first: Math.min(...stops), last: Math.max(...stops) };
}

/**
 * The range of the values between two stops, with room for the events above and below them.
 * @param {Plotly.Trace[]} traces
 * @param {number} first
 * @param {number} last
 * @returns {[number, number] | null} Null if no value lies between them.
 */
function valueRange(traces, first, last) {
  const visible = traces.flatMap(({ x, y }) => y.filter((_, n) => first <= x[n] && x[n] <= last));
  if (visible.length === 0) return null;
  const low = Math.min(...visible);
  const high = Math.max(...visible);
  const spread = high - low || Math.abs(high) / 10 || 1;
  return [low - 0.14 * spread, high + 0.22 * spread];
}

/**
 * @param {Series} series
 * @param {object} options
 * @param {string | null} options.night The night to highlight.
 * @param {Overlay[]} [options.overlays]
 * @param {boolean} [options.isRelative]
 * @param {{ first: number, last: number }} [options.range] The stops to show.
 */
export function seriesChart(series, { night, overlays = [], isRelative = false, range }) {
  const label = `${term("metric", series.metric.name)} · ${series.benchCase.name}`;
  return chartBox(label, 280, (width) => {
    const { first, last } = range ?? fullRange(series, overlays);
    const spans = incidentSpans(series);
    const { size } = chartUnit(series);
    const scale = scaleOf(series, isRelative, size);
    const lines = [
      ...bandTraces(series, scale),
      ...overlays.flatMap((overlay) => overlayTraces(overlay, scaleOf(overlay.series, isRelative, size))),
      ...lineTraces(series, scale, {
        line: { color: colour(OWN_STYLE.colour), width: 2 },
        marker: { size: 6 },
      }),
    ];
    const traces = [...lines, ...eventTraces(series), incidentNumbersTrace(spans)];
    return {
      // The stops are categories, so that Plotly thins their labels out by itself at any zoom.
      traces: traces.map((trace) => ({ ...trace, x: trace.x.map(stopLabel) })),
      valuesBetween: (from, to) => valueRange(lines, from, to),
      layout: {
        shapes: backgroundShapes(series, spans, night),
        xaxis: {
          type: "category",
          categoryorder: "array",
          categoryarray: dashboard.tracked.slice(0, lastKnownStop() + 1).map((_, stop) => stopLabel(stop)),
          range: [first - 0.5, last + 0.5],
          nticks: Math.floor(width / 105),
          tickangle: 0,
          showgrid: false,
          showline: true,
          ticks: "outside",
          tickcolor: colour("rule"),
        },
        yaxis: { range: valueRange(lines, first, last) ?? [0, 1], ticksuffix: isRelative ? "%" : "" },
        yaxis2: { overlaying: "y", range: [0, 1], visible: false, fixedrange: true },
      },
    };
  });
}

/**
 * @param {CaseHistory} caseHistory
 * @param {boolean} hasIncidents
 * @param {{ style: LineStyle, label: string }[]} [overlays]
 */
export function seriesLegend({ lapses, changes }, hasIncidents, overlays = []) {
  const items = [
    lineLegendItem(OWN_STYLE, say("measured")),
    ...overlays.map((overlay) => lineLegendItem(overlay.style, overlay.label)),
    { className: "muted", sign: "╌", text: say("baseline") },
    { className: "band", sign: "", text: say("band") },
  ];
  if (hasIncidents) items.push({ className: "span", sign: "#", text: say("incident") });
  if (lapses.some(isFailure)) items.push({ className: "failed", sign: "✕", text: say("mark_failed") });
  if (lapses.some((result) => result.status === "ok")) {
    items.push({ className: "muted", sign: "○", text: say("mark_disturbed") });
  }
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
