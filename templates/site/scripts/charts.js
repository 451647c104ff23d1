// Hand charts to Plotly, which is loaded only once a view has one.

import { loadScript, PATHS } from "tracker/data.js";
import { fill, h, separated } from "tracker/dom.js";
import { say } from "tracker/words.js";

/** @type {LineStyle[]} */
export const LINE_STYLES = [
  { colour: "line0", symbol: "circle", sign: "●", dash: "solid" },
  { colour: "line1", symbol: "square", sign: "■", dash: "dot" },
  { colour: "line2", symbol: "triangle-up", sign: "▲", dash: "dash" },
  { colour: "line3", symbol: "cross", sign: "✚", dash: "dashdot" },
  { colour: "line4", symbol: "star", sign: "★", dash: "longdash" },
];
export const [OWN_STYLE, ...OVERLAY_STYLES] = LINE_STYLES;
export const FULL_HEIGHT = /** @type {const} */ ({ yref: "paper", y0: 0, y1: 1, layer: "below" });

/** @type {Map<HTMLElement, (width: number) => Chart>} */
const undrawnCharts = new Map();

/**
 * Plotly reads a few HTML tags in its texts, links among them, and %{...} in templates.
 * @param {string} text
 */
export function escapeForPlotly(text) {
  return text.replace(/[&<>%$]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

/** @param {string} name A CSS variable of style.css, without its dashes. */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * An empty box, which `drawCharts` fills once it is on the page and has a width, and a line for a tapped point.
 * @param {string} label
 * @param {number} height
 * @param {(width: number) => Chart} makeChart A point's `customdata` is the address that a click opens.
 */
export function chartBox(label, height, makeChart) {
  const box = h("div", { class: "chart", role: "img", "aria-label": label, style: `height: ${height}px` });
  undrawnCharts.set(box, makeChart);
  return [box, h("p", { class: "tapped", role: "status" })];
}

export async function drawCharts() {
  const due = [...undrawnCharts].filter(([box]) => box.isConnected);
  if (due.length === 0) return;
  for (const [box] of due) undrawnCharts.delete(box);
  try {
    await loadScript(PATHS.charts);
  } catch {
    for (const [box] of due) fill(box, say("gone"));
    return;
  }
  // The reader may have moved to another view while Plotly was loading.
  const stillShown = due.filter(([box]) => box.isConnected);
  await Promise.all(stillShown.map(([box, makeChart]) => drawChart(box, makeChart(box.clientWidth))));
}

export function dropCharts() {
  for (const box of document.querySelectorAll(".js-plotly-plot")) Plotly.purge(box);
}

/**
 * @param {HTMLElement} box
 * @param {Chart} chart
 */
async function drawChart(box, { traces, layout, valuesBetween }) {
  const isTouch = matchMedia("(pointer: coarse)").matches;
  /** @type {Plotly.Axis} */
  const axis = { gridcolor: colour("rule"), linecolor: colour("rule"), zeroline: false, automargin: true };
  /** @type {Plotly.Layout} */
  const fullLayout = {
    margin: { l: box.clientWidth < 500 ? 8 : 56, r: 16, t: 8, b: 8 },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { family: getComputedStyle(box).fontFamily, size: 12, color: colour("muted") },
    hoverlabel: {
      align: "left",
      bgcolor: colour("card"),
      bordercolor: colour("muted"),
      font: { color: colour("text") },
    },
    hovermode: "closest",
    dragmode: isTouch ? false : "zoom", // A finger must scroll the page, not zoom the chart.
    showlegend: false,
    ...layout,
    xaxis: { ...axis, ...layout.xaxis },
    yaxis: { ...axis, fixedrange: true, exponentformat: "e", separatethousands: true, ...layout.yaxis },
  };
  const config = {
    responsive: true,
    displayModeBar: false,
    showTips: false,
    doubleClick: /** @type {const} */ ("reset"),
  };
  const plot = await Plotly.newPlot(box, traces, fullLayout, config);
  followClicks(box, plot);
  if (valuesBetween) followZoom(box, plot, valuesBetween);
}

/**
 * Fits the y axis to the points that are left in view after zooming in or out.
 * @param {HTMLElement} box
 * @param {Plotly.Plot} plot
 * @param {NonNullable<Chart["valuesBetween"]>} valuesBetween
 */
function followZoom(box, plot, valuesBetween) {
  plot.on("plotly_relayout", (changes) => {
    if (!Object.keys(changes).some((key) => key.startsWith("xaxis."))) return;
    const range = valuesBetween(...plot.layout.xaxis.range);
    if (range) Plotly.relayout(box, { "yaxis.range": range });
  });
}

/**
 * Opens the address of a point that is clicked. A finger cannot hover, so a tap shows the point below the chart,
 * with a link.
 * @param {HTMLElement} box
 * @param {Plotly.Plot} plot
 */
function followClicks(box, plot) {
  let isMouse = false;
  box.addEventListener("pointerdown", (event) => (isMouse = event.pointerType === "mouse"), {
    capture: true,
  });
  plot.on("plotly_click", (event) => {
    const { customdata: target, hovertext } = event.points[0];
    if (!isMouse) showTapped(box, hovertext ?? "", target);
    else if (target?.startsWith("#")) location.hash = target;
    else if (target) window.open(target, "_blank", "noopener");
  });
}

/**
 * @param {HTMLElement} box
 * @param {string} hovertext
 * @param {OptionalText} target
 */
function showTapped(box, hovertext, target) {
  const lines = hovertext.replace(/<\/?b>/g, "").split("<br>");
  const text = lines.join(" · ").replace(/&#(\d+);/g, (_, code) => String.fromCharCode(Number(code)));
  const link = target && h("a", { href: target }, say("open_point"));
  if (box.nextElementSibling) fill(box.nextElementSibling, separated([text, link], " · "));
}

/**
 * Shades a chart from one position on the x axis to another.
 * @param {number} first
 * @param {number} last
 * @param {string} colourName
 * @returns {Plotly.Shape}
 */
export function shading(first, last, colourName) {
  const sides = { x0: first - 0.5, x1: last + 0.5 };
  return { ...FULL_HEIGHT, ...sides, type: "rect", line: { width: 0 }, fillcolor: colour(colourName) };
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
