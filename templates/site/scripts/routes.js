// Every view has an address, #VIEW?KEY=VALUE, which report/addresses.py also writes.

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

function caseAddress(row, values) {
  return address("case", { name: row.name, testbed: site.hasTestbeds && row.testbed, ...values });
}

// Of a tracked stop and the other commit before it.
function stepAddress(number) {
  const head = site.tracked[number].commit;
  const base = site.tracked.slice(0, number).findLast((stop) => stop.commit !== head)?.commit ?? head;
  return address("compare", { base: base.sha, head: head.sha });
}

function amended(values) {
  const { view, query } = route();
  return address(view, values, query);
}

// Change this view's address, and stay at the same place on the page.
function amend(values) {
  history.pushState(null, "", amended(values));
  return show({ inPlace: true });
}
