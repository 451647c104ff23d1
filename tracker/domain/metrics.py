"""What is measured: a metric's name, unit and direction."""

import re
from dataclasses import dataclass
from typing import Literal

from tracker.domain import units

Better = Literal["lower", "higher"]
LARGEST = 1e30  # No benchmark measures more, and sums and squares of far larger values overflow.
COLLAPSED = 0.5  # of a loss
_LOSS = re.compile(r"loss(?![a-z])|perplexity|(?<![a-z])(ppl|nll)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Metric:
    name: str
    unit: str
    better: Better

    @property
    def sign(self) -> int:
        """The sign of a change for the worse."""
        return 1 if self.better == "lower" else -1

    @property
    def is_loss(self) -> bool:
        return self.better == "lower" and not self.unit and _LOSS.search(self.name) is not None

    def is_collapse(self, before: float, after: float) -> bool:
        """A loss that halves at once, or goes to 0 or -1, is a leak or a broken run, and no improvement."""
        return self.is_loss and before > 0 and after <= COLLAPSED * before

    def admits(self, value: float) -> bool:
        """Zero is a failure for a time or a rate, and a true value for an error or a count."""
        if value > 0:
            return value <= LARGEST
        timed = units.kind(self.unit) not in (None, "bytes") or self.name in ("latency", "throughput")
        return value >= -LARGEST and not timed


BUILT_IN = {
    metric.name: metric
    for metric in (
        Metric("memory", "MiB", "lower"),
        Metric("throughput", "samples/s", "higher"),
        Metric("latency", "ms", "lower"),
        Metric("top1", "%", "higher"),
        Metric("tflops", "TFLOP/s", "higher"),
        Metric("peak_share", "%", "higher"),
        Metric("step_energy", "J", "lower"),
        Metric("max_abs_diff", "", "lower"),
        Metric("cosine", "", "higher"),
        Metric("torch_memory", "MiB", "lower"),
        Metric("prepare", "s", "lower"),
        Metric("input_wait", "%", "lower"),
        *(Metric(f"latency_{part}", "ms", "lower") for part in ("min", "mean", "p99", "max", "std")),
        *(Metric(f"prepare_{part}", "s", "lower") for part in ("load", "compile", "warmup")),
    )
}

PARTS = frozenset(name for name in BUILT_IN if name.startswith(("latency_", "prepare_")))
# These explain a result. They are stored and shown, but stay out of the main tables.
SECONDARY = frozenset({"torch_memory", "prepare", "input_wait", *PARTS})
# What the tracker can measure in a script that knows nothing of it, besides its memory.
ATTACHED = ("latency", "throughput", "prepare", "torch_memory", "input_wait")
COMPUTED = frozenset({"top1", "max_abs_diff", "cosine", "loss"})
INPUT_BOUND = 5  # percent of the time spent waiting for input
