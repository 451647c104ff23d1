"""Simulated searches on recorded noise: python benchmarks/bisection.py SERIES.jsonl [SEARCHES [METHOD...]]

Each takes a series with no step, and plays its values in order as the noise of successive trials.
Searches with a count have it move at the culprit, or as a decoy: anywhere, or at the culprit's parent.
"""

import itertools
import math
import random
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean, median

import scoring
from tracker.analysis import bisection
from tracker.analysis.detect.scan import Known, find_levels

COMMITS = 64
STEP = 3  # in units of the noise
NIGHTS, NOISE, FLOOR = 14, 0.04, 0.02

Measure = Callable[[int], float]
# Given the commit at which a count moves, if any: the culprits, and the trials that it took.
Method = Callable[[Measure, int | None], tuple[Sequence[int], int]]
CountedAt = Callable[[int, random.Random], int | None]  # from the culprit


def ours(measure: Measure, counted_at: int | None, least: float = STEP / 2) -> tuple[Sequence[int], int]:
    """As `nightly` does it, which looks for half of the change that it saw."""
    readings: list[bisection.Reading] = []

    def trial(move: bisection.Next) -> None:
        count = None if counted_at is None else int(move.commit >= counted_at)
        readings.append(bisection.Reading(move.commit, measure(move.commit), move.stage, count))

    def confirm(may_search: bool) -> str:
        while isinstance(move := bisection.confirm(readings, COMMITS, least, may_search), bisection.Next):
            trial(move)
        return move

    def search() -> Sequence[int]:
        while isinstance(move := bisection.search(readings, COMMITS, least), bisection.Next):
            trial(move)
        return move.culprits

    ends = confirm(may_search=True)
    if ends == "search":
        while isinstance(move := bisection.search_by_count(readings, COMMITS, least), bisection.Next):
            trial(move)
        ends = "worse" if move else confirm(may_search=False)
    return search() if ends == "worse" else (), len(readings)


def stopping_early(measure: Measure, counted_at: int | None) -> tuple[Sequence[int], int]:
    """The worst that it can do: after the first pair, each trial has a further error as wide as it may."""
    made = itertools.count()
    deviation = bisection.tolerance(STEP / 2, STEP) / 1.96

    def early(commit: int) -> float:
        value = measure(commit)
        return value + (random.Random(value).gauss(0, deviation) if next(made) > 1 else 0)

    return ours(early, counted_at)


def from_the_nights(heeds_the_count: bool) -> Method:
    """It searches only if the night suspects its point, after NIGHTS quiet ones on a noisy machine."""

    def method(measure: Measure, counted_at: int | None) -> tuple[Sequence[int], int]:
        values = [math.exp(NOISE * measure(commit)) for commit in [0] * NIGHTS + [COMMITS]]
        known = Known(more_work=[NIGHTS] if heeds_the_count else [])
        for step in find_levels(values, lambda level: FLOOR * level, keen=True, known=known).steps:
            if step.index == NIGHTS and step.side > 0:
                return ours(measure, counted_at, math.log(step.after / step.before) / NOISE / 2)
        return (), 0

    return method


def plain(repeats: int) -> Method:
    """Halve the range by the median of so many trials; the ends must differ by half the step."""

    def method(measure: Measure, _: int | None) -> tuple[Sequence[int], int]:
        low, high, trials = 0, COMMITS, 2 * repeats
        good, bad = (median(measure(end) for _ in range(repeats)) for end in (low, high))
        if bad - good < STEP / 2:
            return (), trials
        while high - low > 1:
            middle, trials = (low + high) // 2, trials + repeats
            is_bad = median(measure(middle) for _ in range(repeats)) > (good + bad) / 2
            low, high = (low, middle) if is_bad else (middle, high)
        return (high,), trials

    return method


def standardised(values: Sequence[float]) -> list[float]:
    """In units of the noise, which is 1.48 median absolute deviations of the logarithms."""
    logs = [math.log(value) for value in values]
    level = median(logs)
    noise = 1.4826 * median(abs(each - level) for each in logs)
    return [(each - level) / noise for each in logs] if noise else []


def simulate(
    method: Method, noises: Sequence[list[float]], searches: int, step: float, counted_at: CountedAt
) -> tuple[Counter[str], float]:
    draw, outcomes, counts = random.Random(0), Counter[str](), []
    for _ in range(searches):
        noise, culprit = draw.choice(noises), draw.randint(1, COMMITS)
        played = itertools.islice(itertools.cycle(noise), draw.randrange(len(noise)), None)
        counted = counted_at(culprit, draw)
        named, trials = method(lambda commit: next(played) + step * (commit >= culprit), counted)  # noqa: B023
        outcomes["none" if not named else "right" if step and set(named) == {culprit} else "innocent"] += 1
        counts.append(trials)
    return outcomes, mean(counts)


def main() -> None:
    quiet = [each.values for each in scoring.load(Path(sys.argv[1])) if not each.steps]
    noises = [noise for values in quiet if len(values) == scoring.LONG and (noise := standardised(values))]
    searches = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
    print(f"{searches} searches over {COMMITS} commits, on the noise of {len(noises)} series")
    methods: dict[str, tuple[Method, CountedAt]] = {
        "tracker": (ours, lambda *_: None),
        "tracker, stopping early": (stopping_early, lambda *_: None),
        "tracker, with a count": (ours, lambda culprit, _: culprit),
        "tracker, a decoy anywhere": (ours, lambda _, draw: draw.randint(1, COMMITS)),
        "tracker, a decoy at the parent": (ours, lambda culprit, _: culprit - 1 or 2),
        "first night, count not heeded": (from_the_nights(False), lambda culprit, _: culprit),
        "first night": (from_the_nights(True), lambda culprit, _: culprit),
        **{f"plain, {n} repeats": (plain(n), lambda *_: None) for n in (3, 15, 21)},
    }
    for name in sys.argv[3:] or methods:
        method, counted_at = methods[name]
        (found, trials), (false, idle) = (
            simulate(method, noises, searches, step, counted_at) for step in (STEP, 0)
        )
        shares = ", ".join(f"{key} {found[key] / searches:.1%}" for key in ("right", "innocent", "none"))
        idly = f"with no step, innocent {false['innocent'] / searches:.1%} in {idle:.1f}"
        print(f"{name}: {shares} in {trials:.1f} trials; {idly}")


if __name__ == "__main__":
    main()
