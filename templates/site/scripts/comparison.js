// Pair the results of two commits, and tell which figures differ by more than the judge's band.

import { dashboard, isFailure, summed } from "tracker/data.js";
import { groupedBy, unique } from "tracker/lists.js";

/**
 * A column whose items are all the same is stored as its first item alone.
 * @template Item
 * @param {Item[]} column
 * @param {number} position
 */
function itemOf(column, position) {
  return column[column.length === 1 ? 0 : position];
}

/**
 * How each form ended at a commit, and its figures there.
 * @param {CommitFile} file
 * @param {ComparingFile} comparing
 * @returns {Map<number, FormAtCommit>} By the form's number.
 */
function formsAtCommit(file, comparing) {
  /** @type {Map<number, FormAtCommit>} */
  const forms = new Map();
  for (const [n, form] of summed(file.forms).entries()) {
    forms.set(form, { ...comparing.outcomes[itemOf(file.outcomes, n)], figures: new Map() });
  }
  for (const [n, series] of summed(file.series).entries()) {
    forms.get(comparing.forms[series])?.figures.set(series, {
      value: file.values[n],
      position: itemOf(file.positions, n),
      up: file.up[n],
      down: file.down[n],
      isRatio: itemOf(file.isRatio, n),
      floor: comparing.floors[itemOf(file.floors, n)],
    });
  }
  return forms;
}

/**
 * The arithmetic of `widths` and `verdicts` in analysis/judge.py, on the bands, floors and steps that it worked
 * out. There are too many pairs of commits to judge beforehand. tests/report/differences.toml tests both.
 * @param {Metric} metric
 * @param {CommitFigure} base
 * @param {CommitFigure} head
 * @param {IncidentStep[]} steps Those of this series.
 * @returns {Direction}
 */
export function judgeDifference(metric, base, head, steps) {
  const [earlier, later] = base.position <= head.position ? [base, head] : [head, base];
  const level = Math.abs(base.value);
  const distance = head.value >= base.value ? later.up : -later.down;
  const byNoise = Math.abs(later.isRatio ? level * Math.expm1(distance) : distance);
  const [relative, absolute, cap] = later.floor;
  const floor = Math.max(
    relative * level,
    cap === null || level === 0 ? absolute : Math.min(absolute, cap * level),
  );
  const crossed = steps.filter(({ position }) => earlier.position < position && position <= later.position);
  const width = Math.min(Math.max(byNoise, floor), ...crossed.map((step) => step.half));
  if (Math.abs(head.value - base.value) <= width) return "";
  const isWorse = metric.better === "lower" ? head.value > base.value : head.value < base.value;
  const hasCollapsed = metric.collapsed && base.value > 0 && head.value <= metric.collapsed * base.value;
  return isWorse || hasCollapsed ? "worse" : "better";
}

/**
 * Incidents have compared the curves step by step, so their last points decide nothing.
 * @param {CommitFigure} base
 * @param {CommitFigure} head
 * @param {Stretch[]} changes
 */
function haveOtherCurves(base, head, changes) {
  return changes.some(({ first, end }) => {
    const [atBase, atHead] = [base, head].map(
      ({ position }) => first <= position && position < (end ?? Infinity),
    );
    return atBase !== atHead;
  });
}

/** @param {FormAtCommit | undefined} result */
function wasMeasured(result) {
  return result !== undefined && (result.status === "ok" || isFailure(result));
}

/**
 * Every difference between two commits.
 * @param {CommitFile} baseFile
 * @param {CommitFile} headFile
 * @param {ComparingFile} comparing
 * @param {Stop} headStop
 * @returns {ComparedRow[]}
 */
export function comparedRows(baseFile, headFile, comparing, headStop) {
  const [atBase, atHead] = [baseFile, headFile].map((file) => formsAtCommit(file, comparing));
  const steps = groupedBy(comparing.steps, (step) => step.series);
  const formsOfCase = groupedBy(
    unique([...atBase.keys(), ...atHead.keys()]),
    (form) => comparing.cases[form],
  );
  return dashboard.cases.flatMap((benchCase) => {
    const pairs = (formsOfCase.get(benchCase.number) ?? [])
      .map((form) => ({ benchCase, form, base: atBase.get(form), head: atHead.get(form) }))
      .filter(({ base, head }) => wasMeasured(base) || wasMeasured(head));
    const base = pairs.map((pair) => pair.base).find(wasMeasured);
    const head = pairs.map((pair) => pair.head).find(wasMeasured);
    const isPaired = pairs.some((pair) => wasMeasured(pair.base) && wasMeasured(pair.head));
    if (base && head && !isPaired) return [{ ...pairs[0], base, head, kind: "unlike" }];
    return pairs.flatMap((pair) => {
      if (wasMeasured(pair.base) && wasMeasured(pair.head)) return rowsOfPair(pair, comparing, steps);
      // A case has vanished only if it has never been measured since, though its testbed ran the head.
      const isGone =
        headStop.branch.number === 0 && headStop.number > (comparing.gone[benchCase.number] ?? Infinity);
      const hasVanished = isGone && Object.hasOwn(headFile.environments, benchCase.testbed);
      if (hasVanished) return [{ ...pair, kind: "vanished" }];
      return [{ ...pair, kind: !base && head && isFailure(head) ? "failed" : "absent" }];
    });
  });
}

/**
 * A row for each metric, after a row for the whole case if it failed or was disturbed at either commit.
 * @param {FormPair} pair It was measured at both commits.
 * @param {ComparingFile} comparing
 * @param {Map<number, IncidentStep[]>} steps
 * @returns {ComparedRow[]}
 */
function rowsOfPair(pair, comparing, steps) {
  const { base, head } = pair;
  if (!base || !head) return [];
  const rows = unique([...base.figures.keys(), ...head.figures.keys()]).map((series) => {
    const metric = dashboard.tracks[comparing.tracks[series]];
    const [before, after] = [base.figures.get(series), head.figures.get(series)];
    /** @type {RowKind} */
    let kind = before ? "vanished" : "absent";
    const changes = comparing.curves[series];
    if (before && after && changes) kind = haveOtherCurves(before, after, changes) ? "worse" : "same";
    else if (before && after)
      kind = judgeDifference(metric, before, after, steps.get(series) ?? []) || "same";
    return { ...pair, kind, series, metric, before: before?.value, after: after?.value };
  });
  const paired = rows.filter((row) => row.before !== undefined && row.after !== undefined);
  // A secondary metric has a row only if it changed, or if no main metric has figures.
  const hasMainMetric = paired.some((row) => !row.metric.secondary);
  /** @param {(typeof rows)[number]} row */
  const isShown = (row) => row.kind !== "same" || !row.metric.secondary || !hasMainMetric;
  const kind = kindOfEnding(base, head);
  if (kind) return [{ ...pair, kind }, ...paired.filter(isShown)];
  return rows.filter(isShown).map((row) => {
    const isInOtherUnit = rows.some(
      (other) => other.kind === "absent" && other.metric.name === row.metric.name,
    );
    return row.kind === "vanished" && isInOtherUnit ? { ...row, kind: "unlike" } : row;
  });
}

/**
 * @param {FormAtCommit} base
 * @param {FormAtCommit} head
 * @returns {RowKind | null}
 */
function kindOfEnding(base, head) {
  if (isFailure(head)) return isFailure(base) ? "failing" : "failed";
  if (isFailure(base)) return "better";
  return base.isDisturbed || head.isDisturbed ? "unlike" : null;
}
