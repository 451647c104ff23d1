"""Samples to points."""

from collections.abc import Iterable, Sequence
from statistics import median

from tracker.domain import units
from tracker.domain.metrics import Metric
from tracker.domain.results import Case, Point, Result, Status, Trial


def summarise(case: Case, metrics: Iterable[Metric], trials: Sequence[Trial]) -> Result:
    """A point is the median over trials of each trial's median: steps of one process are not independent."""
    trials = [trial for trial in trials if not trial.disturbance] or trials
    if bad := next((trial for trial in reversed(trials) if trial.status is not Status.OK), None):
        return Result(case, bad.status, bad.reason, (), bad.details, bad.disturbance)
    points = []
    for metric in metrics:
        samples = (
            [s.value for s in trial.samples if s.metric == metric.name and not s.warmup] for trial in trials
        )
        medians = [median(values) for values in samples if values]
        if medians:
            # Later trials find the compile cache warm, which would hide a change in compile time.
            points.append(Point(metric, medians[0] if metric.name == "prepare" else median(medians)))
    last = trials[-1]
    counts = {
        name: min(each.counts.get(name, count) for each in trials) for name, count in last.counts.items()
    }
    return Result(
        case,
        Status.OK,
        last.disturbance,
        tuple(points),
        last.details,
        last.disturbance,
        counts=counts or None,
    )


def combine(results: Iterable[Result]) -> list[Result]:
    """One result for each case, from those of several trials: a failure, or else the medians."""
    by_case: dict[Case, list[Result]] = {}
    for result in results:
        by_case.setdefault(result.case, []).append(result)
    combined = []
    for case, repeats in by_case.items():
        values: dict[Metric, list[float]] = {}
        for point in (point for result in repeats for point in result.points):
            same = (
                m for m in values if m.name == point.metric.name and units.factor(point.metric.unit, m.unit)
            )
            metric = next(same, point.metric)
            values.setdefault(metric, []).append(units.convert(point.value, point.metric.unit, metric.unit))
        points = tuple(Point(metric, median(each)) for metric, each in values.items())
        bad = next((result for result in repeats if result.status is not Status.OK), None)
        combined.append(
            Result(case, bad.status, bad.reason) if bad else Result(case, Status.OK, points=points)
        )
    return combined
