"""The one order of a branch's measurements.

An ancestor comes before its descendant. Otherwise the time decides. Commits that neither of these tells
apart are tied: they share a rank, and nothing is concluded from how they stand among themselves.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np

from tracker.domain.results import Revision, Run
from tracker.domain.series import Place

Time = tuple[date, datetime]  # the night, and then the clock


class Order:
    """Numbers each commit of each night. Such a number is called a stop."""

    def __init__(self, runs: Iterable[Run]) -> None:
        first_runs: dict[Place, Run] = {}
        for run in sorted(runs, key=_time_of):
            first_runs.setdefault(Place(run.night, run.revision.sha), run)
        revisions = {place.sha: run.revision for place, run in first_runs.items()}
        ancestors = _ancestors(list(first_runs.values()))
        keys = _sort_keys(first_runs, ancestors)
        ordered = sorted(first_runs, key=lambda place: (keys[place], place.sha))
        self.places = [replace(p, parent=_parent(revisions[p.sha], ancestors, revisions)) for p in ordered]
        self.revisions = revisions
        moves_on = [keys[one] != keys[other] for one, other in pairwise(ordered)]
        self.ranks = np.cumsum([0, *moves_on], dtype=np.int64)[: len(ordered)]
        self.days = np.array([place.night.toordinal() for place in ordered], np.int64)
        self.nights = sorted({place.night for place in ordered})
        self._stops = {place: stop for stop, place in enumerate(ordered)}
        self._latest_days = np.maximum.accumulate(self.days).tolist()

    def stop(self, place: Place) -> int:
        return self._stops[place]

    def find(self, place: Place) -> int:
        """The number of the place, or -1 if it was never measured."""
        return self._stops.get(place, -1)

    def rank(self, place: Place) -> float:
        """A place that was never measured lies just before the first one of its night."""
        if place in self._stops:
            return int(self.ranks[self._stops[place]])
        stop = bisect_left(self._latest_days, place.night.toordinal())
        return int(self.ranks[stop]) - 0.5 if stop < len(self.places) else len(self.places)

    def is_before(self, one: Place, other: Place) -> bool:
        if one not in self._stops and other not in self._stops:
            return one.night < other.night
        return self.rank(one) < self.rank(other)

    def of_runs(self, runs: Iterable[Run]) -> list[Run]:
        return sorted(runs, key=lambda run: self.stop(Place(run.night, run.revision.sha)))


def _time_of(run: Run) -> Time:
    return run.night, run.measured_at or datetime.min


def _ancestors(runs: Sequence[Run]) -> dict[str, set[str]]:
    """For each commit, the measured ones that are known to come before it."""
    found: dict[str, set[str]] = {run.revision.sha: set() for run in runs}
    for revision in (run.revision for run in runs):
        found[revision.sha].update(sha for sha in revision.ancestors if sha in found)
        for sha in revision.descendants:
            if sha in found:
                found[sha].add(revision.sha)
    linked = {sha for sha, own in found.items() if own}.union(*found.values())
    for earlier, later in _by_position([run for run in runs if run.revision.sha not in linked]):
        found[later].add(earlier)
    return found


def _by_position(runs: Sequence[Run]) -> list[tuple[str, str]]:
    """Earlier releases stored only each commit's count of first parents. It stands in until git is asked.

    A force-push makes the counts repeat or fall, and they are then trusted only within a night.
    """
    counted = [(run.night, run.revision.position, run.revision.sha) for run in runs if run.revision.position]
    if not counted:
        return []
    commits = {(position, sha) for _, position, sha in counted}
    positions = {position for position, _ in commits}
    is_rewritten = len(positions) < len(commits) or max(counted)[1] < max(positions)
    lines: defaultdict[date | None, set[tuple[int, str]]] = defaultdict(set)
    for night, position, sha in counted:
        lines[night if is_rewritten else None].add((position, sha))
    return [
        (earlier, later)
        for line in lines.values()
        for (low, earlier), (high, later) in pairwise(sorted(line))
        if low < high
    ]


def _sort_keys(runs: dict[Place, Run], ancestors: dict[str, set[str]]) -> dict[Place, tuple[Time, int, Time]]:
    """Each place's time, brought forward to its descendants' where they were measured first."""
    as_tip = {place.sha: _time_of(run) for place, run in runs.items() if run.is_tip}
    # A commit that is measured again after it has left the tip belongs where it was the tip.
    times = {
        place: as_tip.get(place.sha, _time_of(run)) if run.is_tip is False else _time_of(run)
        for place, run in runs.items()
    }
    try:
        oldest_first = list(TopologicalSorter(ancestors).static_order())
    except CycleError:  # only an edited file can say this
        return {place: (time, 0, time) for place, time in times.items()}
    depth: dict[str, int] = {}
    for sha in oldest_first:
        depth[sha] = 1 + max((depth[each] for each in ancestors[sha]), default=0)
    first: dict[str, Time] = {}
    for place, time in times.items():
        first[place.sha] = min(time, first.get(place.sha, time))
    first_descendant: dict[str, Time] = {}
    for sha in reversed(oldest_first):
        time = min(first[sha], first_descendant.get(sha, first[sha]))
        for ancestor in ancestors[sha]:
            first_descendant[ancestor] = min(time, first_descendant.get(ancestor, time))
    keys = {}
    for place, time in times.items():
        limit = first_descendant.get(place.sha, time)
        # A commit that is the tip after its descendants were has seen them reset away.
        was_reset_to = runs[place].is_tip and time[1] > limit[1]
        keys[place] = (time if was_reset_to else min(time, limit), depth[place.sha], _time_of(runs[place]))
    return keys


def _parent(revision: Revision, ancestors: dict[str, set[str]], revisions: dict[str, Revision]) -> str:
    for sha in ancestors[revision.sha]:
        if revision.position and revisions[sha].position == revision.position - 1:
            return sha
    return ""
