// How every view names a verdict, a failure, a commit, a case and a changed environment.

import { table } from "tracker/controls.js";
import { dashboard, findCommit, isGitSha } from "tracker/data.js";
import { breakable, h } from "tracker/dom.js";
import { address, caseAddress, onBranch } from "tracker/routes.js";
import { say, term } from "tracker/words.js";

export const SIGNS = { worse: "▲", better: "▽", failed: "✕" };

/**
 * Colours a text, and adds "worse" or "better" for a reader who cannot tell the colours apart.
 * @param {string} text
 * @param {Direction} direction
 */
export function withDirection(text, direction) {
  return direction ? h("span", { class: `way ${direction}` }, `${text} ${say(direction)}`) : text;
}

/** @param {Status} status */
export function failureLabel(status) {
  return h("span", { class: "way failed" }, `${SIGNS.failed} ${term("status", status)}`);
}

/** @param {string} sha */
export function shortSha(sha) {
  return /^[0-9a-f]{13,}$/.test(sha) ? sha.slice(0, 7) : sha;
}

/**
 * @param {string} sha
 * @param {string | null} [suitesUrl] Set for a commit of the suites' own repository.
 */
export function commitUrl(sha, suitesUrl) {
  const repository = suitesUrl ?? (findCommit(sha)?.repoUrl || dashboard.repoUrl);
  return /^https?:\/\//.test(repository) && isGitSha(sha) ? `${repository}/commit/${sha}` : null;
}

/**
 * @param {string} sha
 * @param {string | null} [fallback] Where the link leads if the repository has no web address.
 * @param {string | null} [suitesUrl]
 */
export function commitLink(sha, fallback, suitesUrl) {
  const href = commitUrl(sha, suitesUrl) ?? fallback;
  const code = h("code", null, shortSha(sha));
  return href ? h("a", { href }, code) : code;
}

/**
 * @param {Case} benchCase
 * @param {Attributes} [attributes]
 */
export function caseLink(benchCase, attributes) {
  const testbed = dashboard.hasSeveralTestbeds && h("span", { class: "muted" }, ` · ${benchCase.testbed}`);
  return h("a", { href: caseAddress(benchCase), ...attributes }, breakable(benchCase.name), testbed);
}

/** @param {ChangedFact} difference */
export function changedFactText([fact, before, after]) {
  return `${term("fact", fact)}: ${before} → ${after}`;
}

/**
 * @param {ChangedFact[]} differences
 * @param {string} beforeTitle
 * @param {string} afterTitle
 */
export function changedFactsTable(differences, beforeTitle, afterTitle) {
  const rows = differences.map(([fact, before, after]) => [
    term("fact", fact),
    h("code", null, before),
    h("code", null, after),
  ]);
  return table([{ title: say("what") }, { title: beforeTitle }, { title: afterTitle }], rows);
}

/** @param {string} text */
export function notFound(text) {
  const overviewLink = h("a", { href: address("overview", onBranch(dashboard.branch)) }, say("overview"));
  return [h("h1", null, say("not_found")), h("p", null, text), h("p", null, overviewLink)];
}
