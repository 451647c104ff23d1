// Hand charts to Plotly, which is loaded only once a view has one.

const undrawn = new Map();

// Plotly reads a few HTML tags in its texts, links among them, and %{...} in templates.
function plain(text) {
  return String(text).replace(/[&<>%$]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

function clipped(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

// `make(width)` gives traces and a layout. A point's `customdata` is the address that a click opens.
function chart(label, height, make) {
  const box = h("div", { class: "chart", role: "img", "aria-label": label, style: `height: ${height}px` });
  undrawn.set(box, make);
  return box;
}

async function drawCharts() {
  const due = [...undrawn].filter(([box]) => box.isConnected);
  if (!due.length) return;
  for (const [box] of due) undrawn.delete(box);
  try {
    await loadScript(FILES.charts);
  } catch {
    return due.forEach(([box]) => fill(box, say("gone")));
  }
  await Promise.all(due.filter(([box]) => box.isConnected).map(([box, make]) => draw(box, make(box.clientWidth))));
}

function dropCharts() {
  for (const box of document.querySelectorAll(".js-plotly-plot")) Plotly.purge(box);
}

async function draw(box, { traces, layout }) {
  const isTouch = matchMedia("(pointer: coarse)").matches;
  const axis = (own) => ({ gridcolor: colour("rule"), linecolor: colour("rule"), zeroline: false, automargin: true, ...own });
  await Plotly.newPlot(box, traces, {
    margin: { l: box.clientWidth < 500 ? 8 : 56, r: 16, t: 8, b: 8 },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { family: getComputedStyle(box).fontFamily, size: 12, color: colour("muted") },
    hoverlabel: { align: "left", bgcolor: colour("card"), bordercolor: colour("muted"), font: { color: colour("text") } },
    hovermode: "closest",
    dragmode: isTouch ? false : "zoom", // a finger scrolls the page
    showlegend: false,
    ...layout,
    xaxis: axis(layout.xaxis),
    yaxis: axis({ fixedrange: true, exponentformat: "e", separatethousands: true, ...layout.yaxis }),
  }, { responsive: true, displayModeBar: false, showTips: false });
  let tapped;
  box.on("plotly_click", ({ points: [{ customdata: target }] }) => {
    // A finger cannot hover, so its first tap only shows what the point is.
    const isMeant = !isTouch || target === tapped;
    tapped = target;
    if (!target || !isMeant) return;
    if (target.startsWith("#")) location.hash = target;
    else open(target, "_blank", "noopener");
  });
}

function keyOf(items) {
  return h("ul", { class: "legend" }, items.filter(Boolean).map(([kind, sign, text]) => h("li", null, h("span", { class: `sign ${kind}`, "aria-hidden": "true" }, sign), text)));
}
