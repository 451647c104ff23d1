// Phrases and labels in the reader's language.

const SIGNS = { worse: "▲", better: "▽", failed: "✕" };

let language = document.documentElement.lang;

function words() {
  return dashboard.words[language];
}

/**
 * Fills in a phrase of the `site` group. When `n` is 1, the phrase's singular form is used if it has one.
 * @param {string} key
 * @param {Record<string, string | number>} [values]
 */
function say(key, values = {}) {
  const { phrases } = words();
  const singular = values.n === 1 && phrases[`site.${key}_one`];
  const phrase = singular || phrases[`site.${key}`];
  return phrase.replace(/\{(\w+)\}/g, (placeholder, name) => String(values[name] ?? placeholder));
}

/**
 * Translates a name that is one of the tracker's own, and leaves any other as it is.
 * @param {"metric" | "unit" | "status" | "fact" | "axis" | "count"} group
 * @param {string} name
 */
function term(group, name) {
  return words().phrases[`${group}.${name}`] ?? name;
}

/**
 * Joins the texts that are not empty.
 * @param {OptionalText[]} texts
 * @param {string} separator
 */
function joined(texts, separator) {
  return texts.filter(Boolean).join(separator);
}

/**
 * @param {string} text
 * @param {number} length
 */
function clipped(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/**
 * Orders texts so that "b8" comes before "b16".
 * @param {string} one
 * @param {string} other
 */
function naturalOrder(one, other) {
  return one.localeCompare(other, "en", { numeric: true });
}

/**
 * Colours a text, and adds "worse" or "better" for a reader who cannot tell the colours apart.
 * @param {string} text
 * @param {Direction} direction
 */
function withDirection(text, direction) {
  return direction ? h("span", { class: `way ${direction}` }, `${text} ${say(direction)}`) : text;
}

/** @param {Status} status */
function failureLabel(status) {
  return h("span", { class: "way failed" }, `${SIGNS.failed} ${term("status", status)}`);
}

/** @param {string} sha */
function shortSha(sha) {
  return /^[0-9a-f]{13,}$/.test(sha) ? sha.slice(0, 7) : sha;
}

/**
 * @param {string} sha
 * @param {string | null} [suitesUrl] Set for a commit of the suites' own repository.
 */
function commitUrl(sha, suitesUrl) {
  const repository = suitesUrl ?? (findCommit(sha)?.repoUrl || dashboard.repoUrl);
  return /^https?:\/\//.test(repository) && isGitSha(sha) ? `${repository}/commit/${sha}` : null;
}

/**
 * @param {string} sha
 * @param {string | null} [fallback] Where the link leads if the repository has no web address.
 * @param {string | null} [suitesUrl]
 */
function commitLink(sha, fallback, suitesUrl) {
  const href = commitUrl(sha, suitesUrl) ?? fallback;
  const code = h("code", null, shortSha(sha));
  return href ? h("a", { href }, code) : code;
}

/**
 * @param {Case} benchCase
 * @param {Attributes} [attributes]
 */
function caseLink(benchCase, attributes) {
  const testbed = dashboard.hasSeveralTestbeds && h("span", { class: "muted" }, ` · ${benchCase.testbed}`);
  return h("a", { href: caseAddress(benchCase), ...attributes }, breakable(benchCase.name), testbed);
}

/**
 * A series' metric, with the unit of its chart and its present baseline.
 * @param {Series} series
 */
function metricTitle(series) {
  const { metric, points } = series;
  const baseline = amount(points[points.length - 1].baseline, metric.unit);
  const details = joined([term("unit", chartUnit(series).unit), say(`${metric.better}_is_better`)], ", ");
  return [
    term("metric", metric.name),
    h("small", null, details),
    baseline && h("small", { class: "baseline" }, say("baseline_is", { amount: baseline })),
  ];
}

/** @param {Difference} difference */
function differenceText([fact, before, after]) {
  return `${term("fact", fact)}: ${before} → ${after}`;
}

/**
 * @param {Difference[]} differences
 * @param {string} beforeTitle
 * @param {string} afterTitle
 */
function differencesTable(differences, beforeTitle, afterTitle) {
  const rows = differences.map(([fact, before, after]) => [
    term("fact", fact),
    h("code", null, before),
    h("code", null, after),
  ]);
  return table([{ title: say("what") }, { title: beforeTitle }, { title: afterTitle }], rows);
}

/** @param {string} text */
function notFound(text) {
  const overviewLink = h("a", { href: address("overview") }, say("overview"));
  return [h("h1", null, say("not_found")), h("p", null, text), h("p", null, overviewLink)];
}
