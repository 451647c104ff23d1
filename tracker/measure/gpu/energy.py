"""The power that the GPUs draw, from NVML's counter of energy. Cards older than Volta have none."""

import time
from collections.abc import Sequence

import pynvml

from tracker.measure.gpu.devices import Gpu

EVERY_S = 0.25
# The counter moves in jumps, up to 0.1 s apart, so a shorter stretch would be off by more than a twentieth.
SHORTEST_S = 2


class EnergyWatch:
    def __init__(self, gpus: Sequence[Gpu]) -> None:
        self.gpus = gpus
        self.readings: list[tuple[float, float]] = []  # the Unix time, and the joules of all GPUs together

    def poll(self) -> None:
        if not self.gpus or (self.readings and time.time() - self.readings[-1][0] < EVERY_S):
            return
        try:
            millijoules = sum(pynvml.nvmlDeviceGetTotalEnergyConsumption(gpu.handle) for gpu in self.gpus)
        except pynvml.NVMLError:
            self.gpus, self.readings = (), []
        else:
            self.readings.append((time.time(), millijoules / 1000))

    def watts(self, start: float, end: float) -> float | None:
        """The mean between two Unix times. It is None without a counter, or if they are too close."""
        within = [(at, joules) for at, joules in self.readings if start <= at <= end]
        if not within:
            return None
        (first_at, first), (last_at, last) = within[0], within[-1]
        if last_at - first_at < SHORTEST_S or last <= first:
            return None
        return (last - first) / (last_at - first_at)
