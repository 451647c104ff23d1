// The view that sets any two commits side by side.

import { comparedRows } from "tracker/comparison.js";
import { collapsed, dropdown, expandableList, notices, table } from "tracker/controls.js";
import {
  dashboard,
  findCommit,
  isFailure,
  loadCommit,
  loadComparing,
  matchingCommits,
  namedCommit,
  relativeSize,
} from "tracker/data.js";
import { h, sentence, separated } from "tracker/dom.js";
import { amount, amounts, percentChange } from "tracker/figures.js";
import {
  caseLink,
  changedFactsTable,
  commitLink,
  failureLabel,
  shortSha,
  SIGNS,
  withDirection,
} from "tracker/labels.js";
import { clipped, groupedBy, joined, unique } from "tracker/lists.js";
import { netBetween } from "tracker/means.js";
import { netSection } from "tracker/net.js";
import { testbedChoice } from "tracker/night.js";
import { address, currentAddressWith, isOnChosenTestbed, updateView } from "tracker/routes.js";
import { say, term, words } from "tracker/words.js";

/** @type {RowKind[]} */
const ROW_KINDS = ["failed", "worse", "vanished", "better", "failing", "unlike", "same", "absent"];

/** @param {FormAtCommit | undefined} result */
function statusCell(result) {
  if (!result) return h("span", { class: "muted" }, say("unmeasured"));
  if (isFailure(result)) return failureLabel(result.status);
  return result.isDisturbed ? say("mark_disturbed") : term("status", result.status);
}

/**
 * The cells under the two commits, and the change between them.
 * @param {ComparedRow} row
 * @returns {Content[]}
 */
function figureCells({ kind, base, head, metric, before, after }) {
  if (!metric) {
    const direction = kind === "failed" ? "worse" : kind === "better" && "better";
    return [statusCell(base), statusCell(head), direction && withDirection("", direction)];
  }
  if (before === undefined || after === undefined) {
    const cell = (/** @type {number | undefined} */ value) =>
      value === undefined ? statusCell(undefined) : amount(value, metric.unit);
    return [cell(before), cell(after), null];
  }
  const direction = kind === "worse" || kind === "better" ? kind : "";
  return [...amounts(before, after, metric.unit), withDirection(percentChange(before, after), direction)];
}

/**
 * Why a row has no figures, or why they should not be believed.
 * @param {ComparedRow} row
 * @param {ComparedCommits} commits
 */
function comparisonRemarks(row, { base, head, files, comparing, severalForms }) {
  /** @type {Content[]} */
  const remarks = [];
  if (row.kind === "vanished") remarks.push(h("b", null, say("vanished")));
  const isDisturbed = row.base?.isDisturbed || row.head?.isDisturbed;
  if (row.kind === "unlike" && !isDisturbed) remarks.push(say("unlike"));
  else if (severalForms.has(row.benchCase)) remarks.push(comparing.hardware[row.form]);
  if (!row.metric) {
    const reasons = [row.head, row.base].map((result) => result && words().reasons[result.reason]);
    remarks.push(...unique(reasons).map((reason) => reason && sentence(reason)));
  }
  const decisions = files.flatMap((file) => file.excluded[row.benchCase.number] ?? []);
  remarks.push(...unique(decisions).map((number) => sentence(words().decisions[number])));
  for (const { sha, series, incident } of comparing.refuted) {
    if (series !== row.series || (sha !== base.sha && sha !== head.sha)) continue;
    const href = address("incident", { id: incident, night: null });
    remarks.push(h("a", { href }, say("refuted_figure", { sha: shortSha(sha), id: incident })));
  }
  return separated(remarks, " · ");
}

/**
 * A list of the branches, the tags and the measured commits, and a box for a SHA or a name.
 * @param {"base" | "head"} side
 * @param {string} chosen As the address has it.
 */
