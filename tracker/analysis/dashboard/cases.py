"""One history for each case, for its charts and its row of the grid."""

from collections import defaultdict
from dataclasses import replace
from datetime import date

import numpy as np

from tracker.analysis.arrays import Ints
from tracker.analysis.dashboard.layout import Layout, Shown
from tracker.analysis.floors import UNWATCHED
from tracker.analysis.judge import SAME, WORSE, Judgement
from tracker.analysis.series import SeriesTable, conditions, grouped
from tracker.domain.dashboard import CaseHistory, MetricHistory, UnusableResult
from tracker.domain.decisions import Decision, covering, standing
from tracker.domain.incidents import Differences
from tracker.domain.metrics import Metric
from tracker.domain.results import UNMEASURED, Case, Status

# The grid has a mark for each case and night. Of several, the one that comes last in MARKS is shown.
#   .  no result      d  disturbed      a b c  better by less than 5%, by less than 20%, by more
#   s  skipped        n  no baseline    1 2 3  worse by the same amounts
#   e  excluded       =  steady         x      failed
#   m  missing
MARKS = ".semdn=abc123x"
SIZES = (0.05, 0.2)

_LETTERS = np.frombuffer(MARKS.encode(), np.uint8)
_OF_STATUS = {Status.SKIPPED: "s", Status.MISSING: "m", Status.OK: "d"}

_Name = tuple[str, str]  # of a testbed and of a case


def histories(layout: Layout, shown: Shown) -> dict[int, CaseHistory]:
    """By the case's number, for those that have a result on this branch."""
    table, count = shown.table, len(shown.nights.nights)
    rows_of_track = iter(grouped(layout.tracks_of(shown, shown.judged.points), len(layout.tracks)))
    of_points = marks_of_points(shown.judged)
    is_measured = np.array([each.status not in UNMEASURED for each in table.outcomes], bool)
    changes, excluded, missing = _Changes(shown), _excluded(shown), _missing(shown)
    found = {}
    cases = zip(layout.cases.items(), layout.results_by_case(shown), strict=True)
    for number, ((name, metrics), own) in enumerate(cases):
        rows = [next(rows_of_track) for _ in metrics]
        if not len(own) and name not in excluded:
            continue
        unusable, exclusions = _unusable(shown, own), excluded.get(name, [])
        marks = [(shown.columns[each.stop], _OF_STATUS.get(each.status, "x")) for each in unusable]
        marks += [(shown.columns[stop], "e") for stop, _ in exclusions]
        marks += [(column, "m") for column in missing.get(name, ())]
        columns, numbers = np.array([(n, MARKS.index(mark)) for n, mark in marks], np.int64).reshape(-1, 2).T
        found[number] = CaseHistory(
            tracks=[_track(*each, shown, of_points) for each in zip(metrics.values(), rows, strict=True)],
            lapses=unusable,
            exclusions=exclusions,
            changes=changes.among(own[is_measured[table.results.outcomes[own]]]),
            marks=_by_night(numbers, columns, count),
        )
    return found


def _track(metric: Metric, rows: Ints, shown: Shown, of_points: Ints) -> MetricHistory:
    """`rows` are those of the branch's judged points, and `of_points` has the marks of all of those."""
    judged, count = shown.judged, len(shown.nights.nights)
    stops = shown.stop_of_run[shown.table.points.runs[judged.points[rows]]]
    order = np.argsort(stops, kind="stable")
    rows, stops = rows[order], stops[order]
    has_marks = len(rows) and metric.name not in UNWATCHED
    return MetricHistory(
        metric=metric,
        stops=stops,
        values=judged.values[rows],
        baselines=judged.baselines[rows],
        widths=judged.widths[rows],
        breaks=(np.flatnonzero(np.diff(shown.table.points.owners[judged.points[rows]])) + 1).tolist(),
        verdicts=spelled(of_points[rows]) if has_marks else "",
        marks=_by_night(of_points[rows], shown.columns[stops], count) if has_marks else "",
    )


