"""What else went on on the GPUs during a trial: clocks, throttling and other processes."""

import heapq
import os
import time
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any, NamedTuple

import psutil
import pynvml

from tracker.domain import reasons
from tracker.domain.reasons import Reason
from tracker.measure.gpu.devices import Gpu

EVERY_S = 0.25
BUSY_PERCENT = 10
THROTTLED_SHARE = 0.05  # of the readings
# The software power cap is how a GPU under full load normally runs, so it is recorded and disturbs nothing.
POWER_CAP = 0x4
SLOWDOWNS = {0x8: "hardware", 0x20: "software thermal", 0x40: "hardware thermal", 0x80: "power brake"}


class Reading(NamedTuple):
    at: float
    gpu: str
    sm_mhz: int | None
    events: int
    pids: tuple[int, ...]


class Summary(NamedTuple):
    details: dict[str, str]
    disturbance: Reason = reasons.NONE


def is_busy(gpus: Sequence[Gpu]) -> bool:
    """The load counts too, since a container may not be shown the processes of another."""
    loads = (_ask(pynvml.nvmlDeviceGetUtilizationRates, gpu) for gpu in gpus)
    return any(map(_pids, gpus)) or any(load and load.gpu >= BUSY_PERCENT for load in loads)


def processes_on(gpus: Sequence[Gpu]) -> frozenset[int]:
    return frozenset(pid for gpu in gpus for pid in _pids(gpu))


class Conditions:
    """It is made just before the launch. `ranks` is how many processes the trial will put on the GPUs.

    `before` holds the processes that were there before the trial's server was started, if it has one.
    """

    def __init__(self, gpus: Sequence[Gpu], ranks: int | None, before: frozenset[int] | None = None) -> None:
        self.gpus, self.ranks = gpus, ranks
        self.before = processes_on(gpus) if before is None else before
        self.own: set[int] = set()
        self.readings: list[Reading] = []

    def poll(self) -> None:
        now = time.time()
        if self.readings and now - self.readings[-1].at < EVERY_S:
            return
        for gpu in self.gpus:
            clock, pids = _ask(pynvml.nvmlDeviceGetClockInfo, gpu, pynvml.NVML_CLOCK_SM), _pids(gpu)
            events = _ask(pynvml.nvmlDeviceGetCurrentClocksEventReasons, gpu)
            if events is None:  # its name in older drivers
                events = _ask(pynvml.nvmlDeviceGetCurrentClocksThrottleReasons, gpu)
            self.own.update(filter(_is_descendant, set(pids) - self.own))
            self.readings.append(Reading(now, gpu.uuid, clock, events or 0, pids))

    def summary(self, start: float, end: float, shared_gpu: bool) -> Summary:
        """Clocks count between the two times; another process counts at any time, for its memory."""
        if not self.gpus:
            return Summary({})
        if not self.readings:  # The trial ended before it was first polled.
            self.poll()
        timed = [reading for reading in self.readings if start <= reading.at <= end] or self.readings
        clocks = [reading.sm_mhz for reading in timed if reading.sm_mhz]
        counts = Counter((name, r.gpu) for r in timed for bit, name in SLOWDOWNS.items() if r.events & bit)
        enough = THROTTLED_SHARE * len(timed) / len(self.gpus)
        slowdowns = ", ".join(sorted({name for (name, _), count in counts.items() if count >= enough}))
        # Another process must show in two readings. One of the trial's own may end between being listed
        # and being looked up, and would pass for a stranger once.
        others = min(heapq.nlargest(2, map(self._others, self.readings)))
        details = {
            "other_processes": str(others),
            "power_capped": f"{sum(bool(r.events & POWER_CAP) for r in timed) / len(timed):.0%}",
            "throttled": slowdowns or "no",
        }
        if clocks:
            details |= {"sm_mhz": f"{median(clocks):.0f}", "least_sm_mhz": str(min(clocks))}
        if others and not shared_gpu:
            return Summary(details, reasons.say("shared"))
        if slowdowns:
            return Summary(details, reasons.say("throttled", text=slowdowns))
        return Summary(details)

    def _others(self, reading: Reading) -> int:
        if self.own:
            return sum(pid not in self.own for pid in reading.pids)
        # In a container the ids are the host's. What is more than the ranks is then someone else's.
        old = sum(pid in self.before for pid in reading.pids)
        return old + (max(0, len(reading.pids) - old - self.ranks) if self.ranks else 0)


def _ask(question: Callable[..., Any], gpu: Gpu, *args: object) -> Any:
    try:
        return question(gpu.handle, *args)
    except pynvml.NVMLError:
        return None


def _pids(gpu: Gpu) -> tuple[int, ...]:
    """This process is left out. It holds a context if a program that uses CUDA has called the tracker."""
    found = _ask(pynvml.nvmlDeviceGetComputeRunningProcesses, gpu) or ()
    return tuple(each.pid for each in found if each.pid != os.getpid())


def _is_descendant(pid: int) -> bool:
    try:
        return any(parent.pid == os.getpid() for parent in psutil.Process(pid).parents())
    except psutil.Error:
        return False
