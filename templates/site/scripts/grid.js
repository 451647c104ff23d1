// Cases by nights. Each cell has a sign as well as a colour; the arrow keys move among them.

const MARK_ORDER = ".smdn=abc123x"; // as in analysis/grid.py
const MARKS = {
  ".": ["none", ""], s: ["skipped", "–"], m: ["missing", "?"], d: ["disturbed", "~"], n: ["unjudged", "○"], "=": ["steady", ""],
  a: ["better1", "▽"], b: ["better2", "▽"], c: ["better3", "▽"], 1: ["worse1", "▲"], 2: ["worse2", "▲"], 3: ["worse3", "▲"], x: ["failed", "✕"],
};
const ROWS_AT_ONCE = 100;

function marksOf(row, metric, first, end) {
  const all = [row.marks, ...row.metrics.filter((each) => each.marks && (!metric || each.name === metric)).map((each) => each.marks)];
  const worst = (night) => MARK_ORDER[Math.max(...all.map((marks) => MARK_ORDER.indexOf(marks[night])))];
  return Array.from({ length: end - first }, (_, n) => worst(first + n));
}

// The nights that are shown end with `night`, or with the last one.
function nightsShown(query) {
  const count = innerWidth < 700 ? 14 : innerWidth < 1100 ? 18 : 30;
  const asked = site.nights.findLastIndex((night) => night <= (query.get("night") ?? "9"));
  const end = Math.max(0, asked) + 1;
  return { first: Math.max(0, end - count), end, count };
}

function pager({ first, end, count }) {
  const ending = (number) => () => amend({ night: number < site.nights.length - 1 && site.nights[number] });
  return h("div", { class: "pager" },
    h("button", { id: "earlier", disabled: first === 0, onclick: ending(first - 1) }, `← ${say("earlier")}`),
    h("span", null, `${site.nights[first]} – ${site.nights[end - 1]}`),
    h("button", { id: "later", disabled: end === site.nights.length, onclick: ending(end - 1 + count) }, `${say("later")} →`));
}

function grid(rows, query) {
  const shown = nightsShown(query);
  const metric = query.get("metric");
  const touched = ({ testbed, changes }) => changes.filter((each) => !each.recovered_on).map((each) => `${testbed}\n${each.case}`);
  const open = new Set(site.incidents.filter(isActive).flatMap(touched));
  const lines = rows
    .filter((row) => !metric || row.metrics.some((each) => each.name === metric))
    .map((row) => ({ row, marks: marksOf(row, metric, shown.first, shown.end), isOpen: open.has(`${row.testbed}\n${row.name}`) }))
    .filter(({ marks, isOpen }) => !query.has("trouble") || isOpen || /[123xmd]/.test(marks.at(-1)));
  // Trouble must not wait behind a button.
  if (lines.length > ROWS_AT_ONCE) lines.sort((one, other) => other.isOpen - one.isOpen);
  return [
    h("div", { class: "bar" }, h("span", { role: "status" }, say("count", { n: lines.length })), pager(shown)),
    lines.length ? [legend(lines), inSteps(lines, ROWS_AT_ONCE, (some) => gridOf(some, shown, metric))] : h("p", { class: "empty" }, say("no_match")),
  ];
}

function legend(lines) {
  const present = new Set(lines.flatMap((line) => line.marks));
  const item = (mark) => h("li", null, h("span", { class: `cell ${MARKS[mark][0]}`, "aria-hidden": "true" }, MARKS[mark][1]), say(`mark_${MARKS[mark][0]}`));
  return h("ul", { class: "legend" }, [..."=123abcxdnms."].filter((mark) => present.has(mark)).map(item));
}

// Of the chosen metric, or else of the case's main one; dated, unless it is from the latest night.
function latestOf(row, name) {
  const [metric] = row.metrics.filter((each) => each.latest != null && (!name || each.name === name)).sort(byImportance);
  if (!metric) return null;
  const { night } = site.tracked[metric.latest[0]];
  return [amount(metric.latest[1], metric.unit), night !== site.nights.at(-1) && h("time", null, night)];
}

function gridOf(lines, { first, end }, metric) {
  const nights = site.nights.slice(first, end);
  const day = (night, n) => {
    const isNewMonth = night.slice(0, 7) !== nights[n - 1]?.slice(0, 7);
    const month = new Date(night).toLocaleDateString(language, { month: "short", timeZone: "UTC" });
    return h("span", { role: "columnheader", "aria-label": night }, h("b", null, isNewMonth && month), night.slice(8));
  };
  const body = lines.map(({ row, marks }, n) => {
    const here = caseAddress(row);
    const cell = (mark, night) => {
      const moved = /[abc123]/.test(mark) ? row.metrics.filter((each) => each.marks[first + night] === mark) : [];
      const title = between([nights[night], ...moved.map((each) => term("metric", each.name)), say(`mark_${MARKS[mark][0]}`)], " · ").join("");
      const attributes = { role: "gridcell", class: `cell ${MARKS[mark][0]}`, tabindex: -1, title, "aria-label": title };
      return h("a", { ...attributes, href: `${here}&night=${nights[night]}` }, MARKS[mark][1]);
    };
    return [
      row.group !== (lines[n - 1]?.row.group ?? "") && h("div", { role: "row", class: "group" }, h("span", { role: "rowheader" }, row.group || say("other_cases"))),
      h("div", { role: "row", class: "line" }, h("span", { role: "rowheader" }, caseLink(row, { tabindex: n ? -1 : 0 })), marks.map(cell),
        h("span", { role: "gridcell", class: "latest" }, latestOf(row, metric))),
    ];
  });
  const head = h("div", { role: "row", class: "head" }, h("span", { role: "columnheader", "aria-label": say("case") }), nights.map(day),
    h("span", { role: "columnheader", class: "latest" }, say("last_figure")));
  return h("div", { role: "grid", class: "grid", "aria-label": say("cases"), style: `--nights: ${nights.length}`, onkeydown: moveInGrid }, head, body);
}

function moveInGrid(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], Home: [0, -1e6], End: [0, 1e6] }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  const lines = [...event.currentTarget.querySelectorAll(".line")];
  const links = (line) => [...line.querySelectorAll("a")];
  const within = (items, n) => items[Math.max(0, Math.min(items.length - 1, n))];
  const line = event.target.closest(".line");
  const next = within(links(within(lines, lines.indexOf(line) + step[0])), links(line).indexOf(event.target) + step[1]);
  event.currentTarget.querySelector("[tabindex='0']").tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}
