// The small charts on an incident's card and beside a net change.

import {
  concernsMetric,
  findCase,
  isFailure,
  lastStopOf,
  loadSeries,
  MissingFileError,
  stopAt,
} from "tracker/data.js";
import { fill, h, svg } from "tracker/dom.js";
import { say } from "tracker/words.js";

const SPARK_WIDTH = 300;
const SPARK_HEIGHT = 44;
const SPARK_AROUND = 15; // points before the change, and after its end

/**
 * A box that fills itself once the case's history has been loaded.
 * @param {Incident} incident
 * @param {PlacedChange} change
 */
export function sparkline(incident, change) {
  const benchCase = findCase(change.case, incident.testbed);
  if (!benchCase) return null;
  const box = h("div", { class: "spark", role: "img", "aria-label": say("spark", { name: change.case }) });
  const span = { first: Math.max(0, stopAt(change.start)), last: lastStopOf(incident, change) };
  loadSeries(benchCase).then(
    ({ caseHistory, allSeries }) => {
      const points = allSeries.find((each) => concernsMetric(change, each.metric))?.points ?? [];
      const failures = change.metric ? [] : caseHistory.lapses.filter(isFailure);
      const results = [...points, ...failures].sort((one, other) => one.stop - other.stop);
      const before = results.filter(({ stop }) => stop < span.first).slice(-SPARK_AROUND);
      const held = results.filter(({ stop }) => span.first <= stop && stop <= span.last);
      const after = results
        .filter(({ stop }) => stop >= span.first && stop > span.last)
        .slice(0, SPARK_AROUND);
      const values = [...before, ...held, ...after].map((each) => ("value" in each ? each.value : null));
      const shaded = { first: before.length, count: Math.max(1, held.length) };
      fill(box, sparkDrawing(values, change.before, { shaded }));
    },
    (error) => {
      if (!(error instanceof MissingFileError)) throw error;
      box.remove();
    },
  );
  return box;
}

/**
 * @param {(number | null)[]} values Null is a failure, which is drawn as a bar.
 * @param {number | null} level It is drawn as a dashed line.
 * @param {object} options
 * @param {{ first: number, count: number }} [options.shaded]
 * @param {number} [options.leastSpread] Values that lie closer together do not fill the height.
 */
export function sparkDrawing(values, level, { shaded, leastSpread = 0 }) {
  if (values.length === 0) return null;
  const numbers = [level, ...values].filter((value) => value !== null);
  const [least, most] = [Math.min(...numbers), Math.max(...numbers)];
  const room = Math.max(0, leastSpread - (most - least)) / 2;
  const [low, high] = [least - room, most + room];
  const step = SPARK_WIDTH / values.length;
  /** @param {number} value */
  const y = (value) =>
    SPARK_HEIGHT - 4 - (SPARK_HEIGHT - 8) * (high > low ? (value - low) / (high - low) : 0.5);
  const parts = [
    shaded &&
      svg("rect", {
        class: "since",
        x: shaded.first * step,
        width: shaded.count * step,
        height: SPARK_HEIGHT,
      }),
    level !== null && svg("line", { x2: SPARK_WIDTH, y1: y(level), y2: y(level) }),
  ];
  const line = [];
  for (const [n, value] of values.entries()) {
    const bar = { x: (n + 0.2) * step, y: SPARK_HEIGHT - 14, width: 0.6 * step, height: 12 };
    if (value === null) parts.push(svg("rect", { class: "failure", ...bar }));
    else line.push(`${(n + 0.5) * step},${y(value)}`);
  }
  const frame = { viewBox: `0 0 ${SPARK_WIDTH} ${SPARK_HEIGHT}`, preserveAspectRatio: "none" };
  return svg("svg", frame, parts, svg("polyline", { points: line.join(" ") }));
}
