// A case: each metric over the commits, its siblings laid over it, and the same as a table.

// Cases whose names differ in one word, and the same case on another testbed.
function siblingsOf(row) {
  const own = row.name.split(/[_/]/);
  const shares = (other) => other.metrics.some((theirs) => theirs.latest && row.metrics.some((metric) => metric.name === theirs.name));
  return site.cases.filter(shares).flatMap((other) => {
    if (other.testbed !== row.testbed) return other.name === row.name ? [{ row: other, key: `@${other.testbed}`, label: other.testbed, place: Infinity }] : [];
    const theirs = other.name.split(/[_/]/);
    const differing = theirs.filter((word, n) => word !== own[n]);
    const place = theirs.findIndex((word, n) => word !== own[n]);
    return own.length > 1 && theirs.length === own.length && differing.length === 1 ? [{ row: other, key: other.name, label: differing[0], place }] : [];
  }).sort((one, other) => one.place - other.place || natural(one.label, other.label));
}

function overlayChoices(siblings, chosen, isRelative) {
  if (!siblings.length) return null;
  const keys = chosen.map((each) => each.key);
  // The oldest choice gives way when the line styles run out.
  const change = (key) => (on) => amend({ with: on ? [...keys, key].slice(-OVERLAYS.length) : keys.filter((each) => each !== key) });
  const chips = (some) => h("div", { class: "chips" }, some.map((each) => toggle(`with-${each.row.number}`, each.label, keys.includes(each.key), change(each.key))));
  const ordered = siblings.length > 20 ? [...new Set([...chosen, ...siblings])] : siblings;
  return h("fieldset", null,
    h("legend", null, say("overlay")),
    inSteps(ordered, 20, chips),
    chosen.length > 0 && toggle("relative", say("relative"), isRelative, (on) => amend({ relative: on && "1" })));
}

function resultsTable(history, series) {
  const stops = [...new Set([...series.flatMap((each) => each.track.stops), ...history.lapses.map((each) => each.stop)])].sort((one, other) => other - one);
  const oldestFirst = stops.toReversed();
  const cell = ({ metric, track }, stop) => {
    const n = track.stops.indexOf(stop);
    const [value, baseline] = [track.values[n], track.baselines[n]];
    const way = wayOf(track.verdicts[n]);
    return n >= 0 && [amount(value, metric.unit), way && [" ", judged(percent(baseline, value), way)]];
  };
  const remarks = (stop) => {
    const lapse = history.lapses.find((each) => each.stop === stop);
    const changed = history.changes.find((each) => each.stop === stop)?.differences ?? [];
    return between([
      lapse && lapse.status !== "ok" && (isFailure(lapse) ? failure(lapse.status) : term("status", lapse.status)),
      lapse && words().reasons[lapse.reason] && sentence(words().reasons[lapse.reason]),
      ...changed.map(([name, from, to]) => `◆ ${term("fact", name)}: ${from} → ${to}`),
    ], " · ");
  };
  const columns = [say("night"), say("commit"), ...series.map((each) => ({ title: term("metric", each.metric.name), number: true })), say("remarks")];
  const line = (stop) => {
    const { night, commit } = site.tracked[stop];
    return [h("time", null, night), [commitLink(commit.sha, stepAddress(stop, oldestFirst)), " ", clipped(commit.subject, 60)], ...series.map((each) => cell(each, stop)), remarks(stop)];
  };
  return inSteps(stops, 30, (some) => table(columns, some.map(line)));
}

async function caseView(query) {
  const row = findCase(query.get("name"), query.get("testbed"));
  if (!row) return notFound(say("no_case", { name: query.get("name") ?? "" }));
  const { history, series } = await seriesOf(row);
  const siblings = siblingsOf(row);
  const chosen = query.getAll("with").flatMap((key) => siblings.filter((each) => each.key === key)).slice(0, OVERLAYS.length);
  const overlaid = await Promise.all(chosen.map(async (each, style) => ({ ...each, style, ...(await seriesOf(each.row)) })));
  const isRelative = chosen.length > 0 && query.has("relative");
  const panel = (own) => {
    const isSame = ({ metric }) => metric.name === own.metric.name && metric.unit === own.metric.unit;
    const others = overlaid.flatMap(({ series: theirs, label, style }) => theirs.filter(isSame).map((each) => ({ ...each, label, style })));
    return h("section", { class: "panel" }, h("h2", null, metricTitle(own.metric)), seriesChart(own, { others, isRelative, night: query.get("night") }));
  };
  const secondary = series.filter((each) => each.metric.secondary);
  const main = secondary.length < series.length ? series.filter((each) => !each.metric.secondary) : secondary.splice(0);
  const incidents = incidentsOf(row);
  const opened = () => {
    queueMicrotask(drawCharts);
    return secondary.map(panel);
  };
  return [
    h("h1", null, breakable(row.name)),
    h("p", { class: "muted" }, between([`${term("fact", "testbed")}: ${row.testbed}`, ...Object.entries(history.params).filter(([, value]) => value !== "").map(([key, value]) => `${key} ${value}`)], " · ")),
    overlayChoices(siblings, chosen, isRelative),
    main.length ? [seriesKey(history, incidents.length > 0, overlaid), main.map(panel)] : h("p", { class: "empty" }, say("no_figures")),
    secondary.length > 0 && fold(say("secondary"), opened),
    incidents.length > 0 && [h("h2", null, say("incidents")), inSteps(incidents, 6, incidentCards)],
    main.length + history.lapses.length > 0 && [h("h2", null, say("results")), resultsTable(history, main)],
  ];
}
