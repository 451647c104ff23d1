"""Which result counts where a commit was measured more than once on one night."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeVar

from tracker.domain.results import UNMEASURED, Run, Status

T = TypeVar("T")


def counted(attempts: Iterable[Sequence[tuple[str, Status, T]]]) -> list[T]:
    """Each case as it was last measured. An attempt lists its results, each with its name and status."""
    kept: dict[str, T] = {}
    for attempt in attempts:
        for name, status, _ in attempt:
            if status.is_failure:  # the benchmarks of its result file went with it
                kept = {key: each for key, each in kept.items() if not key.startswith(f"{name}/")}
        for name, status, result in attempt:
            if status not in UNMEASURED or name not in kept:
                kept[name] = result
    return list(kept.values())


def latest_attempts(runs: Iterable[Run]) -> Iterator[Run]:
    """One run for each night, commit and testbed. The attempts at each must follow one another."""
    for _, group in groupby(runs, lambda run: (run.night, run.revision.sha, run.testbed, run.line)):
        attempts = list(group)
        if len(attempts) == 1:
            yield attempts[0]
        else:
            results = counted(
                [(each.case.name, each.status, each) for each in run.results] for run in attempts
            )
            yield replace(attempts[-1], results=tuple(results))
