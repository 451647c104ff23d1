// Is anything wrong? The verdict, the open incidents, and the filters of the grid.

const STALE_DAYS = 3;

function overview(query) {
  const open = site.incidents.filter(isActive);
  const age = Math.floor((Date.now() - Date.parse(site.nights.at(-1))) / 86400e3);
  const [mark, verdict] = words().verdict;
  return [
    h("h1", null, `${mark} ${verdict[0].toUpperCase()}${verdict.slice(1)}`),
    h("p", { class: "muted" }, between([say("latest", { night: site.nights.at(-1) }), age >= STALE_DAYS && say("stale", { n: age.toLocaleString("en") }), sentence(words().commits)], " · ")),
    open.length > 0 && h("section", { "aria-label": say("open_incidents") }, inSteps(open, innerWidth < 1100 ? 4 : 6, incidentCards)),
    words().notes.length > 0 && h("ul", { class: "notes" }, words().notes.map((note) => h("li", null, sentence(note)))),
    h("h2", null, say("cases")),
    casesByNights(query),
  ];
}

function axesOf(row) {
  return { ...row.axes, ...(site.hasTestbeds && { testbed: row.testbed }) };
}

// In the address an axis is `by.NAME`, so that it cannot be mistaken for another key.
function matching(rows, query, except) {
  const wanted = [...query].filter(([key]) => key.startsWith("by.") && key !== except);
  return rows.filter((row) => wanted.every(([key, value]) => axesOf(row)[key.slice(3)] === value));
}

// An axis offers only the values that the other filters leave.
function axisChoosers(rows, query) {
  return [...new Set(rows.flatMap((row) => Object.keys(axesOf(row))))].map((axis) => {
    const [key, chosen] = [`by.${axis}`, query.get(`by.${axis}`)];
    const values = [...new Set([...matching(rows, query, key).map((row) => axesOf(row)[axis]), chosen])].filter(Boolean).sort(natural);
    const options = [["", say("all")], ...values.map((value) => [value, value])];
    return (chosen || values.length > 1) && chooser(key, term("axis", axis), options, chosen, (value) => amend({ [key]: value }));
  });
}

function casesByNights(query) {
  const rows = site.cases.filter((row) => /[^.]/.test(row.marks + row.metrics.map((metric) => metric.marks).join("")));
  const metrics = [...new Set(rows.flatMap((row) => row.metrics.filter((each) => each.marks).map((each) => each.name)))];
  const results = h("div");
  const draw = (text) => {
    const parts = text.toLowerCase().split(/[\s*]+/);
    const named = matching(rows, query).filter((row) => parts.every((part) => row.name.toLowerCase().includes(part)));
    return fill(results, grid(named, query));
  };
  const oninput = ({ target }) => {
    history.replaceState({}, "", amended({ q: target.value }));
    draw(target.value);
  };
  const metricOptions = [["", say("worst")], ...metrics.map((name) => [name, term("metric", name)])];
  return [
    h("div", { class: "filters" },
      h("div", { class: "field wide" }, h("label", { for: "search" }, say("search")), h("input", { id: "search", type: "search", value: query.get("q"), oninput })),
      axisChoosers(rows, query),
      chooser("metric", say("metric"), metricOptions, query.get("metric"), (metric) => amend({ metric })),
      toggle("trouble", say("only_trouble"), query.has("trouble"), (on) => amend({ trouble: on && "1" }))),
    draw(query.get("q") ?? ""),
  ];
}
