// One metric of a case over the commits, with all that explains it.

const OVERLAYS = [["square", "■", "dot"], ["triangle-up", "▲", "dash"], ["cross", "✚", "dashdot"], ["star", "★", "longdash"]];

function stopLabel(number) {
  const { night, commit } = site.tracked[number];
  return `${night}<br>${plain(clipped(short(commit.sha), 16))}`;
}

function aboutStop(number, ...lines) {
  const { night, commit } = site.tracked[number];
  return [`<b>${plain(short(commit.sha))}</b> · ${night}`, ...[commit.subject, ...lines].filter(Boolean).map((line) => plain(clipped(line, 60)))].join("<br>");
}

function pointsAt(series, stops, y, texts, more) {
  const customdata = stops.map((stop) => commitUrl(site.tracked[stop].commit.sha) ?? stepAddress(stop, series.track.stops));
  return { x: stops, y, hovertext: texts, hoverinfo: "text", customdata, mode: "markers", cliponaxis: false, ...more };
}

function median(values) {
  const sorted = values.toSorted((one, other) => one - other);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

// `series` is {row, history, metric, track}. With `isRelative`, each is in percent of its own first level.
function scaleOf({ track }, isRelative) {
  const start = Math.abs(median(track.values.slice(0, 5))) || 1;
  return (value) => (value == null || !isRelative ? value : (100 * value) / start);
}

// The numbers of a track's points, apart wherever the hardware or the case's definition changed.
function erasOf({ stops, breaks }) {
  const numbers = stops.map((_, n) => n);
  return [0, ...breaks].map((first, n) => numbers.slice(first, breaks[n]));
}

function linesOf(series, scale, style, name) {
  const { metric, track } = series;
  const text = (n) => {
    const change = track.baselines[n] != null && say("against", { change: percent(track.baselines[n], track.values[n]) });
    return aboutStop(track.stops[n], name, amount(track.values[n], metric.unit), change);
  };
  return erasOf(track).map((own) => {
    const mode = own.length > 150 ? "lines" : "lines+markers";
    return pointsAt(series, own.map((n) => track.stops[n]), own.map((n) => scale(track.values[n])), own.map(text), { mode, ...style });
  });
}

function bandOf({ track }, scale) {
  return erasOf(track).flatMap((own) => {
    const known = own.filter((n) => track.baselines[n] != null);
    const edge = (side, more) => ({
      x: known.map((n) => track.stops[n]),
      y: known.map((n) => scale(track.baselines[n] + side * track.widths[n])),
      mode: "lines", hoverinfo: "skip", line: { width: 0, shape: "hvh" }, ...more,
    });
    const baseline = edge(0, { line: { width: 1.5, dash: "dash", shape: "hvh", color: colour("muted") } });
    return [edge(-1), edge(1, { fill: "tonexty", fillcolor: colour("band") }), baseline];
  });
}

// The incidents that hold this series, or the case's failures, each with the stops that it spans.
function spansOf({ row, metric, track }) {
  return incidentsOf(row).filter((incident) => incident.state !== "dismissed").flatMap((incident) =>
    incident.changes.flatMap((change, n) => {
      if (change.case !== row.name || (change.metric ?? metric.name) !== metric.name) return [];
      const first = stopAt(incident.starts[n]);
      const last = site.tracked.findLastIndex((stop) => (change.recovered_on ? stop.night < change.recovered_on : stop.night <= (incident.closed_on ?? "9")));
      const nextEra = track.breaks.map((point) => track.stops[point]).find((stop) => stop > first) ?? Infinity;
      return first < 0 || last < 0 ? [] : [{ incident, first, last: Math.max(first, Math.min(last, nextEra - 1)) }];
    }));
}

// Events have lanes of their own above and below the figures.
function eventsOf(series, spans) {
  const { history } = series;
  const lane = (items, y, symbol, shade, text) =>
    pointsAt(series, items.map((each) => each.stop), items.map(() => y), items.map(text), { yaxis: "y2", marker: { symbol, size: 9, color: colour(shade) } });
  const lapse = (each) => aboutStop(each.stop, term("status", each.status), sentence(words().reasons[each.reason]).textContent);
  const change = (each) => aboutStop(each.stop, ...each.differences.map(([name, from, to]) => `${term("fact", name)}: ${from} → ${to}`));
  return [
    lane(history.lapses.filter(isFailure), 0.03, "x", "failed", lapse),
    lane(history.lapses.filter((each) => each.status === "ok"), 0.03, "circle-open", "muted", lapse),
    lane(history.changes, 0.9, "diamond", "muted", change),
    {
      x: spans.map((each) => each.first), y: spans.map((_, n) => (spans.length > 3 && n % 2 ? 0.91 : 0.97)), yaxis: "y2", mode: "text", cliponaxis: false,
      text: spans.map((each) => `<b>#${each.incident.id}</b>`), textfont: { color: colour("text") },
      hovertext: spans.map((each) => plain(clipped(summaryOf(each.incident), 90))), hoverinfo: "text",
      customdata: spans.map((each) => address("incident", { id: each.incident.id })),
    },
  ];
}

function isFailure({ status }) {
  return !["ok", "skipped", "missing"].includes(status);
}

// `range` holds the first and last stop to show; `night` is picked out.
function seriesChart(series, { others = [], isRelative, night, range } = {}) {
  const { metric, history } = series;
  const label = `${term("metric", metric.name)} · ${series.row.name}`;
  return chart(label, 280, (width) => {
    const spans = spansOf(series);
    const scale = scaleOf(series, isRelative);
    const stops = [series, ...others].flatMap((each) => each.track.stops).concat(history.lapses.filter(isFailure).map((each) => each.stop));
    const [first, last] = range ?? [Math.min(...stops), Math.max(...stops)];
    const own = { line: { color: colour("line0"), width: 2 }, marker: { size: 6 } };
    const lines = [
      ...bandOf(series, scale),
      ...others.flatMap((other) => {
        const [symbol, , dash] = OVERLAYS[other.style];
        return linesOf(other, scaleOf(other, isRelative), { line: { color: colour(`line${other.style + 1}`), width: 2, dash }, marker: { symbol, size: 7 } }, other.label);
      }),
      ...linesOf(series, scale, own),
    ];
    const seen = lines.flatMap((line) => line.y.filter((_, n) => line.x[n] >= first && line.x[n] <= last));
    const [low, high] = [Math.min(...seen), Math.max(...seen)];
    const room = high - low || Math.abs(high) / 10 || 1;
    const tall = (x0, x1, style) => ({ type: x0 === x1 ? "line" : "rect", x0, x1, yref: "paper", y0: 0, y1: 1, layer: "below", line: { width: 0 }, ...style });
    const picked = site.tracked.flatMap((stop, n) => (stop.night === night ? [n] : []));
    const shapes = [
      ...spans.filter((each) => each.incident.kind !== "failure").map((each) => tall(each.first - 0.5, each.last + 0.5, { fillcolor: colour(each.incident.kind) })),
      ...history.changes.map((each) => tall(each.stop, each.stop, { line: { width: 1, dash: "dot", color: colour("muted") } })),
      ...picked.map((n) => tall(n, n, { line: { width: 1.5, color: colour("text") } })),
    ];
    // Categories, so that Plotly thins the labels out by itself at any zoom.
    const labelled = (trace) => ({ ...trace, x: trace.x.map(stopLabel) });
    return {
      traces: [...lines, ...eventsOf(series, spans)].map(labelled),
      layout: {
        shapes,
        xaxis: {
          type: "category", categoryorder: "array", categoryarray: site.tracked.map((_, n) => stopLabel(n)),
          range: [first - 0.5, last + 0.5], nticks: Math.floor(width / 105), tickangle: 0, showgrid: false, showline: true, ticks: "outside", tickcolor: colour("rule"),
        },
        yaxis: { range: [low - 0.14 * room, high + 0.22 * room], ticksuffix: isRelative ? "%" : "" },
        yaxis2: { overlaying: "y", range: [0, 1], visible: false, fixedrange: true },
      },
    };
  });
}

function seriesKey(history, hasIncidents, others = []) {
  return keyOf([
    ["line0", "●", say("measured")],
    ...others.map((other) => [`line${other.style + 1}`, OVERLAYS[other.style][1], other.label]),
    ["muted", "╌", say("baseline")],
    ["band", "", say("band")],
    hasIncidents && ["span", "#", say("incident")],
    history.lapses.some(isFailure) && ["failed", "✕", say("mark_failed")],
    history.lapses.some((each) => each.status === "ok") && ["muted", "○", say("mark_disturbed")],
    history.changes.length > 0 && ["muted", "◆", say("environment")],
  ]);
}

// Every series of a case that has points.
async function seriesOf(row) {
  const history = await load(`case-${row.number}`);
  const all = row.metrics.map((metric, n) => ({ row, history, metric, track: history.tracks[n] }));
  return { history, series: all.filter((each) => each.track.stops.length).sort((one, other) => byImportance(one.metric, other.metric)) };
}

function metricTitle({ name, unit, better }) {
  return [term("metric", name), h("small", null, between([term("unit", unit), say(`${better}_is_better`)], ", "))];
}
