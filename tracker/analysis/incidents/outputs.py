"""Follow what one case computes from night to night, as its loss or its digest has it.

The output is expected to stay as it was just after the last change on record. No level is detected in it.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from tracker.analysis import floors, outputs
from tracker.analysis.series import SeriesTable
from tracker.domain.incidents import AffectedKey, AffectedSeries, Ending, Incident, Kind
from tracker.domain.metrics import Metric
from tracker.domain.outputs import DIGEST, LOSS, Output, OutputChange, Tolerance, Unrepeatable
from tracker.domain.series import Place

PAIRS = 8  # of neighbouring results, which show what chance does


class Record(NamedTuple):
    kind: Kind  # of its incident
    change: AffectedSeries


class OutputView:
    """One case's results that have this output, as known on one night."""

    def __init__(self, table: SeriesTable, case: int, name: str, night: int, line: str) -> None:
        self.table, (self.testbed, self.case), self.line = table, table.cases[case], line
        rows = table.results.of(case, night)
        every = {row: table.outcome(table.results, row) for row in rows.tolist()}
        self.rows = [row for row, result in every.items() if result.outputs(name)]
        self.reruns = [every[row].outputs(name) for row in self.rows]
        self.places = [table.place(table.results, row) for row in self.rows]
        forms = table.by_name.get((self.testbed.name, self.case.name, name), ())
        self.series = next((n for n in forms if table.keys[n][:2] == (self.testbed, self.case)), None)
        self.metric = Metric(name, "", "lower") if self.series is None else table.keys[self.series].metric
        self.key = AffectedKey(self.case.name, self.case.identity, self.metric)
        newest = replace(every[self.rows[-1]], case=self.case)
        self.floor = floors.of_output(self.metric, self._level(-1), newest, table.settings)

    def follow(self, record: Record, records: Sequence[Record], night: date) -> AffectedSeries:
        """The change as it stands tonight."""
        change, start = record.change, self._index(record.change.bad)
        moved, since = change.output, range(start, len(self.rows))
        assert moved is not None
        if not since or (change.confirmed and record.kind == "rounding"):
            return change
        tolerance = moved.tolerance
        if not change.confirmed:  # It may turn out to have been the first sight of chance.
            tolerance = self.tolerance([each for each in records if each.change.confirmed])

        def is_back(index: int) -> bool:
            output = self.reruns[index][0]
            if record.kind == "rounding":
                return outputs.degree(moved.before, output, tolerance) == "same"
            is_near = not change.confirmed or outputs.is_nearer(
                output, moved.baseline, moved.found, tolerance
            )
            return is_near and outputs.degree(moved.baseline, output, tolerance) != "real"

        if back := list(takewhile(is_back, reversed(since))):
            ending: Ending = "withdrawn" if self.places[back[-1]] == change.bad else "recovered"
            return replace(
                change,
                since=self.places[back[-1]],
                ended_on=change.ended_on or night,
                ending=ending if change.confirmed else "passed",
            )
        nights = max(change.nights, self._nights(since))
        has_settled = (
            len(since) > 1 and outputs.least_degree(self.reruns[-2][0], self.reruns[-1], tolerance) == "same"
        )
        confirmed = change.confirmed or (nights > 1 and has_settled)
        return replace(
            change, nights=nights, confirmed=confirmed, superseded=False, ended_on=None, ending=None
        )

    def news(self, records: Sequence[Record]) -> Iterator[Record]:
        """The changes that no record holds, the oldest first."""
        while record := self._next_change(records):
            yield record
            records = [*records, record]

    def tolerance(self, records: Iterable[Record], is_for_news: bool = False) -> Tolerance:
        """What neighbouring results differ by, other than at these changes. News must not excuse itself."""
        edges = {
            self._index(place)
            for _, change in records
            if change.ending not in ("passed", "refuted", "withdrawn")
            for place in (change.bad, change.since)
            if place
        }
        pairs: list[outputs.Pair] = []
        for index in range(max(0, len(self.rows) - PAIRS), len(self.rows)):
            own, *others = self.reruns[index]
            pairs += [(own, other) for other in others]
            if not index or index in edges:
                continue
            if any(own in each for each in self.reruns[max(0, index - PAIRS) : index]):
                pairs.append((own, own))  # Chance would not bring the very same output again.
            elif not is_for_news or index < len(self.rows) - 1:
                pairs.append((self.reruns[index - 1][0], own))
        return outputs.usual(pairs, self.floor)

    def _next_change(self, records: Sequence[Record]) -> Record | None:
        start, baseline = self._start(records)
        tolerance, later = self.tolerance(records, is_for_news=True), range(start + 1, len(self.rows))
        expected = self.reruns[start][0]
        for own, *_ in self.reruns[start + 1 : -1]:  # The suite may have been given more `steps`.
            if len(own) > len(expected) and outputs.degree(expected, own, tolerance) == "same":
                expected = own
        baseline = baseline or expected

        def kind_at(index: int) -> Kind | None:
            own, in_all = (
                outputs.least_degree(old, self.reruns[index], tolerance) for old in (expected, baseline)
            )
            if own == "same":
                return None
            return "regression" if "real" in (own, in_all) else "rounding"

        def has_moved(index: int) -> bool:
            """A noisy result may come within the tolerance by luck."""
            is_nearer = outputs.is_nearer(self.reruns[index][0], self.reruns[-1][0], expected, tolerance)
            return bool(kind_at(index)) or (is_nearer and not outputs.is_repeatable(tolerance))

        if not later or not kind_at(later[-1]) or self._is_excused(later[-1], records):
            return None
        moved = sorted(takewhile(has_moved, reversed(later)))
        good = moved[0] - 1
        bad = next(index for index in moved if kind_at(index) and not self._is_excused(index, records))
        found = self.reruns[bad][0]
        change = AffectedSeries(
            case=self.case.name,
            identity=self.case.identity,
            good=self.places[good],
            bad=self.places[bad],
            metric=self.metric,
            before=self._level(good) if self.metric.name == LOSS else 0,
            after=self._level(bad) if self.metric.name == LOSS else 1,
            nights=self._nights(index for index in moved if kind_at(index)),
            differences=self.table.differences(self.table.results, self.rows[good], self.rows[bad]),
            output=OutputChange(
                baseline,
                found,
                outputs.size(expected, found),
                tolerance,
                None if expected == baseline else expected,
            ),
        )
        return Record(kind_at(bad) or "rounding", change)

    def _start(self, records: Sequence[Record]) -> tuple[int, Output | None]:
        """The result with which the present output began, and the baseline if that is an earlier one.

        Only a real change moves the baseline. So moves by rounding cannot add up unseen.
        """
        runs = (self.table.runs[self.table.results.runs[row]] for row in self.rows)
        fork = max((index for index, run in enumerate(runs) if run.line != self.line), default=0)
        starts: list[tuple[int, float, Output | None]] = [(fork, -np.inf, None)]
        for kind, change in records:
            assert change.output is not None
            if change.ending in (None, "unmeasured", "recovered"):
                place, is_over = change.since or change.bad, change.ending == "recovered"
                baseline = change.output.baseline if is_over or kind == "rounding" else None
                starts.append(
                    (min(self._index(place), len(self.rows) - 1), self.table.order.rank(place), baseline)
                )
        start, _, baseline = max(starts, key=lambda each: each[:2])
        return start, baseline

    def _is_excused(self, index: int, records: Sequence[Record]) -> bool:
        """Whether trials or a person have found this result false. A later one like it is news."""
        place = self.places[index]
        return any(
            (change.ending == "dismissed" and change.ended_on and place.night <= change.ended_on)
            or (
                change.ending == "refuted"
                and change.bad == place
                and change.output.found in self.reruns[index]
            )
            for _, change in records
            if change.output
        )

    def _index(self, place: Place) -> int:
        """That of the result at this place, or else of the first one after it."""
        if place in self.places:
            return self.places.index(place)
        return bisect_left(self.table.results.ranks[self.rows].tolist(), self.table.order.rank(place))

    def _nights(self, indices: Iterable[int]) -> int:
        return min(2, len({self.places[index].night for index in indices}))

    def _level(self, index: int) -> float:
        """The result's point, which a suite's `stat` makes of the curve."""
        points, run = self.table.points, self.table.results.runs[self.rows[index]]
        own = np.zeros(0, np.int64) if self.series is None else points.of(self.series)
        values = self.table.values[own[points.runs[own] == run]]
        return float(values[0]) if len(values) else 0


def views(table: SeriesTable, night: int, line: str) -> Iterator[OutputView]:
    """One for each output of each case that has a result on this night."""
    results, tonight = table.results, table.results.on(night)
    for name in (LOSS, DIGEST):
        having = [n for n in np.unique(results.outcomes[tonight]) if table.outcomes[n].outputs(name)]
        for case in np.unique(results.owners[tonight[np.isin(results.outcomes[tonight], having)]]).tolist():
            yield OutputView(table, case, name, night, line)


def unrepeatable(
    table: SeriesTable, night: int, line: str, incidents: Iterable[Incident]
) -> Iterator[Unrepeatable]:
    changes = [(incident, each) for incident in incidents for each in incident.affected if each.output]
    for view in views(table, night, line):
        own = (
            Record(i.kind, each) for i, each in changes if (i.machine, each.key) == (view.testbed, view.key)
        )
        if found := outputs.why_unrepeatable(view.case.name, view.reruns[-1][0], view.tolerance(own)):
            yield found
