// Incidents in brief: the cards, and the list of them all.

function summaryOf(incident) {
  return words().incidents[incident.id].summary;
}

function evidenceOf(incident) {
  if (incident.state === "dismissed") {
    const key = { refuted: "refuted", passed: "passed_by" }[incident.closed_because];
    return key ? say(key) : words().incidents[incident.id].closed;
  }
  return between(words().incidents[incident.id].evidence.map(sentence), " ");
}

function toneOf(incident) {
  return isActive(incident) ? incident.state : incident.kind === "improvement" ? "good" : "closed";
}

// An improvement that is "open" needs nobody.
function stateOf(incident) {
  return incident.kind === "improvement" && incident.state === "open" ? "lasting" : incident.state;
}

function factsOf(incident) {
  const sign = { regression: SIGNS.worse, improvement: SIGNS.better, failure: SIGNS.failed }[incident.kind];
  const dates = incident.closed_on ? `${incident.opened_on} – ${incident.closed_on}` : say("since", { night: incident.opened_on });
  return h("p", { class: "facts" },
    h("span", { class: `badge ${toneOf(incident)}` }, `${sign} ${say(incident.kind)} · ${say(`state_${stateOf(incident)}`)}`),
    [`#${incident.id}`, dates, site.hasTestbeds && incident.testbed].map((fact) => fact && [" ", h("span", null, fact)]));
}

function incidentCards(incidents) {
  const card = (incident) => h("li", { class: `card ${toneOf(incident)}` },
    factsOf(incident),
    h("a", { class: "summary", href: address("incident", { id: incident.id }) }, breakable(summaryOf(incident))),
    h("p", null, evidenceOf(incident)));
  return h("ul", { class: "cards" }, incidents.map(card));
}

function incidentList(query) {
  const wanted = (incident) => Object.entries({ kind: incident.kind, state: stateOf(incident) }).every(([key, own]) => own === (query.get(key) ?? own));
  const found = site.incidents.filter(wanted);
  const filter = (key, values, prefix) =>
    chooser(key, say(key), [["", say("all")], ...values.map((each) => [each, say(prefix + each)])], query.get(key), (value) => amend({ [key]: value }));
  return [
    h("h1", null, say("incidents")),
    h("div", { class: "filters" },
      filter("kind", ["regression", "failure", "improvement"], ""),
      filter("state", ["open", "suspected", "lasting", "accepted", "recovered", "dismissed"], "state_")),
    found.length ? inSteps(found, 30, incidentCards) : h("p", { class: "empty" }, say("no_incidents")),
  ];
}
