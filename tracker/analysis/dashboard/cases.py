"""One history for each case, for its charts and its row of the grid."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from tracker.analysis.arrays import Ints
from tracker.analysis.dashboard.layout import Layout, Shown
from tracker.analysis.floors import UNWATCHED
from tracker.analysis.judge import SAME, WORSE, Judgement
from tracker.analysis.series import SeriesTable, conditions, grouped
from tracker.domain.dashboard import CaseHistory, MetricHistory, UnusableResult
from tracker.domain.incidents import Differences
from tracker.domain.metrics import Metric
from tracker.domain.results import UNMEASURED, Status

# The grid has a mark for each case and night. Of several, the one that comes last in MARKS is shown.
#   .  no result      d  disturbed      a b c  better by less than 5%, by less than 20%, by more
#   s  skipped        n  no baseline    1 2 3  worse by the same amounts
#   m  missing        =  steady         x      failed
MARKS = ".smdn=abc123x"
SIZES = (0.05, 0.2)

_LETTERS = np.frombuffer(MARKS.encode(), np.uint8)
_OF_STATUS = {Status.SKIPPED: "s", Status.MISSING: "m", Status.OK: "d"}


def histories(layout: Layout) -> list[CaseHistory]:
    shown = layout.tracked
    table = shown.table
    case_of_result = layout.case_of_form[shown.forms][table.results.owners[shown.results]]
    results = shown.results[case_of_result >= 0]
    rows_of_case = grouped(case_of_result[case_of_result >= 0], len(layout.cases))
    rows_of_track = iter(grouped(layout.tracks_of(layout.judged.points), len(layout.tracks)))
    of_points = _marks_of_points(layout.judged)
    is_measured = np.array([each.status not in UNMEASURED for each in table.outcomes], bool)
    changes = _Changes(shown)
    found = []
    for case, rows in zip(layout.cases.values(), rows_of_case, strict=True):
        own = results[rows]
        own = own[np.argsort(shown.stop_of_run[table.results.runs[own]], kind="stable")]
        measured = own[is_measured[table.results.outcomes[own]]]
        unusable = _unusable(shown, own)
        marks = _marks_of_unusable_results(each.status for each in unusable)
        history = CaseHistory(
            testbed=case.testbed,
            case=table.cases[table.results.owners[measured[-1]]].case if len(measured) else case.case,
            tracks=[
                _track(metric, next(rows_of_track), layout, of_points) for metric in case.metrics.values()
            ],
            lapses=unusable,
            changes=changes.among(measured),
            marks=_by_night(marks, layout.columns[[each.stop for each in unusable]], len(layout.nights)),
            suite_order=table.outcome(table.results, measured[-1]).rules.metrics if len(measured) else (),
        )
        found.append(history)
    return found


def _track(metric: Metric, rows: Ints, layout: Layout, of_points: Ints) -> MetricHistory:
    """`rows` are those of the layout's judged points, and `of_points` has the marks of all of those."""
    shown, judged = layout.tracked, layout.judged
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
        verdicts=_spelled(of_points[rows]) if has_marks else "",
        marks=_by_night(of_points[rows], layout.columns[stops], len(layout.nights)) if has_marks else "",
    )


def _marks_of_points(judged: Judgement) -> Ints:
    """Each point's place in MARKS."""
    # How many of SIZES the change reaches: 0, 1 or 2.
    size = sum(
        np.abs(judged.values - judged.baselines) >= share * np.abs(judged.baselines) for share in SIZES
    )
    changed = np.where(judged.verdicts == WORSE, MARKS.index("1"), MARKS.index("a")) + size
    marks = np.where(judged.verdicts == SAME, MARKS.index("="), changed)
    return np.where(judged.is_judged, marks, MARKS.index("n"))


def _marks_of_unusable_results(statuses: Iterable[Status]) -> Ints:
    return np.array([MARKS.index(_OF_STATUS.get(status, "x")) for status in statuses], np.int64)


def _by_night(marks: Ints, nights: Ints, count: int) -> str:
    """Spell the mark that is shown for each of `count` nights. `nights` has the index of each mark's."""
    worst = np.zeros(count, np.int64)
    np.maximum.at(worst, nights, marks)
    return _spelled(worst)


def _spelled(marks: Ints) -> str:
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
