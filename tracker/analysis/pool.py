"""Where hosts take turns as one testbed: whether they differ, and how fast tonight's is.

An earlier commit, the *reference*, is measured again on the host. What it reads there, over what it read in
its own time, is the host's doing. docs/pools.md explains the rules.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import islice, zip_longest
from math import log
from statistics import median
from typing import NamedTuple

import numpy as np

from tracker.analysis import floors
from tracker.analysis.detect import model
from tracker.analysis.detect.scan import find_levels
from tracker.analysis.series import SeriesTable
from tracker.domain import units
from tracker.domain.hosts import CPU_LOST, MEASURED_ON, HostSpeed, Scale, Usual
from tracker.domain.results import HOST, Case, Result, Status, Testbed
from tracker.domain.series import Place

TO_TELL = 4  # changes of host that it takes to tell whether hosts differ
LOOK_BACK = 30  # changes of host that are looked at
TO_KNOW = 5  # references after which a host's speed is known
# Each new reference adds a little error for good, so one serves for so many points.
SERVES_FOR = 60
AROUND = 2  # A reference's level is the median of its own point and so many on each side.
RECENT_RESULTS = 5  # that say how much time a case usually loses to other processes


class Record(NamedTuple):
    """One point, with what is known of its host."""

    place: Place
    value: float
    host: str  # empty if it was not recorded
    reference: Place | None
    scale: Scale

    @property
    def raw(self) -> float:
        return self.value * self.scale.factor


class Series:
    """One speed of one case."""

    def __init__(self, table: SeriesTable, number: int) -> None:
        self.table, self.key, self.is_watched = table, table.keys[number], bool(table.is_watched[number])
        self.rows: list[int] = table.points.of(number).tolist()
        self.floor = table.threshold(self.rows[-1]).at

    @property
    def hosts(self) -> set[str]:
        return {
            self.table.outcome(self.table.points, row).details.get(MEASURED_ON, "") for row in self.rows
        } - {""}

    @cached_property
    def records(self) -> list[Record]:
        found = []
        for row in self.rows:
            outcome = self.table.outcome(self.table.points, row)
            speed, host = HostSpeed.of(outcome), outcome.details.get(MEASURED_ON, "")
            scale = speed.scales.get(self.key.metric.name, Scale(1))
            place, value = self.table.place(self.table.points, row), float(self.table.values[row])
            found.append(Record(place, value, host, speed.reference, scale))
        return found

    @cached_property
    def referenced(self) -> list[Record]:
        return [each for each in self.records if each.scale.reading]

    @property
    def least(self) -> float:
        """The floor, as a share."""
        return self.floor(self.records[-1].value) / self.records[-1].value

    @property
    def _shift(self) -> float:
        return self.records[-1].scale.shift

    def differs_by_host(self) -> bool:
        """Whether one change of host in ten moves it by more than half its floor, and than chance would."""
        jumps = list(self._jumps())
        if len(jumps) < TO_TELL:
            return True
        # A point that was scaled has the noise of two measurements, and none of its host's.
        paired = np.log([[each.value for each in self.referenced]])
        chance = 2 * float(model.noise_of(paired)[0]) if len(self.referenced) >= TO_TELL else 0
        return float(np.quantile(jumps[-LOOK_BACK:], 0.9, method="higher")) > max(self.least / 2, chance)

    def _jumps(self) -> Iterator[float]:
        """How far each change of host moved it. Unless both were scaled, a move that lasts is the code's."""
        for a, b, following in zip_longest(self.records[:-1], self.records[1:], self.records[2:]):
            if not a.host or a.host == b.host:
                continue
            if b.scale != Scale(1) and (a.scale != Scale(1) or a.place == b.reference):
                yield abs(log(b.scale.factor / a.scale.factor))
            elif following:
                yield min(abs(log(b.raw / a.raw)), abs(log(following.raw / b.raw)))

    def may_show_one_odd_host(self) -> bool:
        """Whether the newest point has left the level alone, and nothing but its host and commit is new."""
        if len(self.records) < model.FEWEST:
            return False
        *earlier, previous, last = (each.value for each in self.records)
        level = median(earlier[-model.LEVEL :])
        differences = self.table.differences(self.table.points, *self.rows[-2:])
        is_alone = abs(previous - level) < abs(last - level) / 2
        return is_alone and all(name == HOST for name, _, _ in differences)

    def known_scale(self, host: str, night: date) -> Scale | None:
        """A host that is known stays so. A new reference would take out any change that it has had since."""
        own = [each for each in self.records if each.host == host and each.scale != Scale(1)]
        if own and (own[-1].scale.reading is None or own[-1].place.night == night):
            return Scale(own[-1].scale.factor, shift=self._shift)
        if len(own) >= TO_KNOW:
            return Scale(median(each.scale.factor for each in own[-TO_KNOW:]), shift=self._shift)
        return None

    def references(self) -> list[Place]:
        """The one in use, if it still serves. Then one whose level is well known, and the newest commit."""
        places = [each.place for each in self.records]
        in_use = [each.reference for each in self.referenced[-1:] if each.reference in places[-SERVES_FOR:]]
        settled = places[max(0, len(places) - 1 - AROUND)]
        return list(dict.fromkeys(filter(None, [*in_use, settled, places[-1]])))

    def scale(self, host: str, reference: Place, figure: float) -> tuple[Scale, bool] | None:
        """From the reference's figure on this host. The flag says whether the host is slower than any."""
        places = [each.place for each in self.records]
        if reference not in places or figure <= 0:
            return None
        index = places.index(reference)
        reach = min(AROUND, index, len(places) - 1 - index)
        level = median(
            each.value / each.scale.shift for each in self.records[index - reach : index + reach + 1]
        )
        reading = figure / level
        is_new = all(each.host != host for each in self.referenced)
        shift, is_odd = self._shift_after(reading) if is_new else (self._shift, False)
        return Scale(reading / shift, reading, shift), is_odd

    def _shift_after(self, reading: float) -> tuple[float, bool]:
        """A step in the readings is no one host's doing. The whole pool has changed, and that must show.

        Each host counts once, or a slow one that keeps coming back would make a step.
        """
        firsts = {each.host: each for each in reversed(self.referenced)}
        earlier, sign = [each for each in self.referenced if firsts[each.host] is each], self.key.metric.sign
        readings = [*(each.scale.reading or 1 for each in earlier), reading]
        steps = find_levels(readings, lambda level: self.least * level, sign).steps
        # A step is weighed anew for a while, as its size shows better. What it came to then stays.
        steps = [step for step in steps if step.index >= len(readings) - 2 * model.LEVEL]
        is_odd = (
            any(not step.confirmed and step.side == sign for step in steps) and len(earlier) >= model.LONG
        )
        confirmed = [step for step in steps if step.confirmed and step.index >= model.LONG]
        if not confirmed:
            return (earlier[-model.LEVEL :][0].scale.shift if earlier else 1), is_odd
        shift = earlier[confirmed[0].index - 1].scale.shift
        for step in confirmed:
            shift *= step.after / step.before
        return shift, is_odd


