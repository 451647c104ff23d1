// Several active regressions of one case, as one card with their total and their steps.

import { expandableList } from "tracker/controls.js";
import { dashboard, findCase, isActive, known, relativeSize } from "tracker/data.js";
import { breakable, h, separated } from "tracker/dom.js";
import { amounts, percentChange } from "tracker/figures.js";
import { changesOf, incidentCard, largestChange } from "tracker/incidents.js";
import { commitLink, SIGNS, withDirection } from "tracker/labels.js";
import { address, caseAddress } from "tracker/routes.js";
import { sparkline } from "tracker/sparklines.js";
import { say, term } from "tracker/words.js";

/**
 * @param {Stack} stack
 * @returns {{ incident: Incident, change: PlacedChange }[]}
 */
function stepsOf(stack) {
  return stack.steps
    .flatMap((id) => known.incidents.filter((incident) => incident.id === id))
    .flatMap((incident) => {
      const change = changesOf(incident).find(
        (each) => each.case === stack.case && each.metric === stack.metric,
      );
      return change ? [{ incident, change }] : [];
    });
}

/** @param {{ incident: Incident, change: PlacedChange }} step */
function stepItem({ incident, change }) {
  const parts = [
    h("a", { href: address("incident", { id: incident.id }) }, `#${incident.id}`),
    h("b", null, percentChange(change.before, change.after)),
    h("time", null, change.start.night),
    incident.culprit && [say("culprit"), " ", commitLink(incident.culprit, null, incident.suitesUrl)],
    incident.state === "suspected" && say("state_suspected"),
  ];
  return h("li", null, separated(parts, " "));
}

/** @param {Stack} stack */
function stackCard(stack) {
  const steps = stepsOf(stack);
  const [{ incident: oldest, change: first }] = steps;
  const tone = steps.some((step) => step.incident.state === "open") ? "open" : "suspected";
  const benchCase = findCase(stack.case, stack.testbed);
  const total = percentChange(stack.before, stack.after);
  const title = say("total", { metric: term("metric", stack.metric), name: stack.case, change: total });
  const facts = [
    h("span", { class: "badge" }, `${SIGNS.worse} ${say("steps", { n: steps.length })}`),
    h("span", null, say("since", { night: first.start.night })),
    dashboard.hasSeveralTestbeds && h("span", null, stack.testbed),
  ];
  return h(
    "li",
    { class: `card stack ${tone}` },
    h("p", { class: "facts" }, separated(facts, " ")),
    h("a", { class: "summary", href: benchCase ? caseAddress(benchCase) : null }, breakable(title)),
    h("ul", { class: "steps evidence" }, steps.map(stepItem)),
    h(
      "p",
      { class: "change" },
      withDirection(total, "worse"),
      " ",
      h("span", { class: "levels" }, amounts(stack.before, stack.after, first.unit ?? "").join(" → ")),
    ),
    sparkline(oldest, first),
  );
}

/**
 * A card for each incident, except that those which are steps of one case share one. It stands by its total.
 * @param {Incident[]} incidents The worst comes first.
 * @param {number} atFirst How many cards are shown before the button for more.
 * @param {string} [caseName] On a case's page. Elsewhere, an incident with several cases keeps its own card.
 */
export function cardsWithTotals(incidents, atFirst, caseName) {
  /** @type {(Incident | Stack)[]} */
  let items = incidents;
  for (const stack of known.stacks.filter((each) => !caseName || each.case === caseName)) {
    const steps = incidents
      .filter((incident) => items.includes(incident) && stack.steps.includes(incident.id))
      .filter(
        ({ changes }) => caseName || changes.every((each) => each.recovered_on || each.case === stack.case),
      );
    if (steps.length < 2) continue;
    items = items.filter((item) => "steps" in item || !steps.includes(item));
    const place = items.findIndex(
      (item) =>
        "id" in item &&
        (!isActive(item) || relativeSize(largestChange(item, caseName)) < relativeSize(stack)),
    );
    items = items.toSpliced(place < 0 ? items.length : place, 0, stack);
  }
  /** @param {Incident | Stack} item */
  const card = (item) => ("steps" in item ? stackCard(item) : incidentCard(item, caseName));
  return expandableList(items, atFirst, (shown) => h("ul", { class: "cards" }, shown.map(card)), 12);
}
