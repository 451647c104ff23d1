"""One series as it was known on one night: its levels, and the place in history of each of its points."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import cached_property

import numpy as np

from tracker.analysis import counts
from tracker.analysis.detect.levels import PRESENT, Levels, Step
from tracker.analysis.detect.model import MODEL
from tracker.analysis.detect.scan import Known, find_levels
from tracker.analysis.series import WINDOW_NIGHTS, SeriesTable
from tracker.domain.incidents import AffectedSeries, Incident
from tracker.domain.series import Place
from tracker.domain.shas import same_commit

MOST_POINTS = 120  # before the night's own
NEWS = 12  # of those, the newest. An older step was judged when it was new.


class SeriesView:
    def __init__(
        self,
        table: SeriesTable,
        series: int,
        night: int,
        records: Iterable[tuple[Incident, AffectedSeries]] = (),
    ) -> None:
        """`records` are what the incidents already say of the series."""
        self.table, self.key, self._records = table, table.keys[series], records
        rows, sign = table.points, self.key.metric.sign
        own = rows.of(series, night)
        # Tied commits count as one point. Of two, it is the worse: one slow commit is reason to look.
        own = own[np.lexsort((sign * table.values[own], rows.ranks[own]))]
        _, firsts, tied = np.unique(rows.ranks[own], return_index=True, return_counts=True)
        own = own[firsts + tied // 2]
        tonight = int((rows.nights[own] == night).sum())
        own = own[-MOST_POINTS - tonight :]
        self.rows: list[int] = own.tolist()
        self.values: list[float] = table.values[own].tolist()
        self.ranks: list[int] = rows.ranks[own].tolist()
        self.nights: list[int] = rows.nights[own].tolist()
        self.is_cut_short = len(own) >= MOST_POINTS or night >= WINDOW_NIGHTS  # older points are out of view
        self.first_news = len(own) - tonight - NEWS
        self.floor = table.threshold(self.rows[-1]).at
        self.is_our_own = bool(table.is_our_own[rows.runs[self.rows[-1]]])
        self._has_baseline = bool(
            table.starts_with_a_baseline[series] and self.rows[0] == rows.starts[series]
        )

    @cached_property
    def levels(self) -> Levels:
        # A level needs two points. One that was measured to be a baseline stands for both.
        extra = int(self._has_baseline)
        values = self.values[:extra] + self.values
        found = find_levels(values, self.floor, self.key.metric.sign, self.is_our_own, self._known(extra))
        steps = [replace(step, index=step.index - extra) for step in found.steps]
        return replace(found, values=self.values, steps=steps)

    def _known(self, extra: int) -> Known:
        """A regression that was confirmed stays a step. So does any that trials or a person bore out."""
        steps, proven, origins = set[Place](), set[Place](), []
        for incident, change in self._records:
            if change.ending not in (None, "recovered", "unmeasured"):
                continue
            is_accepted = incident.state == "accepted"
            is_regression = change.confirmed and incident.kind == "regression"
            if is_regression:
                steps.add(change.bad)
            if is_accepted or (change.confirmed and incident.finding and incident.cause):
                has_ended = change.ending == "recovered" or is_accepted
                proven |= {change.bad, change.since} if change.since and has_ended else {change.bad}
            if is_regression and change.ending != "recovered" and incident.is_active:
                origins.append(change.levels.before)

        def indices(places: set[Place]) -> set[int]:
            return {index + extra for index in map(self.index, places) if index}

        is_paired = bool(self.table.is_paired[self.table.points.outcomes[self.rows[-1]]])
        more_work = {
            index + extra
            for index in np.flatnonzero(self.table.has_new_counts[self.rows]).tolist()
            if index >= self.first_news and counts.has_more_work(self.table, self.rows[index])
        }
        return Known(indices(steps | proven), indices(proven), origins, is_paired, more_work)

    def index(self, place: Place) -> int:
        """The index of the point at this place, or else of the first one after it."""
        return bisect_left(self.ranks, self.table.order.rank(place))

    def place(self, index: int) -> Place:
        return self.table.place(self.table.points, self.rows[index])

    def points_since(self, night: date) -> int:
        first = bisect_left(self.table.order.nights, night)
        return sum(each >= first for each in self.nights)

    def nights_since(self, index: int) -> int:
        return min(2, len(set(self.nights[index:])))

    def widest(self, step: Step) -> tuple[Place, Place] | None:
        """The good and bad ends of a step whose place is in doubt, because noise could have moved it."""
        is_small = abs(step.after - step.before) < MODEL.reach * self.levels.noise_at(step.before)
        if not (is_small or step.is_gradual):
            return None
        return self.place(max(0, step.index - 2)), self.place(min(step.index + 1, len(self.rows) - 1))

    def affected(self, step: Step) -> AffectedSeries:
        bad, earlier = self.place(step.index), range(step.index - 1, max(-1, step.index - 1 - PRESENT), -1)
        same = [index for index in earlier if same_commit(self.place(index).sha, bad.sha)]
        good = self.levels.last_good(step, [*same, *earlier])
        return AffectedSeries(
            case=self.key.case.name,
            identity=self.key.case.identity,
            good=self.place(good),
            bad=bad,
            metric=self.key.metric,
            before=step.before,
            after=step.after,
            nights=self.nights_since(step.index),
            confirmed=step.confirmed,
            differences=self.table.differences(self.table.points, self.rows[good], self.rows[step.index]),
        )
