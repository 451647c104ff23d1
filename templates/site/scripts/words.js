// Phrases in the reader's language.

import { dashboard } from "tracker/data.js";

export let language = document.documentElement.lang;

/** @param {string} chosen */
export function setLanguage(chosen) {
  language = chosen;
  document.documentElement.lang = chosen;
}

export function words() {
  return dashboard.words[language];
}

/**
 * Fills in a phrase of the `site` group. When `n` is 1, the phrase's singular form is used if it has one.
 * @param {string} key
 * @param {Record<string, string | number>} [values]
 */
export function say(key, values = {}) {
  const { phrases } = words();
  const singular = values.n === 1 && phrases[`site.${key}_one`];
  const phrase = singular || phrases[`site.${key}`];
  return phrase.replace(/\{(\w+)\}/g, (placeholder, name) => String(values[name] ?? placeholder));
}

/**
 * Translates a name that is one of the tracker's own, and leaves any other as it is.
 * @param {"metric" | "unit" | "status" | "fact" | "axis" | "count" | "net"} group
 * @param {string} name
 */
export function term(group, name) {
  return words().phrases[`${group}.${name}`] ?? name;
}

/** @param {Incident} incident */
export function summaryOf(incident) {
  return incident.words[language].summary;
}