@dataclass(frozen=True)
class Pool:
    """The speeds of one case of a suite, and of the benchmarks in its result file, as one host sees them."""

    series: Sequence[Series]
    host: str

    @property
    def _watched(self) -> list[Series]:
        return [each for each in self.series if each.is_watched]

    def has_other_hosts(self) -> bool:
        return any(each.hosts - {self.host} for each in self._watched)

    def hosts_differ(self) -> bool:
        return self.has_other_hosts() and any(each.differs_by_host() for each in self._watched)

    def may_be_an_odd_host(self) -> bool:
        """Hosts that have been alike get no references, so a change may yet be one host's doing."""
        return self.has_other_hosts() and any(each.may_show_one_odd_host() for each in self._watched)

    def known_speeds(self, night: date) -> dict[Case, HostSpeed] | None:
        scales = [(each, each.known_scale(self.host, night)) for each in self.series]
        if any(scale is None and each.is_watched for each, scale in scales):
            return None
        return _by_case(((each, scale, False) for each, scale in scales if scale), None)

    def references(self) -> list[Place]:
        """In the order in which to try them. The youngest series has the fewest to choose from."""
        return min(self._watched, key=lambda each: len(each.rows)).references()

    def speeds(self, reference: Place, results: Sequence[Result]) -> dict[Case, HostSpeed]:
        """From the reference's results on this host."""
        measured = {each.case.name: each for each in results if each.status is Status.OK}
        found = []
        for each in self.series:
            _, case, metric = each.key
            point = measured[case.name].point(metric.name) if case.name in measured else None
            if point and units.factor(point.metric.unit, metric.unit):
                scaled = each.scale(
                    self.host, reference, units.convert(point.value, point.metric.unit, metric.unit)
                )
                found += [(each, *scaled)] if scaled else []
        return _by_case(found, reference)


def _by_case(scales: Iterable[tuple[Series, Scale, bool]], reference: Place | None) -> dict[Case, HostSpeed]:
    found: dict[Case, HostSpeed] = {}
    for series, scale, is_odd in scales:
        so_far = found.get(series.key.case, HostSpeed())
        own = {**so_far.scales, series.key.metric.name: scale}
        found[series.key.case] = HostSpeed(own, reference, so_far.is_odd or (is_odd and series.is_watched))
    return found


def pools(table: SeriesTable, testbed: Testbed, host: str) -> dict[Case, Pool]:
    """For each case of a suite that has a speed on this testbed."""
    by_case: defaultdict[Case, list[Series]] = defaultdict(list)
    for number, key in enumerate(table.keys):
        rows, is_speed = table.points.of(number), floors.family(key.metric) in ("speed", "prepare")
        if key.testbed == testbed and is_speed and len(rows) and table.values[rows].min() > 0:
            by_case[Case(key.case.planned_name, key.case.identity)].append(Series(table, number))
    found = {}
    for case, own in by_case.items():
        # A metric or a benchmark that the case no longer gives must not choose the reference.
        latest = max(table.points.stops[each.rows[-1]] for each in own)
        found[case] = Pool([each for each in own if table.points.stops[each.rows[-1]] == latest], host)
    return found


def usual(table: SeriesTable, testbed: Testbed) -> dict[Case, Usual]:
    """Disturbed results count towards the loss, so a load that has come to stay is judged in the end."""
    found = {}
    for number, (own, case) in enumerate(table.cases):
        outcomes = (table.outcome(table.results, row) for row in table.results.of(number)[::-1])
        recent = islice((each for each in outcomes if each.status is Status.OK), RECENT_RESULTS)
        if own == testbed and (
            shares := [float(r.details[CPU_LOST]) for r in recent if CPU_LOST in r.details]
        ):
            found[case] = Usual(median(shares))
    for number, (own, case, metric) in enumerate(table.keys):
        is_main = table.is_watched[number] and floors.family(metric) == "speed"
        if own == testbed and is_main and case in found and found[case].metric is None:
            values = table.values[table.points.of(number)[-RECENT_RESULTS:]].tolist()
            found[case] = Usual(found[case].cpu_lost, metric, median(values))
    return found
