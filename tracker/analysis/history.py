"""Runs to series: which result counts, in what order, and what came before it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import groupby, takewhile
from statistics import median

from tracker.analysis.window import Window
from tracker.domain.day import Previous, SeriesKey
from tracker.domain.results import UNMEASURED, Run


def latest_attempts(runs: Iterable[Run]) -> Iterator[Run]:
    """One run for each night, commit and testbed, with each case as it was last measured."""
    for _, group in groupby(runs, lambda run: (run.night, run.revision.sha, run.testbed, run.line)):
        attempts = list(group)
        if len(attempts) == 1:
            yield attempts[0]
            continue
        results = {result.case.name: result for result in attempts[0].results}
        for run in attempts[1:]:
            for name in (result.case.name for result in run.results if result.status.is_failure):
                results = {key: kept for key, kept in results.items() if not key.startswith(f"{name}/")}
            for result in run.results:
                if result.status not in UNMEASURED or result.case.name not in results:
                    results[result.case.name] = result
        yield replace(attempts[-1], results=tuple(results.values()))


def previous_points(window: Window, *others: Window) -> dict[tuple[SeriesKey, str], Previous]:
    """What came before each of tonight's points: the previous commit's, or else its own on an earlier night.

    `others` are the windows of further lines to look in.
    """
    found = {}
    for key, entries in window.series.items():
        earlier = [*entries, *(entry for other in others for entry in other.series.get(key, ()))]
        for place, run, *_ in takewhile(
            lambda entry: entry.place.night == window.nights[-1], reversed(entries)
        ):
            before = [entry for entry in earlier if entry.place.is_before(place)]
            before = [entry for entry in before if entry.place.sha != place.sha] or before
            if before:
                known = all(entry.place.position is not None for entry in before)
                ranks = [_rank(entry.place.night, entry.place.position, known) for entry in before]
                last = max(ranks)
                tied = [entry for entry, rank in zip(before, ranks, strict=True) if rank == last]
                found[key, run.revision.sha] = Previous(
                    median(entry.value for entry in tied), tied[-1].place.sha
                )
    return found


def in_order(runs: Sequence[Run]) -> list[Run]:
    known = all(run.revision.position is not None for run in runs)
    return sorted(runs, key=lambda run: _rank(run.night, run.revision.position, known))


def _rank(night: date, position: int | None, git_knows_all: bool) -> tuple[int, date, int]:
    return ((position or 0) if git_knows_all else 0, night, position or 0)
