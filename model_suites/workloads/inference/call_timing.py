"""Time single calls, for the spread of their latency: end to end on the host, or kernel-only on the GPU."""

from __future__ import annotations

import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from perftrial import MIN_SAMPLES, SETTLED, Trial, median_error

Call = Callable[[], object]
Clock = Callable[[Call, int], list[float]]  # the milliseconds of each of so many calls

QUEUED = 32  # calls at once; many more would fill the launch queue
HEAD_START_CYCLES = 300_000  # for each of them: more than the host needs to launch one
SLOW_MS = 0.4  # far longer than a launch
TAIL = 100  # calls that a 99th percentile needs


def host_clock(call: Call, count: int) -> list[float]:
    """The call must wait for its own result."""
    times = []
    for _ in range(count):
        start = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - start))
    return times


class KernelClock:
    """Between CUDA events. The GPU is held back until the calls are queued, so no launch is timed."""

    def __init__(self) -> None:
        self.is_slow = False

    def __call__(self, call: Call, count: int) -> list[float]:
        times = []
        for start in range(0, count, QUEUED):
            events: list[Any] = [
                torch.cuda.Event(enable_timing=True) for _ in range(2 * min(QUEUED, count - start))
            ]
            pairs = list(zip(events[::2], events[1::2], strict=True))
            # The host keeps ahead of a slow kernel by itself, and a rest would lift a power-capped clock.
            torch.cuda._sleep(HEAD_START_CYCLES * (2 if self.is_slow else len(pairs)))
            for before, after in pairs:
                before.record()
                call()
                after.record()
            events[-1].synchronize()
            times += [before.elapsed_time(after) for before, after in pairs]
            self.is_slow = min(times) > SLOW_MS
        return times


@dataclass
class Timer:
    """It is made once the model is loaded, which ends the first part of `prepare`."""

    trial: Trial
    clock: Clock

    def __post_init__(self) -> None:
        self.loaded_s = self.trial.seconds_since_launch()

    def measure(self, call: Call, first_calls: int = 1) -> list[float]:
        """Report `latency` with its spread, and `prepare` with its parts. Returns each block's median."""
        trial, timing = self.trial, self.trial.timing
        self.clock(call, first_calls)
        compiled_s, count = trial.seconds_since_launch(), self._warm_up(call)
        ready_s = trial.seconds_since_launch()
        medians: list[float] = []
        every: list[float] = []
        while True:
            every += (block := self.clock(call, count))
            medians.append(statistics.median(block))
            trial.report("latency", medians[-1])
            is_known = (
                len(medians) >= 2 * MIN_SAMPLES
                and len(every) >= TAIL
                and median_error(medians) <= timing.precision
            )
            if is_known or (
                len(medians) >= MIN_SAMPLES and trial.seconds_since_launch() - ready_s >= timing.measure_s
            ):
                break
        every.sort()
        figures = {
            "prepare": ready_s,
            "prepare_load": self.loaded_s,
            "prepare_compile": compiled_s - self.loaded_s,
            "prepare_warmup": ready_s - compiled_s,
            "latency_min": every[0],
            "latency_mean": statistics.fmean(every),
            "latency_max": every[-1],
            "latency_p99": every[math.ceil(0.99 * len(every)) - 1],
            "latency_std": max(statistics.stdev(every), 1e-9),  # a time of zero would read as a failure
        }
        for name, value in figures.items():
            trial.report(name, value)
        return medians

    def _warm_up(self, call: Call) -> int:
        """Warm up until three blocks agree. Returns how many calls make a block."""
        timing, began, count = self.trial.timing, time.monotonic(), 1
        warm: list[float] = []
        while True:
            start = time.monotonic()
            warm.append(statistics.median(self.clock(call, count)))
            self.trial.report("latency", warm[-1], warmup=True)
            count = max(1, min(100 * count, round(count * timing.sample_s / (time.monotonic() - start))))
            is_settled = len(warm) > 3 and max(warm[-3:]) <= (1 + SETTLED) * min(warm[-3:])
            if is_settled or (len(warm) > 1 and time.monotonic() - began >= timing.warmup_s):
                return count
