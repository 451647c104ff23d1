// Draw a chart as SVG. Its colours come from style.css, by the names of classes.

import { svg } from "tracker/dom.js";

const MARGINS = { top: 8, right: 12, bottom: 42 };
const LETTER_WIDTH = 7.5;
const LABEL_WIDTH = 105; // for each label of the x axis
const MOST_MARKERS = 150; // A longer line is drawn without them.

/**
 * Round values between two others, about five of them.
 * @param {number} low
 * @param {number} high
 */
function ticksBetween(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = power * ([1, 2, 5].find((factor) => (high - low) / (factor * power) <= 6) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) => (first + n) * step);
}

/** @param {number} value */
function tickText(value) {
  const isExtreme = value !== 0 && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e9);
  if (isExtreme) return Number(value.toPrecision(10)).toExponential();
  return value.toLocaleString("en", { maximumSignificantDigits: 10 });
}

/**
 * Where everything lies when a part of the x axis fills a box. The y axis fits what is in view, with room
 * for the events above and below it.
 * @param {Chart} chart
 * @param {Span} span
 * @param {number} width
 * @param {number} height
 * @returns {Frame}
 */
export function frameOf(chart, { first, last }, width, height) {
  /** @param {{ x: number }} item */
  const has = ({ x }) => first <= x && x <= last;
  const values = [
    ...chart.lines.flatMap((line) => line.points.filter(has).map((point) => point.y)),
    ...(chart.bands ?? []).flatMap((band) => band.filter(has).flatMap((point) => [point.low, point.high])),
    ...(chart.levels ?? []).map((level) => level.y),
  ];
  const [least, most] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 1];
  const isFlat = most - least <= 1e-9 * Math.abs(most);
  const spread = isFlat ? Math.abs(most) / 10 || 1 : most - least;
  const [low, high] = [least - 0.14 * spread, most + 0.22 * spread];
  const ticks = ticksBetween(low, high).map((value) => ({
    value,
    text: tickText(value) + (chart.suffix ?? ""),
  }));
  const left = 10 + LETTER_WIDTH * Math.max(...ticks.map((tick) => tick.text.length));
  const [right, bottom] = [width - MARGINS.right, height - MARGINS.bottom];
  const step = (right - left) / (last - first + 1);
  /** @param {number} share */
  const atShare = (share) => bottom - share * (bottom - MARGINS.top);
  return {
    first,
    last,
    left,
    right,
    step,
    ticks,
    has,
    atShare,
    x: (position) => left + (position - first + 0.5) * step,
    y: (value) => atShare((value - low) / (high - low)),
  };
}

/**
 * @param {Chart} chart
 * @param {Frame} frame
 */
function axes(chart, { first, last, left, right, step, ticks, atShare, x, y }) {
  const parts = ticks.flatMap(({ value, text }) => [
    svg("line", { class: "rule", x1: left, x2: right, y1: y(value), y2: y(value) }),
    svg("text", { class: "value", x: left - 6, y: y(value) }, text),
  ]);
  const bottom = atShare(0);
  parts.push(svg("line", { class: "rule", x1: left, x2: right, y1: bottom, y2: bottom }));
  for (let position = first; position <= last; position += Math.ceil(LABEL_WIDTH / step)) {
    if (position > first && x(position) > right - 28) break; // Its label would be cut off.
    const tick = { x1: x(position), x2: x(position), y1: bottom, y2: bottom + 5 };
    parts.push(svg("line", { class: "rule", ...tick }));
    for (const [n, text] of chart.labelAt(position).entries()) {
      parts.push(svg("text", { x: Math.max(x(position), 38), y: bottom + 15 + 15 * n }, text));
    }
  }
  return parts;
}

/**
 * The shadings, and the upright lines.
 * @param {Chart} chart
 * @param {Frame} frame
 */
function background({ shadings = [], rules = [] }, frame) {
  const [top, bottom] = [frame.atShare(1), frame.atShare(0)];
  const shaded = shadings.map(({ first, last, className }) => {
    const [from, to] = [Math.max(first, frame.first), Math.min(last, frame.last)];
    const sides = { x: frame.x(from - 0.5), width: (to - from + 1) * frame.step };
    return (
      from <= to && svg("rect", { class: `shading ${className}`, ...sides, y: top, height: bottom - top })
    );
  });
  const upright = rules
    .filter(frame.has)
    .map(({ x, className }) =>
      svg("line", { class: className, x1: frame.x(x), x2: frame.x(x), y1: top, y2: bottom }),
    );
  return [shaded, upright];
}

/**
 * A noise band and its baseline. Each point holds until half-way to the next.
 * @param {BandPoint[]} band
 * @param {Frame} frame
 */
function bandDrawing(band, frame) {
  const points = band.filter(frame.has);
  /** @param {"low" | "middle" | "high"} edge */
  const corners = (edge) =>
    points.flatMap((point, n) =>
      [points[n - 1]?.x ?? point.x - 1, points[n + 1]?.x ?? point.x + 1].map(
        (neighbour) => `${frame.x((point.x + neighbour) / 2)},${frame.y(point[edge])}`,
      ),
    );
  return [
    svg("polygon", { class: "band", points: [...corners("high"), ...corners("low").reverse()].join(" ") }),
    svg("polyline", { class: "middle", points: corners("middle").join(" ") }),
  ];
}

/**
 * @param {ChartLine} line
 * @param {Frame} frame
 */
function lineDrawing({ style, points, isJoined }, frame) {
  const places = points.filter(frame.has).map(({ x, y }) => `${frame.x(x)},${frame.y(y)}`);
  const markers = isJoined && places.length > MOST_MARKERS ? [] : places;
  return svg(
    "g",
    { class: `trace ${style.colour}` },
    isJoined && svg("polyline", { points: places.join(" "), "stroke-dasharray": style.dash }),
    markers.map((place) => svg("path", { class: "point", d: `M${place}${style.shape}` })),
  );
}

/**
 * @param {Chart} chart
 * @param {Frame} frame
 */
export function drawing(chart, frame) {
  const { bands = [], levels = [], events = [] } = chart;
  return svg(
    "svg",
    { width: "100%", height: "100%" },
    background(chart, frame),
    axes(chart, frame),
    bands.map((band) => bandDrawing(band, frame)),
    levels.map(({ y, style }) => {
      const ends = { x1: frame.left, x2: frame.right, y1: frame.y(y), y2: frame.y(y) };
      return svg("line", { class: `level ${style.colour}`, "stroke-dasharray": style.dash, ...ends });
    }),
    chart.lines.map((line) => lineDrawing(line, frame)),
    events
      .filter(frame.has)
      .map(({ x, share, sign, className }) =>
        svg("text", { class: `event ${className}`, x: frame.x(x), y: frame.atShare(share) }, sign),
      ),
  );
}
