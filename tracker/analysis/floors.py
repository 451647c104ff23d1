"""How large a real change must be to be worth reading."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from tracker.domain import units
from tracker.domain.globs import name_matches, no_such_case
from tracker.domain.metrics import PARTS, Metric
from tracker.domain.results import Result
from tracker.domain.rules import AnalysisSettings, Floor, Rules
from tracker.errors import suggest

UNWATCHED = {"torch_memory", "input_wait", "peak_share", *PARTS}  # they only explain other metrics

_SPEEDS = ("latency", "throughput", "step_energy")  # whatever their units
_ACCURACIES = ("top1", "top5", "accuracy", "acc")


def family(metric: Metric) -> str:
    """Metrics of one family move together: a slower step is also a lower throughput."""
    kind = units.kind(metric.unit)
    if metric.name == "prepare" or (kind is None and metric.name not in _SPEEDS):
        return metric.name
    return "memory" if kind == "bytes" else "speed"


class Threshold(NamedTuple):
    """A metric's floor, with the defaults filled in."""

    relative: float
    absolute: float
    cap: float = math.inf  # the absolute floor is at most this share of the level

    def at(self, level: float) -> float:
        """The least change from this level that is worth reading, in the metric's unit."""
        absolute = min(self.absolute, self.cap * abs(level)) if level else self.absolute
        return max(self.relative * abs(level), absolute)


def least_change(metric: Metric, level: float, result: Result, settings: AnalysisSettings) -> float:
    own = of_case(result.case.name, metric, settings)
    return threshold_of(metric, result.rules, settings.floors, own).at(level)


def of_output(metric: Metric, level: float, result: Result, settings: AnalysisSettings) -> float:
    """As a share of the level. A curve has none by default, since what rounding does to it is measured."""
    own = of_case(result.case.name, metric, settings)
    threshold = threshold_of(metric, result.rules, settings.floors, own, default=Threshold(0, 0))
    return threshold.at(level) / abs(level) if level else 0


def of_case(case: str, metric: Metric, settings: AnalysisSettings) -> tuple[Floor, ...]:
    """The floors that the settings give this case by a pattern of its name."""
    return tuple(
        floor
        for cases, by_metric in settings.case_floors.items()
        if name_matches(case, [cases])
        for metrics, floor in by_metric.items()
        if name_matches(metric.name, [metrics])
    )


def threshold_of(
    metric: Metric,
    rules: Rules,
    by_metric: Mapping[str, Floor],
    by_case: Sequence[Floor] = (),
    default: Threshold | None = None,
) -> Threshold:
    """A floor for the case counts first, then the suite's, then the settings' for the metric."""
    threshold = default or _default(metric)
    for floor in (by_metric.get(metric.name), rules.floors.get(metric.name), *by_case):
        if floor and floor.relative is not None:
            threshold = threshold._replace(relative=floor.relative)
        if floor and floor.absolute is not None:
            threshold = Threshold(threshold.relative, floor.absolute)
    return threshold


def unmatched(settings: AnalysisSettings, series: Collection[tuple[str, str]]) -> Iterator[str]:
    """A warning for each floor that none of these series, given by case and metric, has."""
    cases, metrics = {case for case, _ in series}, {metric for _, metric in series}
    for name in settings.floors.keys() - metrics:
        is_case = any(name_matches(case, [name]) for case in cases)
        fix = (
            f"For a case, write `case_floors: {{'{name}': {{'*': ...}}}}`."
            if is_case
            else suggest(name, metrics)
        )
        yield f"floors.{name} matches no metric, so it does nothing. {fix}"
    for pattern, by_metric in settings.case_floors.items():
        own = {metric for case, metric in series if name_matches(case, [pattern])}
        if not own:
            yield f"case_floors.{pattern} matches no case, so it does nothing. {no_such_case(pattern, cases)}"
        for name in by_metric:
            if own and not any(name_matches(metric, [name]) for metric in own):
                yield f"case_floors.{pattern}.{name} matches no metric. {suggest(name, own)}"


def _default(metric: Metric) -> Threshold:
    if family(metric) == "memory":
        return Threshold(0.001, units.convert(32, "MiB", metric.unit), cap=0.1)
    if metric.name == "prepare" and units.kind(metric.unit) == "time":
        return Threshold(0.2, units.convert(5, "s", metric.unit), cap=1)
    if metric.unit == "%" and metric.name.lower().endswith(_ACCURACIES):
        return Threshold(0, 0.5)
    if metric.name == "max_abs_diff":
        return Threshold(1, 0)  # rounding errors are read by their order of magnitude
    if metric.name == "step_energy":
        return Threshold(0.1, 0)  # A warmer card draws more power for the same work.
    return Threshold(0.02, 0)
