"""How large a real change must be to be worth reading."""

from collections.abc import Mapping

from tracker.domain import units
from tracker.domain.metrics import PARTS, Metric
from tracker.domain.results import Result
from tracker.domain.rules import Floor, Rules

UNWATCHED = {"torch_memory", "input_wait", *PARTS}  # they only explain other metrics

_DEFAULT = Floor(0.02, 0)
_ACCURACIES = ("top1", "top5", "accuracy", "acc")


def family(metric: Metric) -> str:
    """Metrics of one family move together: a slower step is also a lower throughput."""
    kind = units.kind(metric.unit)
    if metric.name == "prepare" or (kind is None and metric.name not in ("latency", "throughput")):
        return metric.name
    return "memory" if kind == "bytes" else "speed"


def least_change(metric: Metric, level: float, result: Result, settings: Mapping[str, Floor]) -> float:
    """In the metric's unit."""
    floor = floor_of(metric, level, result, settings)
    return max((floor.relative or 0) * abs(level), floor.absolute or 0)


def floor_of(metric: Metric, level: float, result: Result, settings: Mapping[str, Floor]) -> Floor:
    """The suite's word counts first, then the settings', then the default."""
    floors = [
        Rules.of(result).floors.get(metric.name),
        settings.get(metric.name),
        _default(metric, abs(level)),
    ]
    relative = next(floor.relative for floor in floors if floor and floor.relative is not None)
    absolute = next(floor.absolute for floor in floors if floor and floor.absolute is not None)
    return Floor(relative, absolute)


def _default(metric: Metric, level: float) -> Floor:
    if family(metric) == "memory":
        return Floor(0.001, min(units.convert(32, "MiB", metric.unit), level / 10))
    if metric.name == "prepare" and units.kind(metric.unit) == "time":
        return Floor(0.2, min(units.convert(5, "s", metric.unit), level))
    if metric.unit == "%" and metric.name.lower().endswith(_ACCURACIES):
        return Floor(0, 0.5)
    if metric.name == "max_abs_diff":
        return Floor(1, 0)  # rounding errors are read by their order of magnitude
    return _DEFAULT
