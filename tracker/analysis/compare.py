"""Pair the results of two commits: those that are stored, or trials that were made in turns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import median

import numpy as np

from tracker.analysis import floors, outputs
from tracker.analysis.arrays import Ints
from tracker.analysis.contrast import FEWEST_PAIRS, Contrast
from tracker.analysis.series import SeriesTable
from tracker.domain import reasons, units
from tracker.domain.comparison import Compared, ComparedOutput, Difference, Verdict, Word
from tracker.domain.globs import natural
from tracker.domain.metrics import SECONDARY, Metric
from tracker.domain.outputs import DIGEST, LOSS, Reach, Tolerance
from tracker.domain.results import UNMEASURED, Result, Run, Status
from tracker.domain.rules import AnalysisSettings
from tracker.domain.series import CaseKey, SeriesKey

_WORDS: dict[Verdict, Word | None] = {"slower": "worse", "faster": "better", "same": "same", "unsure": None}


@dataclass
class _Side:
    """How one case last ended at one of the two commits, and all of its figures there."""

    status: Status = Status.MISSING
    values: dict[Metric, list[float]] = field(default_factory=dict)

    def median_of(self, metric: Metric) -> float | None:
        return median(self.values[metric]) if metric in self.values else None


def points_at(table: SeriesTable, sha: str) -> Ints:
    is_there = np.array([place.sha == sha for place in table.order.places], bool)
    return np.flatnonzero(is_there[table.points.stops])


def of_levels(judged: Mapping[SeriesKey, Difference]) -> list[Compared]:
    """A row for each series that has a level on both of two nights."""
    found = (
        Compared(key.case.name, Status.OK, Status.OK, key.metric, difference, key.testbed.name)
        for key, difference in judged.items()
    )
    return sorted(found, key=lambda row: (row.testbed, natural(row.case)))


def of_stored(
    base: Sequence[Run], head: Sequence[Run], judged: Mapping[SeriesKey, Difference]
) -> list[Compared]:
    """A row for each metric of each case. Cases on other hardware, or defined otherwise, are not paired.

    Figures that the judge has not seen, such as disturbed ones, get no verdict.
    """
    at_base, at_head = _by_case(base), _by_case(head)
    found = []
    for key in at_base | at_head:
        before, after = at_base.get(key, _Side()), at_head.get(key, _Side())
        whole = Compared(key.case.name, before.status, after.status, testbed=key.testbed.name)
        if not before.values and not after.values:
            found.append(whole)
        for metric in before.values | after.values:
            unjudged = Difference(before.median_of(metric), after.median_of(metric))
            difference = judged.get(SeriesKey(key.testbed, key.case, metric), unjudged)
            found.append(replace(whole, metric=metric, difference=difference))
    return sorted(found, key=lambda row: (row.testbed, natural(row.case)))


def _by_case(runs: Sequence[Run]) -> dict[CaseKey, _Side]:
    sides: dict[CaseKey, _Side] = {}
    for run in runs:
        for result in (each for each in run.results if each.status not in UNMEASURED):
            side = sides.setdefault(CaseKey(run.testbed, result.case), _Side())
            side.status = result.status
            for point in result.points if result.status is Status.OK else ():
                side.values.setdefault(point.metric, []).append(point.value)
    return sides


def rows(
    case: str,
    base: Sequence[Result],
    head: Sequence[Result],
    settings: AnalysisSettings,
    rounding: Reach | None = None,
) -> list[Compared]:
    """From one case's trials, a row for each main metric; or a single row that says why there is none.

    `rounding` is what a nudge did to the base's loss.
    """
    base_status, head_status = _status(base), _status(head)
    if base_status is not Status.OK or head_status is not Status.OK:
        troubles = (result.reason for result in (*head, *base) if result.status is not Status.OK)
        return [Compared(case, base_status, head_status, reason=next(troubles, reasons.NONE))]
    found, of_outputs = [], {}
    for name in (LOSS, DIGEST):
        if all(result.outputs(name) for result in (*base, *head)):
            of_outputs[name] = _of_output(name, base, head, settings, rounding)
    for point in [each for each in base[0].points if each.metric.name not in SECONDARY] or base[0].points:
        metric, sign = point.metric, point.metric.sign
        before, after = _values(base, metric), _values(head, metric)
        if not after or metric.name in of_outputs:
            continue
        least = floors.least_change(metric, point.value, head[0], settings) or 1e-12
        contrast = Contrast.of([sign * value for value in before], [sign * value for value in after], least)
        low, high = sorted(sign * contrast.quantile(share) for share in (0.025, 0.975))
        interval = (low, high) if contrast.pairs > 1 else None
        difference = Difference(median(before), median(after), _WORDS[contrast.verdict(least)])
        trials = len(before) + len(after)
        found.append(
            Compared(case, Status.OK, Status.OK, metric, difference, interval=interval, trials=trials)
        )
    return [*found, *of_outputs.values()]


def _of_output(
    name: str,
    base: Sequence[Result],
    head: Sequence[Result],
    settings: AnalysisSettings,
    rounding: Reach | None,
) -> Compared:
    """A real difference is for the worse, whichever way it goes."""
    old, new = ([result.outputs(name)[0] for result in side] for side in (base, head))
    point, difference, floor = base[0].point(name), Difference(), 0.0
    if point:
        before, after = (median(_values(side, point.metric) or [0]) for side in (base, head))
        difference = Difference(before, after)
        floor = floors.of_output(point.metric, point.value, head[0], settings)
    tolerance = outputs.with_both_commits(Tolerance(rounding=rounding, floor=floor), old, new)
    is_identical = all(outputs.are_identical(old[0], each) for each in (*old, *new))
    is_known = is_identical or min(len(old), len(new)) >= FEWEST_PAIRS
    degree = outputs.least_degree(old[0], new, tolerance) if is_known else None
    return Compared(
        base[0].case.name,
        Status.OK,
        Status.OK,
        point.metric if point else Metric(name, "", "lower"),
        replace(difference, verdict=degree and ("worse" if degree == "real" else "same")),
        trials=len(old) + len(new),
        output=ComparedOutput(
            old[0],
            new[0],
            outputs.size(old[0], new[0]),
            tolerance,
            degree,
            is_identical,
            outputs.why_unrepeatable(base[0].case.name, new[0], tolerance),
        ),
    )


def _status(results: Sequence[Result]) -> Status:
    if not results:
        return Status.MISSING
    return next((result.status for result in results if result.status is not Status.OK), Status.OK)


def _values(results: Sequence[Result], metric: Metric) -> tuple[float, ...]:
    points = (result.point(metric.name) for result in results)
    return tuple(
        units.convert(point.value, point.metric.unit, metric.unit)
        for point in points
        if point and units.factor(point.metric.unit, metric.unit)
    )
