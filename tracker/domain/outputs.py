"""What a case computes: the curve of its loss, or a digest. Either must not move. See docs/loss.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Literal

LOSS = "loss"  # the metric whose samples are a curve
DIGEST = "output_digest"  # its key in a result's details, and its name in place of a metric
VARYING = "varying"  # the digest of a result whose trials disagree
LOSS_STEPS = 30  # of a curve, unless the suite sets `steps`
DENSE = 64  # A curve has each of twice so many steps, and then so many of each doubling.

Curve = tuple[float, ...]  # `step_at` says which step each loss is of.
Output = Curve | str
Degree = Literal["same", "rounding", "real"]
DEGREES: tuple[Degree, ...] = ("same", "rounding", "real")  # the least first
# The gaps between two outputs, as shares of the loss: the largest among the first 1, 2, 4, 8 and more losses.
Reach = tuple[float, ...]


def step_at(index: int) -> int:
    """The step, from 1, of a curve's loss. The rule is fixed, so curves of any lengths can be compared."""
    doublings = max(0, index // DENSE - 1)
    return (index - doublings * DENSE + 1) << doublings


def curve_of(losses: Sequence[float]) -> Curve:
    steps = takewhile(lambda step: step <= len(losses), map(step_at, count()))
    return tuple(losses[step - 1] for step in steps)


@dataclass(frozen=True)
class Tolerance:
    """How far a case's outputs are known to differ with no fault."""

    chance: Reach = ()  # of reruns
    level: float = 0  # how far the levels of reruns lie apart
    rounding: Reach | None = None  # of a trial whose weights were nudged, if there was one
    floor: float = 0  # the user's own, as a share of the loss


@dataclass(frozen=True)
class OutputChange:
    """It holds the outputs themselves, so its baseline stays however long it lasts."""

    baseline: Output  # the first, or the one that was last accepted
    found: Output
    size: float  # the largest gap between `before` and `found`, as a share of the loss
    tolerance: Tolerance = Tolerance()
    rounded: Output | None = None  # where other rounding had moved the baseline before this change

    @property
    def before(self) -> Output:
        return self.baseline if self.rounded is None else self.rounded


@dataclass(frozen=True)
class Unrepeatable:
    """Reruns of a case differ so much that only its loss's level is judged, and its digest not at all."""

    case: str
    cause: Literal["digest", "start", "drift"]  # Its reruns differ from the first step, or only later.
    size: float  # as a share of the loss


Part = Literal["weights", "batch", "output", "loss", "gradient", "update"]


@dataclass(frozen=True)
class Divergence:
    """Where two trainings part."""

    step: int  # the first whose loss differs, from 1
    part: Part | None = None  # what differs first; None if that was not seen
    part_step: int | None = None  # in which it does; a gradient or an update differs before the loss
    name: str = ""  # of the module or the parameter, as `named_modules()` or `named_parameters()` has it
    caller: str | None = None  # the module whose own code made the input of `name`, if that differs already
    max_abs_diff: float | None = None
    cosine: float | None = None
    is_exact: bool = True  # All before it is identical, and not just the same to within chance.

    @property
    def module(self) -> str | None:
        return self.name if self.part == "output" else None


@dataclass(frozen=True)
class Sketch:
    """A few sums that stand for one tensor of a probed training."""

    key: str  # the same in each training that makes this tensor
    step: int
    part: Part | Literal["input"]
    name: str
    caller: str  # of the module whose input it is
    sketch: tuple[float, ...]


@dataclass(frozen=True)
class Probed:
    losses: tuple[float, ...]  # of every step
    records: tuple[Sketch, ...]  # in the order in which the tensors were made
