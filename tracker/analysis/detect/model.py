"""What a run of points that have left their level is worth as evidence. docs/detection.md has an example.

Every distance here is a logarithm where the series allows, because noise grows with the level.
"""

from dataclasses import dataclass
from typing import Any, TypeVar, cast

import numpy as np

from tracker.analysis import arrays
from tracker.analysis.arrays import Flags, Floats, Ints

Number = TypeVar("Number", float, Floats)

LOOK_BACK = 60  # The noise and the visits are those of so many earlier points.
LEVEL = 12  # A level is the median of its newest points, up to so many.
LONG = 8  # So many points are a level, and no burst.
FEWEST = 3  # points in which a change can be seen
_JUMP_IN_SIGMAS = 0.954  # the median jump between two points of normal noise


@dataclass(frozen=True)
class Parameters:
    """benchmarks/fit_detector.py chooses the most sensitive ones, leaving one history out."""

    # A run is suspected while each of its points is worth this much.
    suspect: float = 0.37
    # It is confirmed once they add up to this. That takes four ordinary points, or two far ones.
    confirm: float = 3.75
    # One point is worth half at this many times the noise, and two points are at half that distance.
    reach: float = 5
    # A step of fewer floors than this is worth less, since a benchmark's level wanders so far by itself.
    full_size: float = 2.5
    # At this many times the noise, a point has gained all of its bonus: chance has no part in it.
    far: float = 48
    # The bonus is limited, because one point of any size may be a spike.
    bonus: float = 1.2
    # One recent visit to the same height divides the worth by one more than this.
    visit: float = 2.7
    # A visit counts half after so many points, and hardly at all after twice as many.
    recent: float = 6
    # But a visit of any age may be a spike that comes again. This share of spikes lasts another point.
    burst: float = 1 / 3
    # The noise of so few points is poorly known, and is doubled. It takes half as many if trials can follow.
    doubt: float = 2
    # Imported results may come from a pool of runners. They count in full from so many points on.
    enough: int = 8
    # For the same reason, their noise is at least this share of the floor.
    least_noise: float = 1 / 6
    # Where other cases moved at the same commit, this share of the next two's evidence is added.
    siblings: float = 0.6
    # Where the step's work has grown, a run is suspected at this many times the noise, whatever the visits.
    with_more_work: float = 2

    @property
    def nearly_confirmed(self) -> float:
        return 0.99 * self.confirm


MODEL = Parameters()


def worth(count: int, size: Number, gap: Number, noise: Number, floor: Number) -> Number:
    """What each point of a run is worth, before any visits count against it. An ordinary one is worth 1.

    `size` is the run's median distance from the level, and `gap` is the distance of its nearest point.
    """
    beyond_noise = (size * count / np.hypot(size * count, MODEL.reach * noise)) ** 2
    beyond_floor = size / np.maximum(size, MODEL.full_size * floor)
    farness = gap / np.maximum(gap, MODEL.far * noise)
    found: Number = beyond_noise * beyond_floor * (1 + MODEL.bonus * farness)
    return found


def for_worth(floor: Number, is_paired: Flags | bool) -> Number:
    """The floor to give `worth`. A point that was measured beside a reference is rid of the machine's
    wandering, so its step counts in full from one floor on.
    """
    found: Any = floor / (1 + is_paired * (MODEL.full_size - 1))
    return cast(Number, found)


def visit_height(gap: Number, noise: Number) -> Number:
    """How far an earlier point must have gone to be a visit. For a far run, half way will do."""
    found: Number = gap * (1 - gap / np.maximum(gap, MODEL.far * noise) / 2)
    return found


def visit_weights(count: int, ages: Ints) -> Floats:
    """What each visit counts against a run. `ages` says how many points before the run it was."""
    recent = 1 / (1 + (ages / MODEL.recent) ** 4)
    found: Floats = MODEL.visit * (recent + MODEL.burst ** (count - 1) / 2)
    return found


def against(count: int, ages: Ints) -> float:
    """What divides a run's worth. `ages` says how long before it the series went as far, and came back."""
    return 1 + float(visit_weights(count, ages).sum())


def with_siblings(evidence: list[float]) -> float:
    """The evidence of several cases that moved at one commit."""
    best, *others = sorted(evidence, reverse=True)
    return best + MODEL.siblings * sum(others[:2])


def noise_of(rows: Floats) -> Floats:
    """The noise is judged by the jumps between nearby points, which steps and spikes barely move."""
    near = np.abs(rows[:, 1:] - rows[:, :-1])
    longer = np.abs(rows[:, 2:] - rows[:, :-2])
    # Among very few points, one step would make most of the longer jumps.
    longer[np.isnan(rows[:, -5:]).any(axis=1)] = np.nan
    jumps = np.sort(np.hstack([near, longer]), axis=1)  # NaN sorts last.
    row, last = np.arange(len(jumps)), np.maximum(0, arrays.counts(jumps) - 1)
    # A series that keeps moving between exact values has no median jump, and yet is not steady.
    found: Floats = np.maximum(jumps[row, last // 2] / _JUMP_IN_SIGMAS, jumps[row, last * 2 // 3] / 2)
    return np.nan_to_num(found)


def doubted(noise: Floats, counts: Ints, floor: Floats, keen: Flags | bool) -> Floats:
    """The noise to weigh a run against. `keen` marks the tracker's own results."""
    least = np.where(keen, 0, MODEL.least_noise * floor)
    found: Floats = np.maximum(noise, least) * (
        1 + np.where(keen, 0.5, 1) * MODEL.doubt / np.maximum(1, counts)
    )
    return found
