"""How two outputs differ: not beyond chance, as other rounding would make them, or really.

A curve is compared step by step. A digest is a curve of one step, whose gap is all or nothing.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import combinations
from statistics import median_high, median_low

import numpy as np

from tracker.analysis.arrays import Floats
from tracker.domain.outputs import DEGREES, Curve, Degree, Output, Reach, Tolerance, Unrepeatable, step_at

MARGIN = 10  # times the gap that reruns or a nudge have shown. Training amplifies gaps at uneven rates.
# The rest are shares of the loss.
SURELY_ROUNDING = 1e-5  # about a hundred of FP32's last places
LIKELY_ROUNDING = 1e-3  # This is the limit until a nudge has shown what rounding does to the case.
UNREPEATABLE = 0.01  # Where reruns differ so much, only gross faults show in single steps.
LEVEL_FLOOR = 0.02
LEVEL_MARGIN = 6  # times the usual gap between two levels, which is 4 standard deviations of it
COARSEST_TICK = 0.01
IN_A_ROW = 4  # steps that are one tick off the same way are a shift, and no rounding of the last digit
FEWEST_STEPS = 3  # that an attached script can be ended after

Pair = tuple[Output, Output]


def degree(old: Output, new: Output, tolerance: Tolerance) -> Degree:
    if are_identical(old, new):
        return "same"
    if _has_other_level(old, new, tolerance) or first_beyond(old, new, tolerance, "real") is not None:
        return "real"
    return "same" if first_beyond(old, new, tolerance, "rounding") is None else "rounding"


def least_degree(old: Output, reruns: Iterable[Output], tolerance: Tolerance) -> Degree:
    """A difference counts only as far as every rerun shows it; or most, where levels are compared."""
    found = sorted((degree(old, each, tolerance) for each in reruns), key=DEGREES.index)
    return found[0 if is_repeatable(tolerance) else (len(found) - 1) // 2]


def reaches(found: Degree, least: Degree) -> bool:
    return DEGREES.index(found) >= DEGREES.index(least)


def are_identical(old: Output, new: Output) -> bool:
    """In all the steps that both have."""
    return old == new or not size(old, new)


def size(old: Output, new: Output) -> float:
    """The largest gap, as a share of the loss."""
    return _reach(old, new)[-1]


def is_nearer(output: Output, to: Output, than: Output, tolerance: Tolerance) -> bool:
    distance = size if is_repeatable(tolerance) else _level_gap
    return distance(to, output) < distance(than, output)


def is_repeatable(tolerance: Tolerance) -> bool:
    return not tolerance.chance or tolerance.chance[-1] < UNREPEATABLE


def why_unrepeatable(case: str, output: Output, tolerance: Tolerance) -> Unrepeatable | None:
    if is_repeatable(tolerance):
        return None
    if isinstance(output, str):
        return Unrepeatable(case, "digest", 1)
    return Unrepeatable(
        case, "start" if tolerance.chance[0] > LIKELY_ROUNDING else "drift", tolerance.chance[-1]
    )


def first_beyond(
    old: Output, new: Output, tolerance: Tolerance, least: Degree, times: float = 1
) -> int | None:
    """The index of the first loss whose gap is of this degree, even with so many times the tolerance."""
    gaps = _gaps(old, new)
    limits = _allowed(tolerance.chance, len(gaps))
    if least == "real" or limits.any():
        limits = np.maximum(limits, _ticks(old, new))
    if least == "real":
        rounding = LIKELY_ROUNDING if tolerance.rounding is None else _allowed(tolerance.rounding, len(gaps))
        limits = np.maximum(limits, np.maximum(rounding, max(SURELY_ROUNDING, tolerance.floor)))
    elif tolerance.chance and not tolerance.chance[0]:
        limits[0] = 0  # The first loss comes before any update, so most unrepeatable kernels spare it.
    return next(iter(np.flatnonzero(gaps > times * limits).tolist()), None)


def first_surely_beyond(old: Output, new: Output, tolerance: Tolerance, least: Degree) -> int | None:
    """The same, for a gap that another trial would show too."""
    return first_beyond(old, new, tolerance, least, times=2 if any(tolerance.chance) else 1)


def usual(pairs: Sequence[Pair], floor: float) -> Tolerance:
    """What neighbouring nights differ by. One odd night among them changes nothing."""
    if not pairs:
        return Tolerance(floor=floor)
    first, *later = zip(*_padded([_reach(*pair) for pair in pairs]), strict=True)
    chance = (max(first), *map(median_low, later)) if later else (median_low(first),)
    return Tolerance(chance, median_high(_level_gap(*pair) for pair in pairs), floor=floor)


def with_reruns(tolerance: Tolerance, *sides: Sequence[Output]) -> Tolerance:
    """Each side has trials of one commit. They are few, so the widest of their gaps counts."""
    pairs = [pair for side in sides for pair in combinations(side, 2)]
    if not pairs:
        return tolerance
    seen = _padded([tolerance.chance or (0,), *(_reach(*pair) for pair in pairs)])
    level = max(tolerance.level, median_high(_level_gap(*pair) for pair in pairs))
    return replace(tolerance, chance=tuple(map(max, zip(*seen, strict=True))), level=level)


def with_both_commits(tolerance: Tolerance, old: Sequence[Output], new: Sequence[Output]) -> Tolerance:
    """A fault may make a training chaotic, and must not excuse itself by that.

    So if the older commit is repeatable, reruns of the newer that disagree are part of what it changed.
    """
    of_old = with_reruns(tolerance, old)
    return of_old if old and is_repeatable(of_old) else with_reruns(tolerance, old, new)


def with_nudge(tolerance: Tolerance, plain: Output, nudged: Output) -> Tolerance:
    return replace(tolerance, rounding=_reach(plain, nudged))


def is_worth_a_nudge(old: Output, new: Output, tolerance: Tolerance) -> bool:
    """Whether it depends on what rounding can do, if the difference is real."""
    sharpest = replace(tolerance, rounding=())
    return isinstance(old, tuple) and is_repeatable(tolerance) and degree(old, new, sharpest) == "real"


@dataclass(frozen=True)
class Expectation:
    """What a search expects its trials to compute. One that computes something else counts as failed.

    A curve that is judged by its level gives a figure instead, which is as noisy as a time.
    """

    metric: str
    reference: Output
    tolerance: Tolerance
    least: Degree  # the difference that counts
    length: int | None = None  # So many of a curve's losses show it. With None it takes all.
    is_exact: bool = False  # Chance has no part in a trial's verdict, so one trial of a commit is enough.
    shift: float | None = None  # of the level, if that is what is sought

    @classmethod
    def between(
        cls, metric: str, old: Output, new: Output, tolerance: Tolerance, least: Degree
    ) -> "Expectation":
        """It tells `new` from `old` in as few steps as it can."""
        if _has_other_level(old, new, tolerance):
            return cls(metric, old, tolerance, least, shift=_level_shift(old, new))
        first = first_surely_beyond(old, new, tolerance, least)
        if first is None or not is_repeatable(tolerance):
            return cls(metric, old, tolerance, least)
        length = max(FEWEST_STEPS, first + 1) if isinstance(old, tuple) else None
        return cls(
            metric, old, tolerance, least, length, is_exact=least == "real" or not any(tolerance.chance)
        )

    @property
    def steps(self) -> int | None:
        return self.length and step_at(self.length - 1)

    def value_of(self, output: Output) -> float:
        """It is 0 for the expected output, and 1 for the changed one."""
        if self.shift:
            return _level_shift(self.reference, output) / self.shift
        return float(reaches(degree(self.reference, output[: self.length], self.tolerance), self.least))


def _scale(curve: Curve) -> Floats:
    """What each step's gap is a share of. A loss near zero must not make a small gap look large."""
    sizes = np.abs(curve)
    scale: Floats = np.maximum(sizes, np.median(sizes) or sizes.max() or 1)
    return scale


