"""What a search's trials have shown of one case's steps, and so which short cuts the next may take."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from statistics import median

from tracker.domain import stats
from tracker.domain.results import Trial

TIMED = ("latency", "throughput")  # They have a sample for each block of steps.
FEWEST_SAMPLES = 5  # A trial that stops early has so many too.
EARLY = 1 / 6  # of a whole trial's samples


@dataclass
class StepTimes:
    # The steps may have been compiling, or the figure may be the time of a whole run.
    is_doubtful: bool = False
    # For each variant's whole trials: how far the early samples lay from all, as a share of the level.
    drifts: dict[Hashable, list[float]] = field(default_factory=dict)
    levels: list[float] = field(default_factory=list)  # of the whole trials

    def add(self, variant: Hashable, trial: Trial, is_whole: bool) -> None:
        """The trial has ended well."""
        by_metric = ([s.value for s in trial.samples if s.metric == name and not s.warmup] for name in TIMED)
        values = max(by_metric, key=len)
        if len(values) < FEWEST_SAMPLES or 2 * trial.counts.get("recompilations", 0) >= len(values):
            self.is_doubtful = True
        elif is_whole and (level := median(values)):
            early = values[: max(FEWEST_SAMPLES, round(EARLY * len(values)))]
            self.drifts.setdefault(variant, []).append(abs(median(early) / level - 1))
            self.levels.append(level)

    def is_of_warm_steps(self, metric: str) -> bool:
        """Whether no compile cache could change the metric. One of the suite's own may be a compile time."""
        name, _, suffix = metric.partition("_")
        return not self.is_doubtful and name in (*TIMED, "tflops") and (not suffix or stats.is_known(suffix))

    def may_stop_early(self, metric: str, tolerance: float) -> bool:
        """A slowdown may show only in later steps, so whole trials must have shown it in their early ones."""
        has_shown = len(self.drifts) > 1 and max(self.levels) > (1 + 2 * tolerance) * min(self.levels)
        is_steady = all(median(each) <= tolerance for each in self.drifts.values())
        return metric in TIMED and not self.is_doubtful and has_shown and is_steady
