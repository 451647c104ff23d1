"""What a search looks for."""

from collections.abc import Sequence
from dataclasses import dataclass

from tracker.analysis import floors
from tracker.domain.metrics import Metric
from tracker.domain.results import Case

STEP_SHARE = 0.2  # A culprit accounts for at least so much of the whole change.


@dataclass(frozen=True)
class Target:
    """What is measured again: one metric of a case, or with no metric, whether the case fails.

    With a `digest`, a case fails by computing anything else.
    """

    case: Case
    metric: Metric | None
    least: float = 0.5  # the smallest change that counts, in the metric's unit
    is_gain: bool = False
    digest: str = ""

    @property
    def worse(self) -> int:
        """The sign of a change for the worse."""
        return self.metric.sign if self.metric else 1

    @property
    def sign(self) -> int:
        """The sign of the change that is sought."""
        return -self.worse if self.is_gain else self.worse

    @property
    def family(self) -> str | None:
        return floors.family(self.metric) if self.metric else None

    def worst_last(self, shas: Sequence[str]) -> list[str]:
        """Read from the newest commit to the oldest, a gain is a loss. So one search finds both."""
        return list(reversed(shas) if self.is_gain else shas)
