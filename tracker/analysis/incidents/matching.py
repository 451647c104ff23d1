"""Which of a series' steps each change on record stands for."""

from collections.abc import Sequence
from typing import NamedTuple

from tracker.analysis.detect.levels import Levels, Step
from tracker.analysis.detect.model import LONG

NEAR = 2  # points between two sightings of one step


class Claim(NamedTuple):
    """What a record says: that the series went from `before` to `after` at this point."""

    start: int
    before: float
    after: float
    stands: bool = True  # It has not ended.
    may_move: bool = True  # It may take a step that lies at another point than its own.

    @property
    def side(self) -> int:
        return 1 if self.after > self.before else -1


def match(claims: Sequence[Claim], levels: Levels) -> list[Step | None]:
    """Each claim takes the step at its very point, or else the nearest one that could be the same."""
    exact = {(step.index, step.side): step for step in levels.steps}
    found = [exact.get((claim.start, claim.side)) for claim in claims]
    taken = {step for step, claim in zip(found, claims, strict=True) if claim.stands}
    free = [step for step in levels.steps if step not in taken]

    def nearest(claim: Claim) -> Step | None:
        alike = (step for step in free if claim.may_move and _is_alike(claim, step, levels))
        return min(alike, key=lambda step: abs(step.index - claim.start), default=None)

    return [step or nearest(claim) for step, claim in zip(found, claims, strict=True)]


def _is_alike(claim: Claim, step: Step, levels: Levels) -> bool:
    distance = abs(step.index - claim.start)
    starts_alike = abs(step.before - claim.before) < abs(claim.after - claim.before) / 2
    has_moved = claim.stands and distance <= LONG and starts_alike and levels.stands(step)
    return step.side == claim.side and (distance <= NEAR or has_moved)
