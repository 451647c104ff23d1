// The net change of each suite or family of cases: its own view, its line in the overview, and its table.

import { expandableList, notices, table } from "tracker/controls.js";
import { dashboard, known, loadComparing, loadLevels } from "tracker/data.js";
import { breakable, h, separated } from "tracker/dom.js";
import { percentChange } from "tracker/figures.js";
import { incidentCards } from "tracker/incidents.js";
import { caseLink, withDirection } from "tracker/labels.js";
import { joined } from "tracker/lists.js";
import { fateOf, netBetween, worseningOf } from "tracker/means.js";
import { dateField, findNight, isDate, nightPicker } from "tracker/night.js";
import { address, isOnChosenTestbed, updateView } from "tracker/routes.js";
import { sparkDrawing } from "tracker/sparklines.js";
import { say, term } from "tracker/words.js";

const MONTH_MS = 30 * 24 * 60 * 60 * 1000;
const TREND_NIGHTS = 32; // at most; a longer time is thinned out
const LEAST_SPREAD = 0.05; // of a trend, so that noise does not fill its chart
const IN_BRIEF = 4; // net changes in the overview

/** @type {Fate[]} */
const FATES = ["lost", "accepted", "won_back", "gained"];

/** The number of the night a month before the chosen one, or else of the one that the history starts from. */
function monthBefore() {
  const day = new Date(Date.parse(known.night) - MONTH_MS).toISOString().slice(0, 10);
  return findNight(dashboard.nights, day < dashboard.start ? dashboard.start : day).number;
}

/**
 * From one night to each of some others. All are given by their numbers.
 * @param {number} first
 * @param {number[]} nights
 */
async function loadNets(first, nights) {
  const [comparing, start, ...ends] = await Promise.all([
    loadComparing(),
    loadLevels(first),
    ...nights.map(loadLevels),
  ]);
  return ends.map((end) => netBetween(start, end, comparing));
}

/** @param {NetChange} change */
function directionOfNet(change) {
  const worsening = worseningOf(change);
  if (Math.abs(worsening) < dashboard.notable) return "";
  return worsening > 0 ? "worse" : "better";
}

/** @param {NetChange} change */
function familyName({ family, testbed }) {
  return breakable(joined([family, dashboard.hasSeveralTestbeds && testbed], " · "));
}

/** @param {NetChange} change */
function changeText(change) {
  return withDirection(percentChange(1, change.ratio), directionOfNet(change));
}

/**
 * @param {NetChange} change
 * @param {Net[]} trend
 */
function trendOf(change, trend) {
  const ratios = trend.flatMap((net) => net.changes.find((each) => each.key === change.key)?.ratio ?? []);
  const tone = { worse: "open", better: "good", "": "closed" }[directionOfNet(change)];
  const drawing = sparkDrawing(ratios, 1, { leastSpread: LEAST_SPREAD });
  return (
    drawing && h("div", { class: `spark trend ${tone}`, role: "img", "aria-label": say("trend") }, drawing)
  );
}

/**
 * The table of a net change, and the cases that it leaves out.
 * @param {Net} net
 * @param {Net[]} [trend] From the same start to each of the nights between.
 */
export function netSection(net, trend = []) {
  const columns = [
    { title: term("net", "family") },
    { title: term("net", "metric") },
    { title: term("net", "cases"), isNumber: true },
    { title: term("net", "change"), isNumber: true },
    { title: say("trend") },
  ];
  /** @param {NetChange} change */
  const cells = (change) => [
    familyName(change),
    term("metric", change.metric.name),
    String(change.cases),
    changeText(change),
    trendOf(change, trend),
  ];
  const changes = net.changes.filter(isOnChosenTestbed);
  const leftOut = /** @type {const} */ (["came", "went", "unlike"]).map((key) => {
    const cases = net[key].filter(isOnChosenTestbed);
    const [start, end] = term("net", key).split("{who}");
    /** @param {Case[]} shown */
    const line = (shown) =>
      h(
        "p",
        { class: key },
        start,
        separated(
          shown.map((each) => caseLink(each)),
          ", ",
        ),
        end,
      );
    return cases.length > 0 && expandableList(cases, 8, line, 200);
  });
  return h(
    "section",
    { class: "net", "aria-label": say("net") },
    changes.length > 0 && [
      expandableList(changes, 30, (shown) => table(columns, shown.map(cells))),
      h("p", { class: "muted" }, term("net", "method")),
    ],
    leftOut,
  );
}

/** One line with the last month's largest net changes. */
export async function netInBrief() {
  const first = monthBefore();
  if (first >= known.number) return null;
  const [net] = await loadNets(first, [known.number]);
  const changes = net.changes.filter(isOnChosenTestbed);
  if (changes.length === 0) return null;
  const notable = changes.filter(directionOfNet);
  const largest = notable.toSorted((one, other) => Math.abs(worseningOf(other)) - Math.abs(worseningOf(one)));
  const items = notable
    .filter((change) => largest.indexOf(change) < IN_BRIEF)
    .map((change) => [familyName(change), ` (${term("metric", change.metric.name)}) `, changeText(change)]);
  const rest =
    items.length > 0
      ? notable.length > IN_BRIEF && say("net_more", { n: notable.length - IN_BRIEF })
      : say("net_steady", { percent: 100 * dashboard.notable });
  const leftOut = [...net.came, ...net.went, ...net.unlike].filter(isOnChosenTestbed).length;
  const caveat = leftOut > 0 && say("net_left_out", { n: leftOut });
  const link = h("a", { href: address("net") }, say("net_since", { night: dashboard.nights[first] }));
  return h(
    "p",
    { class: "brief" },
    [link, ...items, rest, caveat].map((item) => item && h("span", null, item)),
  );
}

/** @param {URLSearchParams} query */
export async function netView(query) {
  const from = query.get("from") ?? "";
  const first = isDate(from) ? findNight(dashboard.nights, from).number : monthBefore();
  const start = dashboard.nights[first];
  const top = [
    nightPicker(),
    notices([from && !isDate(from) && say("bad_start", { night: from })]),
    h("h1", null, term("net", "headline").replace("{old}", start).replace("{new}", known.night)),
    h(
      "div",
      { class: "picker" },
      h("label", { for: "from" }, say("from")),
      dateField("from", start, (night) => updateView({ from: night })),
      h("a", { href: address("compare") }, say("between_releases")),
    ),
  ];
  if (first >= known.number) return [top, h("p", { class: "empty" }, say("no_net"))];
  const count = Math.min(TREND_NIGHTS, known.number - first + 1);
  const nights = Array.from(
    { length: count },
    (_, n) => first + Math.round((n * (known.number - first)) / (count - 1)),
  );
  const trend = await loadNets(first, nights);
  const incidents = FATES.map((fate) => {
    const own = known.incidents
      .filter(isOnChosenTestbed)
      .filter((incident) => fateOf(incident, start) === fate);
    const title = term("net", fate);
    return (
      own.length > 0 &&
      h("section", { "aria-label": title }, h("h2", null, title), expandableList(own, 6, incidentCards))
    );
  });
  return [
    top,
    netSection(trend[count - 1], trend),
    h("p", { class: "muted" }, term("net", "days")),
    incidents,
  ];
}
