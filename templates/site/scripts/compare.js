// The view that sets any two commits side by side.

/**
 * The kinds of row, in the order in which they are listed. A case has "failed" if it fails only at the head,
 * and is "failing" if it fails at both. It is "unlike" if no figures compare, and "absent" if it was measured
 * at only one of the commits.
 */
const ROW_KINDS = /** @type {const} */ (["failed", "worse", "better", "failing", "unlike", "same", "absent"]);
const COUNTED_KINDS = /** @type {const} */ (["failed", "worse", "better", "failing", "same", "unlike"]);

/** @typedef {(typeof ROW_KINDS)[number]} RowKind */

/** @typedef {{ benchCase: Case, kind: RowKind, size: number, cells: Content[] }} ComparedRow */

/**
 * @typedef {object} CaseAtCommit
 * @property {Status} status
 * @property {number} era A new one begins when the hardware or the case's definition changes.
 * @property {(number | null)[]} figures One for each of the case's metrics.
 */

/**
 * Gives each case its own figures. A case that was not measured at the commit is null.
 * @param {CommitFile} file
 * @returns {(CaseAtCommit | null)[]}
 */
function casesAtCommit(file) {
  let end = 0;
  return file.cases.map((entry, number) => {
    if (!entry) return null;
    const [status, era] = entry;
    const start = end;
    end += dashboard.cases[number].metrics.length;
    return { status, era, figures: file.figures.slice(start, end) };
  });
}

/**
 * The size of each incident's change that began between two commits, by testbed, case and metric.
 * @param {Commit} base
 * @param {Commit} head
 */
function knownChangesBetween(base, head) {
  const first = Math.min(base.lastStop, head.lastStop);
  const last = Math.max(base.lastStop, head.lastStop);
  /** @type {Map<string, number>} */
  const sizes = new Map();
  for (const { state, testbed, changes, starts } of dashboard.incidents) {
    if (state === "dismissed") continue;
    for (const [n, change] of changes.entries()) {
      const start = stopAt(starts[n]);
      if (change.metric && first < start && start <= last) {
        sizes.set(keyOf(testbed, change.case, change.metric), Math.abs(change.after - change.before));
      }
    }
  }
  return sizes;
}

/**
 * A difference counts if it exceeds the metric's usual noise, or half of a change that an incident holds.
 * @param {Metric} metric
 * @param {number} before
 * @param {number} after
 * @param {number} [knownChange]
 * @returns {Direction}
 */
function judgeDifference(metric, before, after, knownChange = Infinity) {
  const isWatched = metric.marks !== "";
  if (!isWatched || !metric.band) return "";
  const [share, least] = metric.band;
  const noise = Math.max(share * Math.abs(before), least);
  if (Math.abs(after - before) <= Math.min(noise, knownChange / 2)) return "";
  const isWorse = metric.better === "lower" ? after > before : after < before;
  return isWorse ? "worse" : "better";
}

/**
 * A row for each metric that has figures at both commits. A secondary metric has one only if it changed, or
 * if no main metric has figures.
 * @param {Case} benchCase
 * @param {CaseAtCommit} base
 * @param {CaseAtCommit} head
 * @param {Map<string, number>} knownChanges
 */
function metricRows(benchCase, base, head, knownChanges) {
  if (base.era !== head.era) return [];
  const pairs = benchCase.metrics.flatMap((metric, n) => {
    const before = base.figures[n];
    const after = head.figures[n];
    return before === null || after === null ? [] : [{ metric, before, after }];
  });
  const hasMainMetric = pairs.some((pair) => !pair.metric.secondary);
  /** @type {ComparedRow[]} */
  const rows = [];
  for (const { metric, before, after } of pairs) {
    const knownChange = knownChanges.get(keyOf(benchCase.testbed, benchCase.name, metric.name));
    const direction = judgeDifference(metric, before, after, knownChange);
    if (metric.secondary && !direction && hasMainMetric) continue;
    const cells = [
      term("metric", metric.name),
      amount(before, metric.unit),
      amount(after, metric.unit),
      withDirection(percentChange(before, after), direction),
    ];
    rows.push({ benchCase, kind: direction || "same", size: relativeSize({ before, after }), cells });
  }
  return rows;
}

/** @param {CaseAtCommit | null} result */
function statusCell(result) {
  if (!result) return h("span", { class: "muted" }, say("unmeasured"));
  return result.status === "ok" ? term("status", "ok") : failureLabel(result.status);
}

/**
 * A case's metric rows, after a row for the whole case if it failed or has no figures to compare.
 * @param {Case} benchCase
 * @param {CaseAtCommit | null} base
 * @param {CaseAtCommit | null} head
 * @param {Map<string, number>} knownChanges
 * @returns {ComparedRow[]}
 */
