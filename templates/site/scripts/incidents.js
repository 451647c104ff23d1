// Incidents in brief: their cards, and the view that lists them all.

const KIND_SIGNS = { regression: SIGNS.worse, failure: SIGNS.failed, improvement: SIGNS.better };
const SHOWN_STATES = ["open", "suspected", "lasting", "accepted", "recovered", "dismissed"];

/** @param {Incident} incident */
function summaryOf(incident) {
  return words().incidents[incident.id].summary;
}

/**
 * What is known of an incident's cause, or why it was dismissed.
 * @param {Incident} incident
 * @returns {Content}
 */
function evidenceOf(incident) {
  const { evidence, closed } = words().incidents[incident.id];
  if (incident.state !== "dismissed") return separated(evidence.map(sentence), " ");
  if (incident.closed_because === "refuted") return say("refuted");
  if (incident.closed_because === "passed") return say("passed_by");
  return closed;
}

/**
 * The CSS class that colours an incident's card and badge.
 * @param {Incident} incident
 */
function colourClassOf(incident) {
  if (isActive(incident)) return incident.state;
  return incident.kind === "improvement" ? "good" : "closed";
}

/**
 * An open improvement is shown as "lasting", because nobody has to act on it.
 * @param {Incident} incident
 */
function shownStateOf(incident) {
  return incident.kind === "improvement" && incident.state === "open" ? "lasting" : incident.state;
}

/**
 * One line with an incident's kind, state, number, dates and testbed.
 * @param {Incident} incident
 */
function incidentFacts(incident) {
  const state = say(`state_${shownStateOf(incident)}`);
  const badge = `${KIND_SIGNS[incident.kind]} ${say(incident.kind)} · ${state}`;
  const dates = incident.closed_on
    ? `${incident.opened_on} – ${incident.closed_on}`
    : say("since", { night: incident.opened_on });
  const facts = [
    h("span", { class: `badge ${colourClassOf(incident)}` }, badge),
    h("span", null, `#${incident.id}`),
    h("span", null, dates),
  ];
  if (dashboard.hasSeveralTestbeds) facts.push(h("span", null, incident.testbed));
  return h("p", { class: "facts" }, separated(facts, " "));
}

/** @param {Incident[]} incidents */
function incidentCards(incidents) {
  const cards = incidents.map((incident) =>
    h(
      "li",
      { class: `card ${colourClassOf(incident)}` },
      incidentFacts(incident),
      h(
        "a",
        { class: "summary", href: address("incident", { id: incident.id }) },
        breakable(summaryOf(incident)),
      ),
      h("p", null, evidenceOf(incident)),
    ),
  );
  return h("ul", { class: "cards" }, cards);
}

/** @param {URLSearchParams} query */
function incidentsView(query) {
  const kind = query.get("kind");
  const state = query.get("state");
  const found = dashboard.incidents
    .filter((incident) => kind === null || incident.kind === kind)
    .filter((incident) => state === null || shownStateOf(incident) === state);
  const all = { value: "", label: say("all") };
  const kinds = Object.keys(KIND_SIGNS).map((value) => ({ value, label: say(value) }));
  const states = SHOWN_STATES.map((value) => ({ value, label: say(`state_${value}`) }));
  return [
    h("h1", null, say("incidents")),
    h(
      "div",
      { class: "filters" },
      dropdown("kind", say("kind"), [all, ...kinds], kind, (value) => updateView({ kind: value })),
      dropdown("state", say("state"), [all, ...states], state, (value) => updateView({ state: value })),
    ),
    found.length > 0
      ? expandableList(found, 30, incidentCards)
      : h("p", { class: "empty" }, say("no_incidents")),
  ];
}