function commitChoice(side, chosen) {
  const { branches, tags, commits, stops } = dashboard;
  const choices = [
    ...branches.map(({ name }) => ({ value: name, label: `${say("branch")} ${name}` })),
    ...tags.map(({ name }) => ({ value: name, label: say("tag", { name }) })),
    ...commits.toReversed().map(({ sha, subject, lastStop }) => {
      const { night, branch } = stops[lastStop];
      const parts = [night, shortSha(sha), branch.number > 0 && branch.name, clipped(subject, 60)];
      return { value: sha, label: joined(parts, " · ") };
    }),
  ];
  const isListed = choices.some((choice) => choice.value === chosen);
  const box = h("input", {
    id: `${side}-sha`,
    type: "text",
    value: !isListed && chosen,
    placeholder: "SHA",
    "aria-label": say(`${side}_sha`),
  });
  box.addEventListener("change", () => box.value.trim() && updateView({ [side]: box.value.trim() }));
  const listed = isListed ? choices : [{ value: chosen, label: "–" }, ...choices];
  const list = dropdown(side, say(side), listed, chosen, (value) => updateView({ [side]: value }));
  return h("div", { class: "side" }, list, box);
}

/**
 * @param {Commit} commit
 * @param {CommitFile} file
 */
function failedBuilds(commit, file) {
  return file.failedBuilds.map(([testbed, reason]) => {
    const label = h("b", null, `${SIGNS.failed} ${say("build_failed", { sha: shortSha(commit.sha) })}`);
    const parts = [label, dashboard.hasSeveralTestbeds && testbed, sentence(words().reasons[reason])];
    return h("p", { class: "notice" }, separated(parts, " · "));
  });
}

/**
 * The facts that differ, on the testbeds whose environment is known at both commits.
 * @param {CommitFile} base
 * @param {CommitFile} head
 */
function environmentDifferences(base, head) {
  /** @type {ChangedFact[]} */
  const differences = [];
  for (const [testbed, after] of Object.entries(head.environments)) {
    const before = base.environments[testbed] ?? {};
    if (Object.keys(before).length === 0 || Object.keys(after).length === 0) continue;
    const suffix = dashboard.hasSeveralTestbeds ? ` (${testbed})` : "";
    for (const fact of Object.keys({ ...before, ...after })) {
      if (before[fact] !== after[fact])
        differences.push([fact, before[fact] ?? "–", (after[fact] ?? "–") + suffix]);
    }
  }
  return differences;
}

/** @param {ComparedRow[]} rows */
function countsText(rows) {
  const counts = [];
  for (const kind of ROW_KINDS) {
    const n = rows.filter((row) => row.kind === kind).length;
    if (n > 0) counts.push(say(`count_${kind}`, { n }));
  }
  return counts.join(" · ");
}

/**
 * @param {ComparedRow[]} rows
 * @param {ComparedCommits} commits
 */
function comparisonTable(rows, commits) {
  const columns = [
    { title: say("case") },
    { title: say("metric") },
    { title: shortSha(commits.base.sha), isNumber: true },
    { title: shortSha(commits.head.sha), isNumber: true },
    { title: say("change"), isNumber: true },
    { title: say("remarks") },
  ];
  /** @param {ComparedRow} row */
  const cells = (row) => [
    caseLink(row.benchCase),
    row.metric && term("metric", row.metric.name),
    ...figureCells(row),
    comparisonRemarks(row, commits),
  ];
  return expandableList(rows, 200, (shown) => table(columns, shown.map(cells)));
}

/**
 * @param {Commit} base
 * @param {Commit} head
 */
