"""Number the stops, commits, cases and metrics that the dashboard shows."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from tracker.analysis.arrays import Ints
from tracker.analysis.judge import Judgement
from tracker.analysis.night import Nights
from tracker.analysis.series import SeriesTable
from tracker.domain.dashboard import CommitNight
from tracker.domain.incidents import Incident
from tracker.domain.metrics import Metric
from tracker.domain.results import Case, Run, Status
from tracker.domain.series import CaseKey, Place, SeriesKey


class Shown(NamedTuple):
    """The rows of one table that are shown, and what the dashboard calls the table's cases and series."""

    table: SeriesTable
    results: Ints
    points: Ints
    stop_of_run: Ints  # by the run's id; -1 if it is not shown
    forms: Ints  # for each of the table's cases
    series: Ints  # for each of the table's series


class ShownCase(NamedTuple):
    """One name on one testbed, through every change of hardware or definition."""

    testbed: str
    case: Case
    metrics: dict[tuple[str, str], Metric]  # by name and unit


class Layout:
    """A *form* is a case on certain hardware and with a certain definition. A *track* is a case's metric."""

    def __init__(self, nights: Nights, branches: SeriesTable) -> None:
        table, first, incidents = nights.table, nights.nights[0].night, nights.nights[-1].incidents
        # Each point of the tracked branch as its own night judged it. No later night changes that.
        self.judged = Judgement.joined(nights.judged)
        runs = [run for each in (table, branches) for run in each.runs.values() if run.night >= first]
        stops = _stops(runs, table, incidents)
        self.stops = list(stops.values())
        self._stop_numbers = {key: number for number, key in enumerate(stops)}
        self.nights = [each.night for each in nights.nights]
        # For each stop of the tracked branch, the index of its night, which is its column in the grid.
        self.columns = _numbered(self.nights, (stop.night for stop in self.stops if not stop.branch))
        self.shas = list(dict.fromkeys(stop.revision.sha for stop in self.stops))
        self.commit_of_stop = _numbered(self.shas, (stop.revision.sha for stop in self.stops))

        self.forms: dict[CaseKey, int] = {}
        self.series: dict[SeriesKey, int] = {}
        self.cases: dict[tuple[str, str], ShownCase] = {}
        self.tracked, self.others = self._shown(table), self._shown(branches)
        names = [(key.testbed.name, key.case.name) for key in self.forms]
        self.case_of_form = _numbered(self.cases, names)
        self.tracks = [(*name, *metric) for name, case in self.cases.items() for metric in case.metrics]
        self.track_of_series = _numbered(
            self.tracks,
            ((key.testbed.name, key.case.name, key.metric.name, key.metric.unit) for key in self.series),
        )

    def tracks_of(self, points: Ints) -> Ints:
        """Of these points of the tracked branch."""
        return self.track_of_series[self.tracked.series[self.tracked.table.points.owners[points]]]

    def _shown(self, table: SeriesTable) -> Shown:
        stop_of_run = np.full(max(table.runs, default=0) + 1, -1)
        for run_id, run in table.runs.items():
            stop_of_run[run_id] = self._stop_numbers.get(_key_of(run), -1)
        results = np.flatnonzero(stop_of_run[table.results.runs] >= 0)
        points = np.flatnonzero(stop_of_run[table.points.runs] >= 0)
        # A case that was only ever skipped is left out.
        is_skipped = np.array([each.status is Status.SKIPPED for each in table.outcomes], bool)
        planned = results[~is_skipped[table.results.outcomes[results]]]
        for number in np.flatnonzero(np.bincount(table.results.owners[planned])).tolist():
            testbed, case = table.cases[number]
            self.cases.setdefault((testbed.name, case.name), ShownCase(testbed.name, case, {}))
        for number in np.flatnonzero(np.bincount(table.points.owners[points])).tolist():
            testbed, case, metric = table.keys[number]
            self.cases[testbed.name, case.name].metrics[metric.name, metric.unit] = metric
        forms = [self.forms.setdefault(key, len(self.forms)) for key in table.cases]
        series = [self.series.setdefault(key, len(self.series)) for key in table.keys]
        return Shown(
            table, results, points, stop_of_run, np.array(forms, np.int64), np.array(series, np.int64)
        )


class _StopKey(NamedTuple):
    night: date
    sha: str
    branch: str  # empty for the tracked one


def _key_of(run: Run) -> _StopKey:
    return _StopKey(run.night, run.revision.sha, run.line)


def _stops(
    runs: Sequence[Run], table: SeriesTable, incidents: Sequence[Incident]
) -> dict[_StopKey, CommitNight]:
    """Order the commits for the charts. Among tied commits, one that begins a regression goes last."""
    starts = {incident.bad for incident in incidents if incident.kind == "regression"}

    def place_in_chart(run: Run) -> tuple[float, bool]:
        place = Place(run.night, run.revision.sha)
        return table.order.rank(place), place in starts

    tracked = sorted((run for run in runs if run.tracked), key=place_in_chart)
    others = [run for run in runs if not run.tracked]
    return {_key_of(run): CommitNight(run.night, run.revision, run.line) for run in (*tracked, *others)}


def _numbered(known: Iterable[object], items: Iterable[object]) -> Ints:
    """Each item's position among the known ones, or -1."""
    numbers = {each: number for number, each in enumerate(known)}
    return np.array([numbers.get(item, -1) for item in items], np.int64)
