// The arithmetic of a net change, as in analysis/net.py. tests/report/test_one_story.py holds the two equal.

import { dashboard, isFalseAlarm, summed } from "tracker/data.js";
import { groupedBy, keyOf } from "tracker/lists.js";

/**
 * @param {{ series: Gaps, values: number[] }} file A commit's, or a night's levels.
 * @returns {Map<number, number>} By the series' number.
 */
function levelsOf(file) {
  return new Map(summed(file.series).map((series, n) => [series, file.values[n]]));
}

/**
 * How much worse a net change is, as a share. It is negative for a gain.
 * @param {NetChange} change
 */
export function worseningOf({ metric, ratio }) {
  return metric.better === "lower" ? ratio - 1 : 1 - ratio;
}

/**
 * @param {LevelsFile} oldFile
 * @param {LevelsFile} newFile
 * @param {ComparingFile} comparing
 * @returns {Net}
 */
export function netBetween(oldFile, newFile, comparing) {
  const [before, after] = [levelsOf(oldFile), levelsOf(newFile)];
  /** @param {number} series */
  const caseOf = (series) => dashboard.casesByNumber[comparing.cases[comparing.forms[series]]];
  const paired = [...after.keys()].filter((series) => before.has(series));
  const figures = paired
    .map((series) => ({
      benchCase: caseOf(series),
      metric: dashboard.tracks[comparing.tracks[series]],
      ends: [before.get(series) ?? 0, after.get(series) ?? 0],
    }))
    .filter(({ metric, ends }) => !metric.secondary && !metric.collapsed && ends[0] > 0 && ends[1] > 0);
  const groups = groupedBy(figures, ({ benchCase, metric }) =>
    keyOf(benchCase.testbed, benchCase.family, metric.name, metric.better),
  );
  const changes = [...groups].map(([key, own]) => {
    const [{ benchCase, metric }] = own;
    const logarithms = own.reduce((sum, { ends }) => sum + Math.log(ends[1] / ends[0]), 0);
    const ratio = Math.exp(logarithms / own.length);
    return { key, testbed: benchCase.testbed, family: benchCase.family, metric, cases: own.length, ratio };
  });
  const [first, last, both] = [[...before.keys()], [...after.keys()], paired].map(
    (own) => new Set(own.map(caseOf)),
  );
  return {
    changes: changes.sort((one, other) => worseningOf(other) - worseningOf(one)),
    came: dashboard.cases.filter((each) => last.has(each) && !first.has(each)),
    went: dashboard.cases.filter((each) => first.has(each) && !last.has(each)),
    unlike: dashboard.cases.filter((each) => first.has(each) && last.has(each) && !both.has(each)),
  };
}

/**
 * What an incident did after one night, if anything. It is as it was known on the night of the other end.
 * @param {Incident} incident
 * @param {string} night
 * @returns {Fate | null}
 */
export function fateOf(incident, night) {
  const { kind, state, opened_on: openedOn, returnedOn, closed_on: closedOn } = incident;
  if (isFalseAlarm(incident) || kind === "rounding") return null;
  if (returnedOn) return returnedOn > night && kind === "regression" ? "won_back" : null;
  if (state === "accepted" && closedOn) return openedOn > night || closedOn > night ? "accepted" : null;
  if (openedOn <= night) return null;
  return kind === "improvement" ? "gained" : "lost";
}
