"""How large a real change must be to be worth reading."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from tracker.domain import units
from tracker.domain.metrics import PARTS, Metric
from tracker.domain.results import Result
from tracker.domain.rules import Floor, Rules

UNWATCHED = {"torch_memory", "input_wait", *PARTS}  # they only explain other metrics

_ACCURACIES = ("top1", "top5", "accuracy", "acc")


def family(metric: Metric) -> str:
    """Metrics of one family move together: a slower step is also a lower throughput."""
    kind = units.kind(metric.unit)
    if metric.name == "prepare" or (kind is None and metric.name not in ("latency", "throughput")):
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


def least_change(metric: Metric, level: float, result: Result, settings: Mapping[str, Floor]) -> float:
    return threshold_of(metric, result.rules, settings).at(level)


def threshold_of(metric: Metric, rules: Rules, settings: Mapping[str, Floor]) -> Threshold:
    """The suite's word counts first, then the settings', then the default."""
    threshold = _default(metric)
    for floor in (settings.get(metric.name), rules.floors.get(metric.name)):
        if floor and floor.relative is not None:
            threshold = threshold._replace(relative=floor.relative)
        if floor and floor.absolute is not None:
            threshold = Threshold(threshold.relative, floor.absolute)
    return threshold


def _default(metric: Metric) -> Threshold:
    if family(metric) == "memory":
        return Threshold(0.001, units.convert(32, "MiB", metric.unit), cap=0.1)
    if metric.name == "prepare" and units.kind(metric.unit) == "time":
        return Threshold(0.2, units.convert(5, "s", metric.unit), cap=1)
    if metric.unit == "%" and metric.name.lower().endswith(_ACCURACIES):
        return Threshold(0, 0.5)
    if metric.name == "max_abs_diff":
        return Threshold(1, 0)  # rounding errors are read by their order of magnitude
    return Threshold(0.02, 0)
