// The small chart on an incident's card. It is plain SVG, so that a list does not wait for Plotly.

import {
  concernsMetric,
  findCase,
  isFailure,
  lastStopOf,
  loadSeries,
  MissingFileError,
  stopAt,
} from "tracker/data.js";
import { fill, h } from "tracker/dom.js";
import { say } from "tracker/words.js";

const SPARK_WIDTH = 300;
const SPARK_HEIGHT = 44;
const SPARK_BEFORE = 15; // points before the change
const SPARK_AFTER = 30;

/**
 * @param {"svg" | "polyline" | "rect" | "line"} tag
 * @param {Record<string, string | number>} attributes
 * @param {SVGElement[]} children
 */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * A box that fills itself once the case's history has been loaded.
 * @param {Incident} incident
 * @param {PlacedChange} change
 */
export function sparkline(incident, change) {
  const benchCase = findCase(change.case, incident.testbed);
  if (!benchCase) return null;
  const box = h("div", { class: "spark", role: "img", "aria-label": say("spark", { name: change.case }) });
  const start = Math.max(0, stopAt(change.start));
  loadSeries(benchCase).then(
    ({ caseHistory, allSeries }) => {
      const points = allSeries.find((each) => concernsMetric(change, each.metric))?.points ?? [];
      const failures = change.metric ? [] : caseHistory.lapses.filter(isFailure);
      fill(box, sparkDrawing([...points, ...failures], start, lastStopOf(incident, change), change.before));
    },
    (error) => {
      if (!(error instanceof MissingFileError)) throw error;
      box.remove();
    },
  );
  return box;
}

/**
 * The figures around a change, which is shaded. A dashed line is the level before it, and a bar is a failure.
 * @param {{ stop: number, value?: number }[]} results A failure has no value.
 * @param {number} start
 * @param {number} last The last stop at which the change held.
 * @param {number | null} level
 */
function sparkDrawing(results, start, last, level) {
  const ordered = results.toSorted((one, other) => one.stop - other.stop);
  const before = ordered.filter((each) => each.stop < start).slice(-SPARK_BEFORE);
  const shown = [...before, ...ordered.filter((each) => each.stop >= start).slice(0, SPARK_AFTER)];
  if (shown.length === 0) return null;
  const values = [level, ...shown.map((each) => each.value)].filter((value) => typeof value === "number");
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const step = SPARK_WIDTH / shown.length;
  /** @param {number} value */
  const y = (value) =>
    SPARK_HEIGHT - 4 - (SPARK_HEIGHT - 8) * (high > low ? (value - low) / (high - low) : 0.5);
  const held = shown.filter((each) => start <= each.stop && each.stop <= last);
  const left = before.length * step;
  const parts = [
    svg("rect", { class: "since", x: left, width: Math.max(1, held.length) * step, height: SPARK_HEIGHT }),
  ];
  if (level !== null) parts.push(svg("line", { x2: SPARK_WIDTH, y1: y(level), y2: y(level) }));
  const line = [];
  for (const [n, { value }] of shown.entries()) {
    const bar = { x: (n + 0.2) * step, y: SPARK_HEIGHT - 14, width: 0.6 * step, height: 12 };
    if (value === undefined) parts.push(svg("rect", { class: "failure", ...bar }));
    else line.push(`${(n + 0.5) * step},${y(value)}`);
  }
  const frame = { viewBox: `0 0 ${SPARK_WIDTH} ${SPARK_HEIGHT}`, preserveAspectRatio: "none" };
  return svg("svg", frame, ...parts, svg("polyline", { points: line.join(" ") }));
}
