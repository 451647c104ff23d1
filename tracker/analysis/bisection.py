"""Bisect a noisy metric: from the trials so far, the next one to make or the answer.

Commits are numbered from 0, the good one. Values are higher when worse. Nothing is ever ruled out for good:
every trial updates the chance of a step between each two measured commits, so a spike costs a few trials
and not the answer. Being a function of the trials alone, a search can stop and resume anywhere.

A count of the step's work does not wobble. If it differs between the ends, plain bisection finds where it
moved, with one trial a commit. That place is then far likelier than any other, but the times still decide.
Where the readings themselves are exact, as for a repeatable loss, plain bisection is the whole search.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Literal, NamedTuple

import numpy as np

from tracker.analysis.contrast import Contrast, log_density
from tracker.domain.findings import SearchVerdict, Stage

MOST_PAIRS = 12  # of the two ends
MOST_TRIALS = 120
ANOTHER_STEP = 0.1  # the odds of one more step in the range, beforehand
NO_STEP = 0.2  # and of none against one, once the ends differ
LIKELY = 0.9  # enough to start checking a commit against its parent
CERTAIN = 0.999
CHECK_PAIRS = 2
WHERE_COUNTED = 2  # the odds, beforehand, that the step is where a count moved and not elsewhere
SURE_WITH_A_COUNT = 0.95  # that the ends differ
CERTAIN_WITH_A_COUNT = 0.99
UNLIKELY = 0.3  # Below this chance, the times have spoken against the count.


class Reading(NamedTuple):
    commit: int
    value: float | None  # None where the commit cannot be measured
    stage: Stage
    counted: int | None = None
    is_exact: bool = False  # Another trial would give the same.


class Next(NamedTuple):
    commit: int
    stage: Stage


class Step(NamedTuple):
    """Between two measured commits with none measured between them."""

    low: int
    high: int
    chance: float


@dataclass(frozen=True)
class Answer:
    verdict: SearchVerdict
    culprits: tuple[int, ...] = ()
    remaining: tuple[int, int] | None = None  # the good and the bad end of what is not settled


def confirm(
    readings: Sequence[Reading], last: int, least: float, may_search: bool = False
) -> Next | Literal["worse", "no_worse", "unsure", "search"]:
    """Compare the ends. Their order changes from pair to pair, so that a drift favours neither.

    With `may_search`, a count that moved with the time gives "search": finding a culprit is then quicker.
    """
    if _are_exact(readings):
        move = _compare_exactly(readings, 0, last, "confirm")
        if move is None:
            return "unsure"
        return move if isinstance(move, Next) else "worse" if move else "no_worse"
    ends = [reading for reading in readings if reading.stage == "confirm"]
    if any(reading.value is None for reading in ends):
        return "unsure"
    good, bad = _values(ends, 0), _values(ends, last)
    if good and len(good) == len(bad):
        contrast = Contrast.of(good, bad, least)
        if contrast.verdict(least) == "slower":
            return "worse"
        if contrast.is_no_worse(least):
            return "no_worse"
        growth = median(bad) - median(good) if _counted_gap(ends, last) else 0
        if len(good) >= MOST_PAIRS:
            return "worse" if growth >= least and contrast.above(0) >= SURE_WITH_A_COUNT else "unsure"
        if may_search and growth > 0:
            return "search"
        return Next(_in_turn(len(ends), last, 0), "confirm")
    return Next(0 if len(good) < len(bad) else last, "confirm")


def search(readings: Sequence[Reading], last: int, least: float, failures: bool = False) -> Next | Answer:
    """Once the ends have been measured. `least` is the smallest step worth a culprit.

    With `failures`, a value is 1 for a failure and 0 for a pass.
    """
    if _are_exact(readings):
        return _search_exactly(readings)
    readings, pairs = _as_failures(readings) if failures else (readings, CHECK_PAIRS)
    skipped = {reading.commit for reading in readings if reading.value is None}
    if by_count := search_by_count(readings, last, least):
        return by_count
    steps, nothing = _steps(readings, last, least)
    if nothing > LIKELY:
        return Answer("no_change")
    narrow = [step for step in steps if skipped.issuperset(range(step.low + 1, step.high))]
    settled = [
        step for step in narrow if step.chance >= CERTAIN and _is_checked(readings, step, least, pairs)
    ]
    left = [step for step in steps if step not in settled]
    mass = sum(step.chance for step in left)
    if (settled and mass < 0.3) or len(readings) >= MOST_TRIALS:
        culprits = tuple(step.high for step in settled if step.high == step.low + 1)
        unsettled = [step for step in settled if step.high not in culprits]
        if mass >= 0.3 or not settled:
            unsettled += left
        return Answer("culprit" if culprits else "inconclusive", culprits, _span(unsettled))
    # Aim at the middle of the first step that is left; a second one gets its turn afterwards.
    aim = min(1, mass) / 2
    for step in left:
        if aim <= step.chance:
            break
        aim -= step.chance
    if step in narrow and step.chance >= LIKELY:
        made = sum(p.stage == "check" and p.commit in step[:2] for p in readings)
        return Next(_in_turn(made, step.high, step.low), "check")
    if step in narrow:
        return Next(min(step[:2], key=lambda commit: len(_values(readings, commit))), "search")
    place = step.low + (step.high - step.low) * aim / (step.chance or 1)
    usable = (commit for commit in range(step.low, step.high + 1) if commit not in skipped)
    inside = [commit for commit in usable if step.chance < LIKELY or commit not in step[:2]]
    return Next(min(inside, key=lambda commit: abs(commit - place)), "search")


def search_by_count(readings: Sequence[Reading], last: int, least: float) -> Next | Answer | None:
    """It is None if no count moved, or if the times do not bear the count out, or show a further step."""
    gap = _counted_gap(readings, last)
    if gap is None:
        return None
    parent, culprit = gap
    tried = {reading.commit for reading in readings}
    if untried := [commit for commit in range(parent + 1, culprit) if commit not in tried]:
        return Next(untried[len(untried) // 2], "search")
    before, after = _values(readings, parent), _values(readings, culprit)
    is_skipped = any(reading.value is None and reading.commit in gap for reading in readings)
    if culprit > parent + 1 or is_skipped:
        return None
    # The count chose these two, whatever their times were. So every trial of them is a fair check.
    steps, _ = _steps(readings, last, least)
    own = next(step.chance for step in steps if (step.low, step.high) == gap)
    pairs = min(len(before), len(after))
    if pairs >= CHECK_PAIRS and own >= CERTAIN_WITH_A_COUNT and median(after) - median(before) >= least:
        has_further_step = sum(step.chance for step in steps) - own >= LIKELY
        return None if has_further_step else Answer("culprit", (culprit,))
    if pairs >= MOST_PAIRS or (pairs > CHECK_PAIRS and own < UNLIKELY):
        return None
    return Next(culprit if len(after) <= len(before) else parent, "check")


def locate(
    readings: Sequence[Reading], last: int, least: float, failures: bool, may_go_on: bool
) -> Next | Step | None:
    """The search as far as a likely step, for a caller that will `check` it elsewhere. None is no change."""
    move = search(readings, last, least, failures)
    if isinstance(move, Next) and move.stage == "search" and may_go_on:
        return move
    if move == Answer("no_change"):
        return None
    if _are_exact(readings):
        return Step(*narrowed(readings, last, least), chance=1)
    steps, _ = _steps(_as_failures(readings)[0] if failures else readings, last, least)
    beside = [step for step in steps if isinstance(move, Next) and move.commit in step[:2] and may_go_on]
    return max(beside or steps, key=lambda step: step.chance)


def check(readings: Sequence[Reading], last: int, least: float, failures: bool = False) -> Next | bool:
    """Whether the last commit is worse than the one before it, by the standard for a culprit."""
    if _are_exact(readings):
        return _compare_exactly(readings, last - 1, last, "check") or False
    if any(reading.value is None and reading.commit >= last - 1 for reading in readings):
        return False
    readings, pairs = _as_failures(readings) if failures else (readings, CHECK_PAIRS)
    checks = _side_by_side(readings, last)
    if len(checks) >= 2 * CHECK_PAIRS:
        step = _steps(readings, last, least)[0][-1]
        if step.chance >= CERTAIN and _is_checked(checks, step, least, pairs):
            return True
        if step.chance < UNLIKELY or len(checks) >= 2 * max(pairs, MOST_PAIRS):
            return False
    lower, upper = (len(_values(checks, commit)) for commit in (last - 1, last))
    if lower != upper:
        return Next(last if upper < lower else last - 1, "check")
    return Next(_in_turn(len(checks), last - 1, last), "check")


def checked_levels(readings: Sequence[Reading], last: int) -> tuple[float, float]:
    """Those of the last two commits, from the trials that were made side by side if there are any."""
    checks = _side_by_side(readings, last)
    if {reading.commit for reading in checks} != {last - 1, last}:
        checks = list(readings)
    return level(checks, last - 1), level(checks, last)


def narrowed(readings: Sequence[Reading], last: int, least: float) -> tuple[int, int]:
    """The range that holds the change, as far as is known."""
    found = _exact_gap(readings) if _are_exact(readings) else _span(_steps(readings, last, least)[0])
    return found or (0, last)


def tolerance(least: float, gap: float) -> float:
    """A trial's answer is clear once its 95% interval reaches no further. `gap` is that between the ends."""
    return max(least / 4, gap / 10)


