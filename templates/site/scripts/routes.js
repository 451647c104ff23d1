// Every view has an address, #VIEW?KEY=VALUE, which report/dashboard/links.py also writes.

/** @returns {Route} */
function currentRoute() {
  const [view, ...rest] = location.hash.slice(1).split("?");
  return { view: view || "overview", query: new URLSearchParams(rest.join("?")) };
}

/**
 * The address of a view. It keeps the language that the reader chose.
 * @param {string} view
 * @param {AddressValues} [values] A list repeats its key, and an empty value removes its key.
 * @param {URLSearchParams} [query] The values to start from.
 */
function address(view, values = {}, query = new URLSearchParams()) {
  /** @type {AddressValues} */
  const allValues = { lang: currentRoute().query.get("lang"), ...values };
  for (const [key, value] of Object.entries(allValues)) {
    query.delete(key);
    for (const each of [value].flat()) {
      if (each) query.append(key, String(each));
    }
  }
  const text = query.toString();
  return text ? `#${view}?${text}` : `#${view}`;
}

/** @param {Case} benchCase */
function caseAddress(benchCase) {
  return address("case", {
    name: benchCase.name,
    testbed: dashboard.hasSeveralTestbeds && benchCase.testbed,
  });
}

/**
 * The address that compares a stop's commit with the last other commit at which a case was measured.
 * @param {number} stop
 * @param {number[]} measuredStops The stops at which the case was measured, oldest first.
 */
function compareWithPreviousAddress(stop, measuredStops) {
  const head = dashboard.tracked[stop].commit;
  const previous = measuredStops.findLast((each) => each < stop && dashboard.tracked[each].commit !== head);
  if (previous === undefined) return null;
  return address("compare", { base: dashboard.tracked[previous].commit.sha, head: head.sha });
}

/**
 * The current address with some values changed.
 * @param {AddressValues} values
 */
function currentAddressWith(values) {
  const { view, query } = currentRoute();
  return address(view, values, query);
}

/**
 * Changes some values of the current address and shows the view again, at the same place on the page.
 * @param {AddressValues} values
 */
function updateView(values) {
  history.pushState({}, "", currentAddressWith(values));
  show({ inPlace: true });
}
