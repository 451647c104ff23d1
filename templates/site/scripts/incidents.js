// Incidents in brief: the cards, and the list of them all.

function summaryOf(incident) {
  return words().incidents[incident.id].summary;
}

function evidenceOf(incident) {
  return between(words().incidents[incident.id].evidence.map(sentence), " ");
}

function toneOf(incident) {
  return isActive(incident) ? incident.state : incident.kind === "improvement" ? "good" : "closed";
}

function factsOf(incident) {
  const sign = { regression: SIGNS.worse, improvement: SIGNS.better, failure: SIGNS.failed }[incident.kind];
  const dates = incident.closed_on ? `${incident.opened_on} – ${incident.closed_on}` : say("since", { night: incident.opened_on });
  const state = incident.kind === "improvement" && incident.state === "open" ? "lasting" : incident.state;
  return h("p", { class: "facts" },
    h("span", { class: `badge ${toneOf(incident)}` }, `${sign} ${say(incident.kind)} · ${say(`state_${state}`)}`),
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
  const wanted = (incident) => ["kind", "state"].every((key) => incident[key] === (query.get(key) ?? incident[key]));
  const found = site.incidents.filter(wanted);
  const filter = (key, values, prefix) =>
    chooser(key, say(key), [["", say("all")], ...values.map((each) => [each, say(prefix + each)])], query.get(key), (value) => amend({ [key]: value }));
  return [
    h("h1", null, say("incidents")),
    h("div", { class: "filters" },
      filter("kind", ["regression", "failure", "improvement"], ""),
      filter("state", ["open", "suspected", "accepted", "recovered", "dismissed"], "state_")),
    found.length ? inSteps(found, 30, incidentCards) : h("p", { class: "empty" }, say("no_incidents")),
  ];
}
