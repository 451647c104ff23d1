"""Samples to points."""

from collections.abc import Iterable, Sequence
from statistics import median

from tracker.domain.metrics import Metric
from tracker.domain.results import Case, Point, Result, Status, Trial


def summarise(case: Case, metrics: Iterable[Metric], trials: Sequence[Trial]) -> Result:
    """A point is the median over trials of each trial's median: steps of one process are not independent."""
    if bad := next((trial for trial in trials if trial.status is not Status.OK), None):
        return Result(case, bad.status, bad.reason, (), bad.details)
    points = []
    for metric in metrics:
        samples = (
            [s.value for s in trial.samples if s.metric == metric.name and not s.warmup] for trial in trials
        )
        medians = [median(values) for values in samples if values]
        if medians:
            # Later trials find the compile cache warm, which would hide a change in compile time.
            points.append(Point(metric, medians[0] if metric.name == "prepare" else median(medians)))
    return Result(case, Status.OK, "", tuple(points), trials[-1].details)
