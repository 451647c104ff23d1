"""How small a change a night would catch. Every size here is a share of the level."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from tracker.domain.series import SeriesKey

Remedy = Literal["nights", "trials", "timing", "machine"]

NEAR_ITS_FLOOR = 2  # floors. A series that detects a change of so many needs no help.
# A series is too noisy to judge if it would miss a change of this size, and of so many floors.
TOO_NOISY, TOO_MANY_FLOORS = 0.25, 3


@dataclass(frozen=True)
class Sensitivity:
    """What the next night could see of one series. A size is None for lack of points, or at a level of 0."""

    key: SeriesKey
    detects: float | None  # the smallest change for the worse that it would catch nine times in ten
    floor: float | None
    noise: float | None  # from night to night
    is_too_noisy: bool = False
    remedy: Remedy | None = None  # what would help, if it does not see its floor

    @property
    def sees_its_floor(self) -> bool:
        return self.detects is not None and self.detects <= NEAR_ITS_FLOOR * (self.floor or 0)


class Unseen(NamedTuple):
    """A series that is too noisy to judge."""

    key: SeriesKey
    detects: float
    change: float  # of tonight's figure from its baseline; positive for the worse

    @property
    def looks_worse(self) -> bool:
        return self.change >= TOO_NOISY


class Sight(NamedTuple):
    """What one night could have seen."""

    detects: float | None = None  # by the least sensitive of the series that the claim is about
    is_of_speed: bool = False  # Where any speed is judged, the claim is about the speeds.
    too_noisy: tuple[Unseen, ...] = ()  # the least sensitive first