def _signed_gaps(old: Curve, new: Curve) -> Floats:
    count = min(len(old), len(new))
    gaps: Floats = np.subtract(new[:count], old[:count]) / _scale(old)[:count]
    return gaps


def _gaps(old: Output, new: Output) -> Floats:
    if isinstance(old, str) or isinstance(new, str):
        return np.array([float(old != new)])
    return np.abs(_signed_gaps(old, new))


def _has_other_level(old: Output, new: Output, tolerance: Tolerance) -> bool:
    """Only a curve that is not repeatable is judged so."""
    least = max(tolerance.floor or LEVEL_FLOOR, LEVEL_MARGIN * tolerance.level)
    return not is_repeatable(tolerance) and _level_gap(old, new) > least


def _level_gap(old: Output, new: Output) -> float:
    return abs(_level_shift(old, new))


def _level_shift(old: Output, new: Output) -> float:
    """A curve's level is the mean of its last third."""
    if isinstance(old, str) or isinstance(new, str):
        return float(old != new)
    gaps = _signed_gaps(old, new)
    return float(gaps[2 * len(gaps) // 3 :].mean())


@lru_cache(maxsize=1024)  # Each night asks again for the pairs of the nights before it.
def _reach(old: Output, new: Output) -> Reach:
    gaps = _gaps(old, new)
    return tuple(
        float(f"{gaps[: 1 << stage].max():.3g}") for stage in range((len(gaps) - 1).bit_length() + 1)
    )


def _padded(several: Sequence[Reach]) -> list[Reach]:
    longest = max(map(len, several))
    return [each + each[-1:] * (longest - len(each)) for each in several]


def _allowed(reach: Reach, count: int) -> Floats:
    """For each step. It goes by the gaps some way ahead, since chance decides at which step they grow."""
    stages = [min(max(2, index.bit_length() + 1), len(reach) - 1) for index in range(count)]
    allowed: Floats = MARGIN * np.array(reach or (0.0,))[stages]
    return allowed


def _ticks(old: Output, new: Output) -> Floats:
    """For each step, the gap that the last digit of a printed loss, or the last bit of BF16, can make."""
    if isinstance(old, str) or isinstance(new, str) or len(set(old)) <= IN_A_ROW:
        return np.zeros(1)
    sides = np.sign(_signed_gaps(old, new))
    is_shifted = np.abs(np.convolve(sides, np.ones(IN_A_ROW))[: len(sides)]) == IN_A_ROW
    decimals = [Decimal(repr(loss)).normalize() for loss in old]
    places = min(int(each.as_tuple().exponent) for each in decimals)
    digits = max(len(each.as_tuple().digits) for each in decimals)
    bits = max(map(_bits, old))
    ticks = [
        max(10.0**places, 10.0 ** (decimal.adjusted() + 1 - digits), 2.0 ** (math.frexp(loss)[1] - bits))
        for loss, decimal in zip(old, decimals, strict=True)
    ]
    shares = np.minimum(1.5 * np.array(ticks) / _scale(old), COARSEST_TICK)[: len(sides)]
    return np.where(is_shifted, 0, shares)


def _bits(loss: float) -> int:
    """The binary digits that it has in single precision, from the first 1 to the last."""
    return len(f"{abs(float(np.float32(loss)).as_integer_ratio()[0]):b}".rstrip("0"))
