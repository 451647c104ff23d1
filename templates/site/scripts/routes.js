// Every view has an address, #VIEW?KEY=VALUE, which report/dashboard/links.py also writes.

import { dashboard } from "tracker/data.js";
import { clipped } from "tracker/lists.js";
import { say } from "tracker/words.js";

// The window gets this event when a control has changed the address.
export const VIEW_UPDATED = "viewupdated";

// This key narrows every view to one testbed.
export const TESTBED_KEY = "by.testbed";
const LASTING_KEYS = ["lang", "branch", "night", TESTBED_KEY];

/** @returns {Route} */
export function currentRoute() {
  const [view, ...rest] = location.hash.slice(1).split("?");
  return { view: view || "overview", query: new URLSearchParams(rest.join("?")) };
}

/**
 * The address of a view. It keeps the language, the branch, the night and the testbed that the reader chose.
 * @param {string} view
 * @param {AddressValues} [values] A list repeats its key, and an empty value removes its key.
 * @param {URLSearchParams} [query] The values to start from.
 */
export function address(view, values = {}, query = new URLSearchParams()) {
  const current = currentRoute().query;
  /** @type {AddressValues} */
  const allValues = { ...Object.fromEntries(LASTING_KEYS.map((key) => [key, current.get(key)])), ...values };
  for (const [key, value] of Object.entries(allValues)) {
    query.delete(key);
    for (const each of [value].flat()) {
      if (each) query.append(key, String(each));
    }
  }
  const text = query.toString();
  return text ? `#${view}?${text}` : `#${view}`;
}

/**
 * The values of an address that choose a branch, on its latest night. The main one needs no name.
 * @param {Branch} branch
 */
export function onBranch(branch) {
  return { branch: branch.number > 0 && branch.name, night: null };
}

/**
 * Whether something is of the testbed that the reader chose, if they chose one. An empty name is of all.
 * @param {{ testbed: string }} item
 */
export function isOnChosenTestbed({ testbed }) {
  const chosen = currentRoute().query.get(TESTBED_KEY);
  return !chosen || !testbed || testbed === chosen;
}

/** @param {Case} benchCase */
export function caseAddress(benchCase) {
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
export function compareWithPreviousAddress(stop, measuredStops) {
  const head = dashboard.stops[stop].commit;
  const previous = measuredStops.findLast((each) => each < stop && dashboard.stops[each].commit !== head);
  if (previous === undefined) return null;
  return address("compare", { base: dashboard.stops[previous].commit.sha, head: head.sha });
}

/**
 * The current address with some values changed.
 * @param {AddressValues} values
 */
export function currentAddressWith(values) {
  const { view, query } = currentRoute();
  return address(view, values, query);
}

/**
 * Changes some values of the current address and shows the view again, at the same place on the page.
 * @param {AddressValues} values
 */
export function updateView(values) {
  history.pushState({}, "", currentAddressWith(values));
  dispatchEvent(new Event(VIEW_UPDATED));
}

/**
 * What is wrong with a value of the address, if it is not among the choices.
 * @param {URLSearchParams} query
 * @param {string} key
 * @param {string[]} choices
 */
export function unknownValue(query, key, choices) {
  const value = query.getAll(key).find((each) => each && !choices.includes(each));
  if (!value) return null;
  if (choices.length === 0) return say("bad_key", { key });
  return say("bad_value", { key, value, choices: clipped(choices.join(", "), 200) });
}
