"""Which result counts where a commit was measured more than once on one night."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeVar

from tracker.domain.results import UNMEASURED, Case, Run, Status

T = TypeVar("T")


def counted(attempts: Iterable[Sequence[tuple[Case, Status, T]]]) -> list[T]:
    """Each case as it was last measured. An attempt lists its results, each with its case and status."""
    kept: dict[str, tuple[Case, T]] = {}
    for attempt in attempts:
        # A case that failed takes the benchmarks of its earlier result file with it.
        failed = {case.name for case, status, _ in attempt if status.is_failure}
        kept = {name: (case, result) for name, (case, result) in kept.items() if case.parent not in failed}
        for case, status, result in attempt:
            if status not in UNMEASURED or case.name not in kept:
                kept[case.name] = case, result
    return [result for _, result in kept.values()]


def latest_attempts(runs: Iterable[Run]) -> Iterator[Run]:
    """One run for each night, commit and testbed. The attempts at each must follow one another."""
    for _, group in groupby(runs, lambda run: (run.night, run.revision.sha, run.testbed, run.line)):
        attempts = list(group)
        if len(attempts) == 1:
            yield attempts[0]
        else:
            results = counted([(each.case, each.status, each) for each in run.results] for run in attempts)
            yield replace(attempts[-1], results=tuple(results))