def level(readings: Sequence[Reading], commit: int) -> float:
    return median(_values(readings, commit))


def _values(readings: Sequence[Reading], commit: int) -> list[float]:
    return [reading.value for reading in readings if reading.commit == commit and reading.value is not None]


def _are_exact(readings: Sequence[Reading]) -> bool:
    return any(reading.is_exact for reading in readings)


def _compare_exactly(readings: Sequence[Reading], low: int, high: int, stage: Stage) -> Next | bool | None:
    """Whether `high` is worse than `low`. It is None if one of them cannot be measured."""
    for commit in (high, low):
        if all(reading.commit != commit for reading in readings):
            return Next(commit, stage)
        if not _values(readings, commit):
            return None
    return level(readings, high) > level(readings, low)


def _search_exactly(readings: Sequence[Reading]) -> Next | Answer:
    if (gap := _exact_gap(readings)) is None:
        return Answer("no_change")
    (low, high), tried = gap, {reading.commit for reading in readings}
    if untried := [commit for commit in range(low + 1, high) if commit not in tried]:
        return Next(untried[len(untried) // 2], "search")
    return Answer("culprit", (high,)) if high == low + 1 else Answer("inconclusive", remaining=gap)


def _exact_gap(readings: Sequence[Reading]) -> tuple[int, int] | None:
    """The first two measured commits of which the later is the worse."""
    commits = sorted({reading.commit for reading in readings if reading.value is not None})
    return next(((a, b) for a, b in pairwise(commits) if level(readings, b) > level(readings, a)), None)


def _side_by_side(readings: Sequence[Reading], last: int) -> list[Reading]:
    """The last two commits' checks, from the lower one's first. Earlier ones were beside another commit."""
    checks = [r for r in readings if r.stage == "check" and r.commit >= last - 1 and r.value is not None]
    start = next((n for n, reading in enumerate(checks) if reading.commit == last - 1), len(checks))
    return checks[start:]


def _counted_gap(readings: Sequence[Reading], last: int) -> tuple[int, int] | None:
    """The two measured commits between which the count went most of its way, if the ends differ in it."""
    counts = {reading.commit: reading.counted for reading in readings if reading.counted is not None}
    if 0 not in counts or last not in counts or counts[0] == counts[last]:
        return None
    high = min(
        commit for commit, count in counts.items() if abs(count - counts[last]) < abs(count - counts[0])
    )
    return max(commit for commit in counts if commit < high), high


def _in_turn(made: int, first: int, second: int) -> int:
    return (first, second, second, first)[made % 4]


def _as_failures(readings: Sequence[Reading]) -> tuple[list[Reading], int]:
    """A broken commit may pass by luck, so one failure outweighs any passes.

    Also how often a parent must pass before luck is no explanation, going by how often broken commits do.
    """
    first = min((reading.commit for reading in readings if reading.value), default=0)
    broken = {reading.commit for reading in readings if reading.value}
    later = [reading.value for reading in readings if reading.commit >= first and reading.value is not None]
    luck = (later.count(0) + 2) / (len(later) + 4)
    marked = [p._replace(value=1) if p.commit in broken and p.value is not None else p for p in readings]
    return marked, max(CHECK_PAIRS, math.ceil(math.log(1 - CERTAIN) / math.log(luck)))


def _is_checked(readings: Sequence[Reading], step: Step, least: float, pairs: int) -> bool:
    """Whether the commit and its parent were measured side by side, after the commit was chosen."""
    checks = [reading for reading in readings if reading.stage == "check"]
    parent, culprit = _values(checks, step.low), _values(checks, step.high)
    return min(len(parent), len(culprit)) >= pairs and median(culprit) - median(parent) >= least


def _span(steps: Sequence[Step]) -> tuple[int, int] | None:
    total = sum(step.chance for step in steps)
    possible = [step for step in steps if step.chance > 0.003 * total]
    return (possible[0].low, possible[-1].high) if possible else None


def _steps(readings: Sequence[Reading], last: int, least: float) -> tuple[list[Step], float]:
    """The chance of a step for the worse in each gap, and of none anywhere.

    A hidden Markov model over a grid of levels and noises: from one commit to the next the level stays, or
    rarely jumps anywhere.
    """
    commits = sorted({reading.commit for reading in readings if reading.value is not None})
    base = level(readings, 0)
    size = max(level(readings, last) - base, least, 1e-12)
    levels, noises = np.linspace(-1.5, 2.5, 97), np.geomspace(1 / 24, 1.5, 10)
    fits = []
    for commit in commits:
        values = (np.array(_values(readings, commit)) - base) / size
        density = log_density(np.clip(values, levels[0], levels[-1]), levels, noises, 4)
        fits.append(np.exp(density - density.max()))
    shares = {(low, high): (high - low) / last for low, high in pairwise(commits)}
    if (gap := _counted_gap(readings, last)) and gap in shares:
        shares[gap] += WHERE_COUNTED
    jumps = [ANOTHER_STEP * share / len(levels) for share in shares.values()]
    forward, backward = [fits[0]], [fits[-1]]
    for jump, fit in zip(jumps, fits[1:], strict=True):
        forward.append(fit * (forward[-1] + jump * forward[-1].sum(axis=1, keepdims=True)))
    for jump, fit in zip(jumps[::-1], fits[-2::-1], strict=True):
        backward.insert(0, fit * (backward[0] + jump * backward[0].sum(axis=1, keepdims=True)))
    flat = float(np.prod(fits, axis=0).sum())
    total = float(forward[-1].sum()) - flat + flat * NO_STEP * ANOTHER_STEP or 1
    # A smaller jump counts too, since the size of a step is known less well than its place.
    rise = min(12, max(1, round(least / 2 / size / (levels[1] - levels[0]))))
    steps = []
    for (low, high), jump, before, after in zip(
        pairwise(commits), jumps, forward, backward[1:], strict=False
    ):
        higher = after[:, ::-1].cumsum(axis=1)[:, ::-1]
        steps.append(Step(low, high, jump * float((before[:, :-rise] * higher[:, rise:]).sum()) / total))
    return steps, flat * NO_STEP * ANOTHER_STEP / total
