"""Time a script's steps on the device's own timeline, without ever making the host wait for it."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean, median, median_low
from typing import Any

import torch

from perfattach.wrapping import Hook
from perftrial import FIRST_STEPS, Schedule, mark, seconds_between

MOST_SAMPLES = 500


@dataclass
class Step:
    fetches: list[tuple[Any, Any]] = field(default_factory=list)  # the marks round each wait for a batch
    batches: int = 0
    samples: int = 0
    workers: int = 0  # of its loader
    end: Any = None
    ended_at: float = 0  # in Unix time, as the host saw it
    seconds: float = 0  # These two are known once the device has passed `end`.
    waited_s: float = 0


@dataclass(frozen=True)
class Block:
    """The typical step among some that follow one another."""

    seconds: float
    waited_s: float | None  # It is None if no DataLoader gave the batches.
    samples: int
    ended_at: float

    @classmethod
    def of(cls, steps: Sequence[Step]) -> Block:
        """The median leaves out a step that also evaluates, logs or saves.

        Waits for input are averaged, since a loader's workers deliver together: one step waits for all.
        """
        batches = median_low(step.batches for step in steps)
        waited_s = fmean(step.waited_s for step in steps if step.batches <= batches)
        seconds = median(step.seconds - step.waited_s for step in steps) + waited_s
        samples = median_low(step.samples for step in steps)
        return cls(seconds, waited_s if batches else None, samples, steps[-1].ended_at)


class Timer:
    def __init__(self, device: torch.device, schedule: Schedule, steps_so_far: int) -> None:
        """It is made at the end of a step."""
        self.device, self.schedule = device, schedule
        self.steps: list[Step] = []
        self.is_enough = False
        self._warm_steps = self._scheduled = max(0, FIRST_STEPS - steps_so_far)
        self._current, self._running = Step(), deque[Step]()
        self._stream = torch.cuda.current_stream(device) if device.type == "cuda" else None
        self._last_end, self._spares = mark(self._stream), list[Any]()

    def fetching(self, batches: Any) -> Hook:
        """Round one fetch from a DataLoader's iterator.

        An idle device waits as long as the host does. Marks on it would only make it wait longer.
        """
        step, stream = self._current, self._stream if self._stream and not self._stream.query() else None
        start = mark(stream)
        yield
        step.fetches.append((start, mark(stream)))
        step.batches += 1
        step.samples += getattr(getattr(batches, "_index_sampler", None), "batch_size", None) or 0
        step.workers = getattr(batches, "_num_workers", 0)

    def step_ended(self) -> None:
        # Asking for the stream's address spares the several calls that make an object of it.
        if self._stream and self._stream.cuda_stream != torch._C._cuda_getCurrentRawStream(self.device.index):
            self._stream = torch.cuda.current_stream(self.device)
        step, self._current = self._current, Step()
        spare = self._spares.pop() if self._spares else None
        step.end, step.ended_at = mark(self._stream, spare), time.time()
        self._running.append(step)
        if len(self._running) >= self.schedule.steps:  # Reading a block at a time costs least.
            self._read_those_that_ended()

    def blocks(self) -> tuple[list[Block], list[Block]]:
        """Those of warm-up and those after it. Of a short run, at least the second half counts.

        A block is one step where it can be. The median of longer blocks' medians can lie some percent from
        the median step.
        """
        if self._running and self._stream:
            self._running[-1].end.synchronize()
        self._read_those_that_ended()
        warm = min(self._warm_steps if self.schedule.is_warm else len(self.steps), len(self.steps) // 2)
        timed = self.steps[warm:]
        if not timed:
            return [], []
        usual = sorted(timed, key=lambda step: step.batches)[len(timed) // 2]
        size = min(_whole_deliveries(math.ceil(len(timed) / MOST_SAMPLES), usual), len(timed))
        warming = [Block.of(self.steps[start : min(start + size, warm)]) for start in range(0, warm, size)]
        return warming, [Block.of(timed[end - size : end]) for end in range(size, len(timed) + 1, size)]

    def _read_those_that_ended(self) -> None:
        schedule = self.schedule
        while self._running and (self._stream is None or self._running[0].end.query()):
            step = self._running.popleft()
            step.seconds = seconds_between(self._last_end, step.end)
            step.waited_s = sum(seconds_between(*fetch) for fetch in step.fetches)
            self._spares.append(self._last_end)
            self._last_end, step.end, step.fetches = step.end, None, []
            self.steps.append(step)
        while not self.is_enough and len(self.steps) >= (end := self._scheduled + schedule.steps):
            if not schedule.is_warm:
                self._warm_steps = end
            schedule.add(max(Block.of(self.steps[self._scheduled : end]).seconds, 1e-9))
            self._scheduled, self.is_enough = end, schedule.is_enough()
            if not schedule.times:
                schedule.steps = _whole_deliveries(schedule.steps, self.steps[end - 1])


def _whole_deliveries(steps: int, like: Step) -> int:
    """At least so many steps, in which each of the loader's workers delivers equally often."""
    period = math.ceil(like.workers / like.batches) if like.batches and like.workers else 1
    return period * math.ceil(max(1, steps) / period)
