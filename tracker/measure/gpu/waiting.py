"""Wait for a busy GPU before a trial."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from tracker.domain.progress import Progress
from tracker.measure.gpu.devices import Gpu
from tracker.measure.gpu.disturbance import is_busy

FADE_S = 2  # The last trial's load takes a moment to fade from NVML.


@dataclass
class BusyGpuPolicy:
    """`wait_s` is what is left for the whole run, so that one stray process cannot cost a night."""

    wait_s: float = 0
    repeats: int = 0  # of a case's disturbed trials
    shared_gpu: bool = False  # Other processes are expected.
    progress: Progress = field(default_factory=Progress)

    def wait_for(self, gpus: Sequence[Gpu]) -> bool:
        """Returns whether they are free in the end."""
        if self.shared_gpu or _is_free(gpus, min(FADE_S, self.wait_s)):
            return True
        if self.wait_s:
            self.progress.note(f"The GPU is busy; waiting for up to {self.wait_s:.0f} s.")
        start = time.monotonic()
        is_free = _is_free(gpus, self.wait_s)
        self.wait_s = max(0, self.wait_s - (time.monotonic() - start))
        return is_free


def _is_free(gpus: Sequence[Gpu], within_s: float) -> bool:
    deadline = time.monotonic() + within_s
    while (busy := is_busy(gpus)) and time.monotonic() < deadline:
        time.sleep(0.1)
    return not busy
