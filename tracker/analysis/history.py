"""Runs to series: which result counts, in what order, and what came before it."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from statistics import median
from typing import NamedTuple

from tracker.domain.day import Previous, SeriesKey
from tracker.domain.incidents import Place
from tracker.domain.results import UNMEASURED, Run


class Reading(NamedTuple):
    run: Run
    place: Place
    value: float


def latest_attempts(runs: Iterable[Run]) -> Iterator[Run]:
    """One run for each night, commit and testbed, with each case as it was last measured."""
    for _, group in itertools.groupby(runs, lambda run: (run.night, run.revision.sha, run.testbed, run.line)):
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


def series_of(runs: Iterable[Run]) -> dict[SeriesKey, list[Reading]]:
    series: dict[SeriesKey, list[Reading]] = {}
    for run in runs:
        place = Place(run.night, run.revision.sha, run.revision.position)
        for result in run.results:
            for point in result.trusted_points:
                key = SeriesKey(run.testbed, result.case, point.metric)
                series.setdefault(key, []).append(Reading(run, place, point.value))
    return series


def previous_points(tonight: Sequence[Run], history: Iterable[Run]) -> dict[tuple[SeriesKey, str], Previous]:
    """Each point's predecessor: the previous commit's, or else the same commit's on an earlier night."""
    earlier = series_of(history)
    found = {}
    for key, readings in series_of(tonight).items():
        for run, place, _ in readings:
            before = [reading for reading in earlier.get(key, ()) if reading.place.is_before(place)]
            before = [reading for reading in before if reading.run.revision.sha != run.revision.sha] or before
            if before:
                known = all(reading.run.revision.position is not None for reading in before)
                last = max(_place(reading.run, known) for reading in before)
                tied = [reading for reading in before if _place(reading.run, known) == last]
                value = median(reading.value for reading in tied)
                found[key, run.revision.sha] = Previous(value, tied[-1].run.revision.sha)
    return found


def in_order(runs: Sequence[Run]) -> list[Run]:
    known = all(run.revision.position is not None for run in runs)
    return sorted(runs, key=lambda run: _place(run, known))


def _place(run: Run, git_knows_all: bool) -> tuple[int, date, int]:
    position = run.revision.position or 0
    return (position if git_knows_all else 0, run.night, position)
