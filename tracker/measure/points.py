"""Samples to points."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import median

from tracker.domain import stats, units
from tracker.domain.metrics import SECONDARY, Metric
from tracker.domain.outputs import DIGEST, VARYING
from tracker.domain.plans import MetricSource
from tracker.domain.results import UNMEASURED, Case, Point, Result, Status, Trial
from tracker.domain.rules import Floor

FIRST_FLOOR = 0.2  # One trial on a server that has just started is as unsteady as its start.


def summarise(case: Case, sources: Iterable[MetricSource], trials: Sequence[Trial]) -> Result:
    trials = [trial for trial in trials if not trial.disturbance] or trials
    if bad := next((trial for trial in reversed(trials) if trial.status is not Status.OK), None):
        return Result(case, bad.status, bad.reason, (), bad.details, bad.disturbance)
    points = []
    for source in sources:
        name = source.metric.name
        samples = ([s.value for s in trial.samples if s.metric == name and not s.warmup] for trial in trials)
        if by_trial := [values for values in samples if values]:
            # Later trials find the compile cache warm, which would hide a change in compile time.
            points.append(
                Point(source.metric, _figure(source.stat, by_trial[:1] if name == "prepare" else by_trial))
            )
    last = trials[-1]
    counts = {
        name: min(each.counts.get(name, count) for each in trials) for name, count in last.counts.items()
    }
    return Result(
        case,
        Status.OK,
        last.disturbance,
        tuple(points),
        {**last.details, **_digest(trials)},
        last.disturbance,
        counts=counts or None,
        curves=tuple(dict.fromkeys(each.curve for each in trials if each.curve)),
    )


def _figure(stat: str, by_trial: Sequence[Sequence[float]]) -> float:
    """A median is that of the trials' medians, since the steps of one process are not independent.

    So is the last sample. Any other figure is of all samples together: the largest may be in any trial.
    """
    if stat in stats.OF_EACH_TRIAL:
        return median(stats.figure(stat, values) for values in by_trial)
    return stats.figure(stat, [value for values in by_trial for value in values])


def _digest(trials: Sequence[Trial]) -> dict[str, str]:
    """Trials that disagree have no one digest, and that is a change from a night on which they agreed."""
    found = {trial.details[DIGEST] for trial in trials if DIGEST in trial.details}
    return {DIGEST: VARYING} if len(found) > 1 else {}


def with_first_trial(results: Sequence[Result], first: Sequence[Result]) -> list[Result]:
    """Add the speeds of a server's first trial as metrics of their own.

    Later trials find the server's caches warm, so the median of all would hide a slower cold request.
    """
    of_case = {each.case: each.points for each in first}

    def extended(result: Result) -> Result:
        points, floors = list(result.points), dict(result.rules.floors)
        for point in of_case.get(result.case, ()) if result.points else ():
            metric = point.metric
            if units.kind(metric.unit) not in (None, "bytes") and metric.name not in SECONDARY:
                points.append(Point(replace(metric, name=f"{metric.name}_first"), point.value))
                own = floors.get(metric.name, Floor())
                floors[f"{metric.name}_first"] = replace(own, relative=max(own.relative or 0, FIRST_FLOOR))
        return replace(result, points=tuple(points), rules=replace(result.rules, floors=floors))

    return list(map(extended, results))


def of_rounds(rounds: Sequence[Sequence[Result]]) -> list[Result]:
    """The first round's results, with the medians of all rounds as their points. A round that failed decides.

    A round has the case's own result, and then those from its result file.
    """
    first, *further = rounds
    further = [each for each in further if not each[0].is_disturbed and each[0].status not in UNMEASURED]
    if failed := next((each for each in further if each[0].status.is_failure), None):
        return list(failed)
    passed = (result for each in (first, *further) for result in each if result.status is Status.OK)
    medians = {each.case: each.points for each in combine(passed)}
    curves = tuple(dict.fromkeys(curve for each in (first, *further) for curve in each[0].curves))
    found = [replace(each, points=medians[each.case]) if each.points and further else each for each in first]
    return [replace(found[0], curves=curves), *found[1:]]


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
