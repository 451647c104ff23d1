// A chart's box and legend, and what a mouse or a finger does in it. plot.js draws what is inside.

import { fill, h, separated } from "tracker/dom.js";
import { drawing, frameOf } from "tracker/plot.js";
import { say } from "tracker/words.js";

/** @type {LineStyle[]} */
export const LINE_STYLES = [
  { colour: "line0", sign: "●", dash: "none", shape: "m-3.2,0a3.2,3.2 0 1 0 6.4,0a3.2,3.2 0 1 0-6.4,0" },
  { colour: "line1", sign: "■", dash: "2 3", shape: "m-3.5,-3.5h7v7h-7z" },
  { colour: "line2", sign: "▲", dash: "7 4", shape: "m0,-5l5,8.5h-10z" },
  {
    colour: "line3",
    sign: "✚",
    dash: "7 3 2 3",
    shape: "m-1.5,-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
  },
  { colour: "line4", sign: "▼", dash: "13 4", shape: "m0,5l5,-8.5h-10z" },
];
export const [OWN_STYLE, ...OVERLAY_STYLES] = LINE_STYLES;

const REACH = 20; // pixels from the pointer to a point
const LEAST_DRAG = 8;

/**
 * The point or the event that is nearest to a place in the box, if any is within reach.
 * @param {Chart} chart
 * @param {Frame} frame
 * @param {{ x: number, y: number }} place
 */
function nearest({ lines, events = [] }, frame, place) {
  const targets = [
    ...lines.flatMap((line) => line.points).map((point) => ({ ...point, top: frame.y(point.y) })),
    ...events.map((event) => ({ ...event, top: frame.atShare(event.share) })),
  ];
  return targets
    .filter(frame.has)
    .map((target) => ({ ...target, distance: Math.hypot(frame.x(target.x) - place.x, target.top - place.y) }))
    .filter((target) => target.distance <= REACH)
    .sort((one, other) => one.distance - other.distance)
    .at(0);
}

/**
 * A chart, which is drawn once it is on the page and has a width, and under it a line for a tapped point.
 * A mouse hovers over a point, clicks to open it, drags to zoom in and double-clicks to zoom out.
 * @param {string} label
 * @param {number} height
 * @param {Chart} chart
 */
export function chartBox(label, height, chart) {
  const box = h("div", { class: "chart", role: "img", "aria-label": label, style: `height: ${height}px` });
  const [layer, tapped] = [h("div", { class: "layer" }), h("p", { class: "tapped", role: "status" })];
  let span = chart.span;
  /** @type {Frame} */
  let frame;
  /** @type {number | null} */
  let dragStart = null;

  /** @param {Span} chosen */
  function draw(chosen) {
    span = chosen;
    frame = frameOf(chart, span, box.clientWidth, height);
    fill(layer);
    fill(box, drawing(chart, frame), layer);
  }

  /** @param {PointerEvent} event */
  function placeOf({ clientX, clientY }) {
    const { left, top } = box.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  new ResizeObserver(() => box.clientWidth > 0 && draw(span)).observe(box);
  box.addEventListener("dblclick", () => draw(chart.span));
  box.addEventListener("pointerleave", () => fill(layer));
  box.addEventListener("pointerdown", (event) => {
    if (event.pointerType !== "mouse" || event.button !== 0) return; // A finger must scroll the page.
    dragStart = placeOf(event).x;
    box.setPointerCapture(event.pointerId);
  });
  box.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "mouse") return;
    const place = placeOf(event);
    const target = nearest(chart, frame, place);
    box.classList.toggle("pointing", Boolean(target?.describe().href));
    fill(layer, dragStart === null ? target && tooltip(target, frame) : selection(dragStart, place.x));
  });
  box.addEventListener("pointerup", (event) => {
    const [place, start] = [placeOf(event), dragStart];
    const about = nearest(chart, frame, place)?.describe();
    dragStart = null;
    if (start !== null && Math.abs(place.x - start) >= LEAST_DRAG) draw(spanBetween(start, place.x, frame));
    else if (start !== null) follow(about?.href);
    else if (about && event.pointerType !== "mouse") {
      // A finger cannot hover, so a tap shows the point below the chart, with a link.
      const link = about.href && h("a", { href: about.href }, say("open_point"));
      fill(tapped, separated([...about.lines, link], " · "));
    }
  });
  return [box, tapped];
}

/**
 * @param {{ x: number, top: number, describe: () => Description }} target
 * @param {Frame} frame
 */
function tooltip({ x, top, describe }, frame) {
  const [heading, ...lines] = describe().lines.filter(Boolean);
  const side = frame.x(x) > (frame.left + frame.right) / 2 ? "leftwards" : "rightwards";
  return h(
    "p",
    { class: `tooltip ${side}`, style: `left: ${frame.x(x)}px; top: ${top}px` },
    h("b", null, heading),
    lines.map((line) => [h("br"), line]),
  );
}

/**
 * @param {number} one
 * @param {number} other
 */
function selection(one, other) {
  return h("div", {
    class: "selection",
    style: `left: ${Math.min(one, other)}px; width: ${Math.abs(one - other)}px`,
  });
}

/**
 * The part of the x axis between two pixels.
 * @param {number} one
 * @param {number} other
 * @param {Frame} frame
 */
function spanBetween(one, other, { first, last, left, step }) {
  /** @param {number} pixel */
  const positionAt = (pixel) => Math.max(first, Math.min(last, first + Math.floor((pixel - left) / step)));
  return { first: positionAt(Math.min(one, other)), last: positionAt(Math.max(one, other)) };
}

/** @param {OptionalText} href */
function follow(href) {
  if (!href) return;
  if (href.startsWith("#")) location.hash = href;
  else window.open(href, "_blank", "noopener");
}

/** @param {LegendItem[]} items */
export function chartLegend(items) {
  const entries = items.map(({ className, sign, text }) =>
    h("li", null, h("span", { class: `sign ${className}`, "aria-hidden": "true" }, sign), text),
  );
  return h("ul", { class: "legend" }, entries);
}

/**
 * @param {LineStyle} style
 * @param {string} text
 * @returns {LegendItem}
 */
export function lineLegendItem(style, text) {
  return { className: style.colour, sign: style.sign, text };
}