function comparedRows(benchCase, base, head, knownChanges) {
  /**
   * @param {RowKind} kind
   * @param {Content} [remark]
   */
  const caseRow = (kind, remark) => ({
    benchCase,
    kind,
    size: 0,
    cells: ["", statusCell(base), statusCell(head), remark],
  });
  if (!base && !head) return [];
  if (!base || !head) return [caseRow("absent")];
  const rows = metricRows(benchCase, base, head, knownChanges);
  const failedBefore = base.status !== "ok";
  const failsNow = head.status !== "ok";
  if (failedBefore && failsNow) return [caseRow("failing"), ...rows];
  if (failsNow) return [caseRow("failed", withDirection("", "worse")), ...rows];
  if (failedBefore) return [caseRow("better", withDirection("", "better")), ...rows];
  return rows.length > 0 ? rows : [caseRow("unlike", say("unlike"))];
}

/**
 * @param {"base" | "head"} side
 * @param {Commit} chosen
 */
function commitDropdown(side, chosen) {
  const choices = dashboard.commits.toReversed().map(({ sha, subject, lastStop }) => {
    const { night, branch } = dashboard.stops[lastStop];
    return { value: sha, label: joined([night, shortSha(sha), branch, clipped(subject, 60)], " · ") };
  });
  return dropdown(side, say(side), choices, chosen.sha, (sha) => updateView({ [side]: sha }));
}

/**
 * The facts that differ, on the testbeds whose environment is known at both commits.
 * @param {CommitFile} base
 * @param {CommitFile} head
 */
function environmentDifferences(base, head) {
  /** @type {Difference[]} */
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
  for (const kind of COUNTED_KINDS) {
    const n = rows.filter((row) => row.kind === kind).length;
    if (n > 0) counts.push(say(`count_${kind}`, { n }));
  }
  return counts.join(" · ");
}

/**
 * @param {ComparedRow[]} rows
 * @param {Commit} base
 * @param {Commit} head
 */
function comparisonTable(rows, base, head) {
  const columns = [
    { title: say("case") },
    { title: say("metric") },
    { title: shortSha(base.sha), isNumber: true },
    { title: shortSha(head.sha), isNumber: true },
    { title: say("change"), isNumber: true },
  ];
  return expandableList(rows, 200, (shown) => {
    const cells = shown.map((row) => [caseLink(row.benchCase), ...row.cells]);
    return table(columns, cells);
  });
}

/**
 * @param {Commit} base
 * @param {Commit} head
 */
async function comparison(base, head) {
  const [baseFile, headFile] = await Promise.all([loadCommit(base), loadCommit(head)]);
  const atBase = casesAtCommit(baseFile);
  const atHead = casesAtCommit(headFile);
  const knownChanges = knownChangesBetween(base, head);
  const rows = dashboard.cases.flatMap((benchCase, n) =>
    comparedRows(benchCase, atBase[n], atHead[n], knownChanges),
  );
  rows.sort(
    (one, other) => ROW_KINDS.indexOf(one.kind) - ROW_KINDS.indexOf(other.kind) || other.size - one.size,
  );
  const paired = rows.filter((row) => row.kind !== "absent");
  const absent = rows.filter((row) => row.kind === "absent");
  const differences = environmentDifferences(baseFile, headFile);
  const swap = () => updateView({ base: head.sha, head: base.sha });
  return [
    h("h1", null, commitLink(base.sha), " → ", commitLink(head.sha)),
    h(
      "div",
      { class: "filters commits" },
      commitDropdown("base", base),
      h("button", { id: "swap", onclick: swap }, `⇄ ${say("swap")}`),
      commitDropdown("head", head),
    ),
    h("p", { role: "status" }, h("b", null, countsText(rows))),
    differences.length > 0 && differencesTable(differences, shortSha(base.sha), shortSha(head.sha)),
    paired.length > 0 ? comparisonTable(paired, base, head) : h("p", { class: "empty" }, say("no_figures")),
    absent.length > 0 &&
      collapsed(say("count_absent", { n: absent.length }), () => comparisonTable(absent, base, head)),
    h("p", { class: "muted" }, say("compare_method")),
  ];
}

/** @param {URLSearchParams} query */
function compareView(query) {
  const { commits, latestPair } = dashboard;
  if (commits.length < 2)
    return [h("h1", null, say("compare")), h("p", { class: "empty" }, say("one_commit"))];
  const [defaultBase, defaultHead] = latestPair ?? [commits[0].sha, commits[commits.length - 1].sha];
  const baseSha = query.get("base") ?? defaultBase;
  const headSha = query.get("head") ?? defaultHead;
  const base = findCommit(baseSha);
  if (!base) return notFound(say("no_commit", { sha: baseSha }));
  const head = findCommit(headSha);
  if (!head) return notFound(say("no_commit", { sha: headSha }));
  // The address names both commits, so that a copy of it shows the same comparison tomorrow.
  history.replaceState({}, "", currentAddressWith({ base: base.sha, head: head.sha }));
  return comparison(base, head);
}
