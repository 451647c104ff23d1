"""Gather a trial's samples in little memory, however many it prints."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from tracker.domain import stats
from tracker.domain.plans import MetricSource
from tracker.domain.results import Sample

MOST_KEPT = 10_001  # of one metric. With so many, the median and every percentile fall on one of them.


class Readings:
    def __init__(self) -> None:
        self._warmups: list[Sample] = []
        self._values: defaultdict[str, array[float]] = defaultdict(lambda: array("d"))

    def __contains__(self, metric: str) -> bool:
        return metric in self._values or any(each.metric == metric for each in self._warmups)

    def add(self, metric: str, value: float, is_warmup: bool = False) -> None:
        if not is_warmup:
            self._values[metric].append(value)
        elif len(self._warmups) < MOST_KEPT:
            self._warmups.append(Sample(metric, value, warmup=True))

    def forget(self, metric: str) -> None:
        self._values.pop(metric, None)
        self._warmups = [each for each in self._warmups if each.metric != metric]

    def in_order(self, metric: str) -> Sequence[float]:
        """Those of warm-up come first."""
        warmups = array("d", (each.value for each in self._warmups if each.metric == metric))
        return warmups + self._values.get(metric, array("d"))

    def mean(self, metric: str) -> float | None:
        return float(np.mean(self._values[metric])) if metric in self._values else None

    def extremes(self, metric: str) -> list[float]:
        """The least and the greatest value after warm-up. Both are NaN if any value is."""
        values = self._values.get(metric)
        return [float(np.min(values)), float(np.max(values))] if values else []

    def samples(self, sources: Iterable[MetricSource]) -> tuple[Sample, ...]:
        """Call it last, since it may sort the values."""
        stat_of = {source.metric.name: source.stat for source in sources}
        timed = (
            Sample(metric, value)
            for metric, values in self._values.items()
            for value in _thinned(values, stat_of.get(metric))
        )
        return (*self._warmups, *timed)


def _thinned(values: "array[float]", stat: str | None) -> Sequence[float]:
    """At most MOST_KEPT values that give the same figure as all of them."""
    if len(values) <= MOST_KEPT:
        return values
    if stat == stats.LAST:
        return values[-MOST_KEPT:]
    every = np.frombuffer(values)
    if stat == "mean":
        return [float(part.sum()) * MOST_KEPT / len(every) for part in np.array_split(every, MOST_KEPT)]
    every.sort()
    return list(map(float, every[np.linspace(0, len(every) - 1, MOST_KEPT).round().astype(int)]))
