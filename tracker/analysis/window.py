"""The recent nights, by case and by series."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import partial
from itertools import chain, groupby
from typing import NamedTuple

from tracker.domain.day import SeriesKey
from tracker.domain.incidents import Place
from tracker.domain.results import UNMEASURED, Case, Result, Run, Status, Testbed

NIGHTS = 120  # with results; enough to learn a weekly case's noise, and to see creep

CaseKey = tuple[Testbed, Case]


class Entry(NamedTuple):
    place: Place
    run: Run
    result: Result
    value: float = 0  # in a series


_entry = partial(tuple.__new__, Entry)  # half the time of Entry(), for a million of them
_Slot = tuple[deque[Entry], dict[tuple[str, str, str], deque[Entry]]]


class Window:
    def __init__(self) -> None:
        self.nights: deque[date] = deque()
        self.runs: deque[Sequence[Run]] = deque(maxlen=NIGHTS)  # of each night
        self.cases: dict[CaseKey, deque[Entry]] = {}  # those that passed or failed
        self.failed: set[CaseKey] = set()  # on any night so far
        self.series: dict[SeriesKey, deque[Entry]] = {}
        # The same queues by plain tuples, which hash several times faster than dataclasses.
        self._slots: defaultdict[Testbed, dict[tuple[str, str], _Slot]] = defaultdict(dict)

    @classmethod
    def of(cls, runs: Iterable[Run]) -> "Window":
        window = cls()
        for night, group in groupby(runs, lambda run: run.night):
            window.add(night, list(group))
        return window

    @property
    def tonight(self) -> Sequence[Run]:
        return self.runs[-1] if self.runs else ()

    def add(self, night: date, runs: Sequence[Run]) -> None:
        self.nights.append(night)
        self.runs.append(runs)
        if len(self.nights) > NIGHTS:
            oldest = self.nights.popleft()
            for entries in (*self.cases.values(), *self.series.values()):
                while entries and entries[0].place.night == oldest:
                    entries.popleft()
        for run in runs:
            place, slots = Place(night, run.revision.sha, run.revision.position), self._slots[run.testbed]
            for result in run.results:
                points = result.points if result.status is Status.OK else ()
                if result.reason and result.is_disturbed:
                    if not (points := result.trusted_points):
                        continue
                elif not points and result.status in UNMEASURED:
                    continue
                case = result.case
                if (slot := slots.get((case.name, case.identity))) is None:
                    slot = slots[case.name, case.identity] = (deque(), {})
                    self.cases[run.testbed, case] = slot[0]
                slot[0].append(_entry((place, run, result, 0)))
                if result.status is not Status.OK:
                    self.failed.add((run.testbed, case))
                for point in points:
                    metric = point.metric
                    if (series := slot[1].get(name := (metric.name, metric.unit, metric.better))) is None:
                        series = slot[1][name] = self.series[SeriesKey(run.testbed, case, metric)] = deque()
                    series.append(_entry((place, run, result, point.value)))

    def is_tonights(self, entries: Sequence[Entry]) -> bool:
        return bool(entries) and entries[-1].place.night == self.nights[-1]


def ordered(entries: Sequence[Entry]) -> list[Entry]:
    """In git's order. Where that is unknown, a night's points go nearest to the last level first."""
    if all(entry.place.position is not None for entry in entries):
        return sorted(entries, key=lambda entry: entry.place.position or 0)
    if len({entry.place.night for entry in entries}) == len(entries):
        return list(entries)
    found: list[Entry] = []
    for _, group in groupby(entries, lambda entry: entry.place.night):
        last = found[-1].value if found else 0
        found += sorted(
            group, key=lambda e: (e.place.position or 0, e.result.status.is_failure, abs(e.value - last))
        )
    return found


def index_of(entries: Sequence[Entry], place: Place) -> int:
    """Of the entry at this place, or else of the first one after it."""
    same = [n for n, entry in enumerate(entries) if entry.place.night == place.night]
    found = (n for n in same if entries[n].place.sha.startswith(place.sha))
    later = (n for n, entry in enumerate(entries) if place.is_before(entry.place))
    return next(chain(found, later), len(entries))


def differences(good: Entry, bad: Entry) -> tuple[tuple[str, str, str], ...]:
    """What else changed between two measurements, besides the commit."""
    return differing(conditions(good.run, good.result), conditions(bad.run, bad.result))


def conditions(run: Run, result: Result) -> dict[str, str]:
    return {**run.environment, **{k: v for k, v in result.details.items() if k in ("decoder", "workload")}}


def differing(old: Mapping[str, str], new: Mapping[str, str]) -> tuple[tuple[str, str, str], ...]:
    if not old or not new:  # imported
        return ()
    return tuple(
        (key, old.get(key, "–"), new.get(key, "–")) for key in {**old, **new} if old.get(key) != new.get(key)
    )