def _excluded(shown: Shown) -> dict[_Name, list[tuple[int, Decision]]]:
    """The stops at which each case's result was excluded, with the decision."""
    table, exclusions = shown.table, standing(shown.table.decisions, "exclude")
    cases = {(key.testbed.name, key.case.name): key.case for key in table.cases}
    left_out: defaultdict[tuple[date, str], list[str]] = defaultdict(list)
    for night, testbed, name in table.left_out:
        left_out[night, testbed].append(name)
    found: defaultdict[_Name, dict[int, Decision]] = defaultdict(dict)
    for run_id, run in table.runs.items():
        stop, testbed = int(shown.stop_of_run[run_id]), run.testbed.name
        for name in left_out[run.night, testbed] if stop >= 0 else ():
            if decision := covering(exclusions, run, cases.get((testbed, name), Case(name))):
                found[testbed, name][stop] = decision
    return {name: sorted(own.items()) for name, own in found.items()}


def _missing(shown: Shown) -> dict[_Name, list[int]]:
    """The nights, by their indices, whose comments say that a case usually runs and is missing."""
    found: dict[_Name, list[int]] = {}
    for column, night in enumerate(shown.nights.nights):
        for testbed, names in night.gaps.cases_by_testbed.items():
            for name in names:
                found.setdefault((testbed, name), []).append(column)
    return found


def marks_of_points(judged: Judgement) -> Ints:
    """Each point's place in MARKS."""
    # How many of SIZES the change reaches: 0, 1 or 2.
    size = sum(
        np.abs(judged.values - judged.baselines) >= share * np.abs(judged.baselines) for share in SIZES
    )
    changed = np.where(judged.verdicts == WORSE, MARKS.index("1"), MARKS.index("a")) + size
    marks = np.where(judged.verdicts == SAME, MARKS.index("="), changed)
    return np.where(judged.is_judged, marks, MARKS.index("n"))


def _by_night(marks: Ints, nights: Ints, count: int) -> str:
    """Spell the mark that is shown for each of `count` nights. `nights` has the index of each mark's."""
    worst = np.zeros(count, np.int64)
    np.maximum.at(worst, nights, marks)
    return spelled(worst)


def spelled(marks: Ints) -> str:
    return _LETTERS[marks].tobytes().decode()


def _unusable(shown: Shown, rows: Ints) -> list[UnusableResult]:
    table, found = shown.table, []
    outcomes = table.results.outcomes[rows]
    for row in rows[~table.is_ok[outcomes] | table.is_disturbed[outcomes]].tolist():
        outcome, stop = table.outcome(table.results, row), shown.stop_of_run[table.results.runs[row]]
        found.append(UnusableResult(int(stop), outcome.status, outcome.reason))
    return found


class _Changes:
    """Finds the stops at which a case's software, hardware or definition changed, and how."""

    def __init__(self, shown: Shown) -> None:
        self.table, self.stop_of_run = shown.table, shown.stop_of_run
        # Equal environments get equal numbers, so that most results need no closer look.
        numbers: dict[frozenset[tuple[str, str]], int] = {}
        self.environments = np.zeros_like(shown.stop_of_run)
        for run_id, run in self.table.runs.items():
            self.environments[run_id] = numbers.setdefault(frozenset(run.environment.items()), len(numbers))
        any_run = next(iter(self.table.runs.values()))
        bare = replace(any_run, environment={})
        details = (frozenset(conditions(bare, outcome).items()) for outcome in self.table.outcomes)
        self.details = np.array([numbers.setdefault(each, len(numbers)) for each in details], np.int64)

    def among(self, rows: Ints) -> list[tuple[int, Differences]]:
        results = self.table.results
        facts = [
            results.owners[rows],
            self.environments[results.runs[rows]],
            self.details[results.outcomes[rows]],
        ]
        found = []
        for n in np.flatnonzero(np.diff(facts).any(axis=0)).tolist():
            if changed := _differences(self.table, rows[n], rows[n + 1]):
                found.append((int(self.stop_of_run[results.runs[rows[n + 1]]]), changed))
        return found


def _differences(table: SeriesTable, earlier: int, later: int) -> Differences:
    changed = table.differences(table.results, earlier, later)
    old, new = (table.cases[table.results.owners[row]] for row in (earlier, later))
    if old.testbed.fingerprint != new.testbed.fingerprint:
        changed += (("hardware", old.testbed.fingerprint or "–", new.testbed.fingerprint or "–"),)
    if old.case.identity != new.case.identity:
        changed += (("definition", old.case.identity[:7] or "–", new.case.identity[:7] or "–"),)
    return changed
