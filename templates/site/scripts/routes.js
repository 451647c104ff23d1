// Every view has an address, #VIEW?KEY=VALUE, which report/dashboard/links.py also writes.

function route() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { view: view || "overview", query: new URLSearchParams(query) };
}

// A value may be a list; an empty one is left out. A language that the reader chose goes along.
function address(view, values = {}, query = new URLSearchParams()) {
  for (const [key, value] of Object.entries({ lang: route().query.get("lang"), ...values })) {
    query.delete(key);
    for (const each of [value].flat()) if (each) query.append(key, each);
  }
  return `#${view}${String(query) && "?"}${query}`;
}

function caseAddress(row) {
  return address("case", { name: row.name, testbed: site.hasTestbeds && row.testbed });
}

// Compares a stop with the last other commit among `earlier`, the stops at which some case was measured.
function stepAddress(number, earlier) {
  const head = site.tracked[number].commit;
  const base = earlier.findLast((stop) => stop < number && site.tracked[stop].commit !== head);
  return base == null ? null : address("compare", { base: site.tracked[base].commit.sha, head: head.sha });
}

function amended(values) {
  const { view, query } = route();
  return address(view, values, query);
}

// Change this view's address, and stay at the same place on the page.
function amend(values) {
  history.pushState({}, "", amended(values));
  return show({ inPlace: true });
}
