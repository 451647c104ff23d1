// Hand charts to Plotly, which is loaded only once a view has one.

/** @type {LineStyle[]} */
const LINE_STYLES = [
  { colour: "line0", symbol: "circle", sign: "●", dash: "solid" },
  { colour: "line1", symbol: "square", sign: "■", dash: "dot" },
  { colour: "line2", symbol: "triangle-up", sign: "▲", dash: "dash" },
  { colour: "line3", symbol: "cross", sign: "✚", dash: "dashdot" },
  { colour: "line4", symbol: "star", sign: "★", dash: "longdash" },
];
const [OWN_STYLE, ...OVERLAY_STYLES] = LINE_STYLES;

/** @type {Map<HTMLElement, (width: number) => Chart>} */
const undrawnCharts = new Map();

/**
 * Plotly reads a few HTML tags in its texts, links among them, and %{...} in templates.
 * @param {string} text
 */
function escapeForPlotly(text) {
  return text.replace(/[&<>%$]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

/** @param {string} name A CSS variable of style.css, without its dashes. */
function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * An empty box, which `drawCharts` fills once it is on the page and has a width.
 * @param {string} label
 * @param {number} height
 * @param {(width: number) => Chart} makeChart A point's `customdata` is the address that a click opens.
 */
function chartBox(label, height, makeChart) {
  const box = h("div", { class: "chart", role: "img", "aria-label": label, style: `height: ${height}px` });
  undrawnCharts.set(box, makeChart);
  return box;
}

async function drawCharts() {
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

function dropCharts() {
  for (const box of document.querySelectorAll(".js-plotly-plot")) Plotly.purge(box);
}

/**
 * @param {HTMLElement} box
 * @param {Chart} chart
 */
async function drawChart(box, { traces, layout }) {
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
  const config = { responsive: true, displayModeBar: false, showTips: false };
  followClicks(await Plotly.newPlot(box, traces, fullLayout, config), isTouch);
}

/**
 * Opens the address of a point that is clicked. A finger cannot hover, so its first tap only shows the label.
 * @param {Plotly.Plot} plot
 * @param {boolean} isTouch
 */
function followClicks(plot, isTouch) {
  /** @type {OptionalText} */
  let lastTarget;
  plot.on("plotly_click", (event) => {
    const target = event.points[0].customdata;
    const isFirstTap = isTouch && target !== lastTarget;
    lastTarget = target;
    if (!target || isFirstTap) return;
    if (target.startsWith("#")) location.hash = target;
    else window.open(target, "_blank", "noopener");
  });
}

/** @param {LegendItem[]} items */
function chartLegend(items) {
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
function lineLegendItem(style, text) {
  return { className: style.colour, sign: style.sign, text };
}