async function comparison(base, head) {
  const [baseFile, headFile, comparing] = await Promise.all([
    loadCommit(base),
    loadCommit(head),
    loadComparing(),
  ]);
  /** @param {ComparedRow} row */
  const size = ({ before, after }) => relativeSize({ before: before ?? null, after: after ?? null });
  const rows = comparedRows(baseFile, headFile, comparing, dashboard.stops[head.lastStop])
    .filter((row) => isOnChosenTestbed(row.benchCase))
    .sort(
      (one, other) => ROW_KINDS.indexOf(one.kind) - ROW_KINDS.indexOf(other.kind) || size(other) - size(one),
    );
  const byCase = [...groupedBy(rows, (row) => row.benchCase)];
  const severalForms = new Set(
    byCase.filter(([, own]) => own.some((row) => row.form !== own[0].form)).map(([benchCase]) => benchCase),
  );
  const commits = { base, head, files: [baseFile, headFile], comparing, severalForms };
  const paired = rows.filter((row) => row.kind !== "absent");
  const absent = rows.filter((row) => row.kind === "absent");
  const differences = environmentDifferences(baseFile, headFile);
  return [
    failedBuilds(base, baseFile),
    base !== head && failedBuilds(head, headFile),
    h("p", { role: "status" }, h("b", null, countsText(paired))),
    differences.length > 0 && changedFactsTable(differences, shortSha(base.sha), shortSha(head.sha)),
    paired.length > 0 ? comparisonTable(paired, commits) : h("p", { class: "empty" }, say("no_figures")),
    absent.length > 0 &&
      collapsed(say("count_absent", { n: absent.length }), () => comparisonTable(absent, commits)),
    h("p", { class: "muted" }, say("compare_method")),
    h("h2", null, say("net")),
    netSection(netBetween(baseFile, headFile, comparing)),
  ];
}

/**
 * One side of the comparison, from what the address has: a tag, a branch or a SHA.
 * @param {string} text
 */
function endOf(text) {
  const tag = dashboard.tags.find(({ name }) => name === text);
  const commit = namedCommit(text) ?? findCommit(text);
  if (!commit) {
    const matches = matchingCommits(text).map((each) => each.sha.slice(0, 12));
    const commits = clipped(matches.join(", "), 200);
    return {
      value: text,
      problem: say(matches.length > 1 ? "ambiguous" : "no_commit", { sha: text, commits }),
    };
  }
  const name = tag?.name ?? (dashboard.branches.length > 1 && dashboard.stops[commit.lastStop].branch.name);
  const distance = tag?.distance ?? 0;
  const standIn = { name: text, sha: shortSha(commit.sha), n: Math.abs(distance) };
  return {
    commit,
    // A branch moves on, so the address keeps its commit. A copy of it then shows the same tomorrow.
    value: tag?.name ?? commit.sha,
    title: [commitLink(commit.sha), name && h("small", null, name)],
    problem: distance !== 0 && say(distance < 0 ? "stand_in_earlier" : "stand_in_later", standIn),
  };
}

/** The main branch's last two commits; or, on another branch, the last of each. */
function usualPair() {
  const { commits, latestPair, branch, branches } = dashboard;
  if (branch.number > 0) return [branches[0].name, branch.name];
  return latestPair ?? [commits[0].sha, commits[commits.length - 1].sha];
}

/** @param {URLSearchParams} query */
export async function compareView(query) {
  if (dashboard.commits.length < 2)
    return [h("h1", null, say("compare")), h("p", { class: "empty" }, say("one_commit"))];
  const [usualBase, usualHead] = usualPair();
  const [base, head] = [endOf(query.get("base") || usualBase), endOf(query.get("head") || usualHead)];
  history.replaceState({}, "", currentAddressWith({ base: base.value, head: head.value }));
  const swap = () => updateView({ base: head.value, head: base.value });
  return [
    h("h1", null, base.commit && head.commit ? [base.title, " → ", head.title] : say("compare")),
    h(
      "div",
      { class: "filters commits" },
      commitChoice("base", base.value),
      h("button", { id: "swap", onclick: swap }, `⇄ ${say("swap")}`),
      commitChoice("head", head.value),
      testbedChoice(),
    ),
    notices([base.problem, head.problem]),
    base.commit && head.commit && (await comparison(base.commit, head.commit)),
  ];
}
