"""The host that measured a result, how busy it was, and how its own speed was taken out."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from tracker.domain.metrics import Metric
from tracker.domain.results import Point, Result
from tracker.domain.series import Place
from tracker.text import codec

# These are keys of a result's details.
MEASURED_ON = "measured_on"  # the host's name, and its cards
HOST_SPEED = "host_speed"  # a `HostSpeed`, as JSON
REFERENCE = "reference"  # the commit that was measured beside it, if one was
HOST_SLOWDOWN = "host_slowdown"  # the same as one share, for readers
ODD_HOST = "odd_host"  # It is there if the host was slower than the pool's hosts have ever been.
CPU_LOST = "cpu_lost"  # the share of the timed steps' time that the host took for other things


@dataclass(frozen=True)
class Scale:
    """One metric on one host. Each field is a ratio of two figures of that metric."""

    factor: float  # A figure is divided by it.
    reading: float | None = None  # the reference here, over its own level; None if it was not measured
    shift: float = 1  # the part of the reading that the whole pool shares, and that stays in the figure


@dataclass(frozen=True)
class HostSpeed:
    """One case on one host."""

    scales: Mapping[str, Scale] = field(default_factory=dict)  # by metric
    reference: Place | None = None  # the earlier commit that was measured again
    is_odd: bool = False

    @classmethod
    def of(cls, result: Result) -> "HostSpeed":
        return (
            codec.decode(cls, json.loads(result.details[HOST_SPEED]))
            if HOST_SPEED in result.details
            else cls()
        )

    def taken_out_of(self, result: Result) -> Result:
        """The result as the testbed's usual host would have given it."""
        scaled = [point for point in result.points if point.metric.name in self.scales]
        if not scaled:
            return result
        main = next((point.metric for point in scaled if point.metric.name == "latency"), scaled[0].metric)
        details = {
            HOST_SPEED: json.dumps(codec.encode(self)),
            HOST_SLOWDOWN: f"{self.scales[main.name].factor ** main.sign - 1:.3f}",
            **({REFERENCE: self.reference.sha} if self.reference else {}),
            **({ODD_HOST: "yes"} if self.is_odd else {}),
        }
        points = (
            Point(each.metric, each.value / self.scales[each.metric.name].factor) if each in scaled else each
            for each in result.points
        )
        return replace(result, points=tuple(points), details={**result.details, **details})


@dataclass(frozen=True)
class Usual:
    """How a case has run on its last nights."""

    cpu_lost: float
    metric: Metric | None = None  # its main speed, if it has one
    level: float = 0
