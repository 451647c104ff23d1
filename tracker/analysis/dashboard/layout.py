"""Number the stops, commits, cases and metrics that the dashboard shows, across all of its branches."""

from collections.abc import Iterable, Sequence
from datetime import date
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from tracker.analysis import net
from tracker.analysis.arrays import Ints
from tracker.analysis.judge import Judgement
from tracker.analysis.night import Nights
from tracker.analysis.series import SeriesTable, grouped
from tracker.domain.dashboard import CommitNight, ShownCase
from tracker.domain.metrics import Metric
from tracker.domain.results import UNMEASURED, Case, Run, Status
from tracker.domain.series import CaseKey, Place, SeriesKey


class Shown(NamedTuple):
    """One branch's own rows of its table, and what the dashboard calls the table's cases and series."""

    nights: Nights
    judged: Judgement  # each point as its own night judged it. No later night changes that.
    results: Ints
    fork: int  # It goes on from the main branch's stops before this one.
    stop_of_run: Ints  # by the run's id; -1 if it is not shown, or is the main branch's
    columns: Ints  # for each of its stops, the index of its night, which is its column in the grid
    forms: Ints  # for each of the table's cases
    series: Ints  # for each of the table's series

    @property
    def table(self) -> SeriesTable:
        return self.nights.table


class _StopKey(NamedTuple):
    night: date
    sha: str
    line: str


class Layout:
    """A *form* is a case on certain hardware and with a certain definition. A *track* is a case's metric."""

    def __init__(self, branches: Sequence[Nights]) -> None:
        stops = _stops(branches)
        self.stops = list(stops.values())
        self._stop_numbers = {key: number for number, key in enumerate(stops)}
        self.shas = list(dict.fromkeys(stop.revision.sha for stop in self.stops))
        self.commit_of_stop = _numbered(self.shas, (stop.revision.sha for stop in self.stops))

        self.forms: dict[CaseKey, int] = {}
        self.series: dict[SeriesKey, int] = {}
        # By the names of a testbed and of a case, its metrics by name and unit.
        self.cases: dict[tuple[str, str], dict[tuple[str, str], Metric]] = {}
        self.branches = [self._shown(each) for each in branches]
        names = [(key.testbed.name, key.case.name) for key in self.forms]
        self.case_of_form = _numbered(self.cases, names)
        self.tracks = [(*name, *metric) for name, metrics in self.cases.items() for metric in metrics]
        self.track_of_series = _numbered(
            self.tracks,
            ((key.testbed.name, key.case.name, key.metric.name, key.metric.unit) for key in self.series),
        )

    def tracks_of(self, shown: Shown, points: Ints) -> Ints:
        return self.track_of_series[shown.series[shown.table.points.owners[points]]]

    def results_by_case(self, shown: Shown) -> list[Ints]:
        """For each case, the rows of its results on the branch, in the order of their stops."""
        rows = shown.table.results
        results = shown.results[np.argsort(shown.stop_of_run[rows.runs[shown.results]], kind="stable")]
        cases = self.case_of_form[shown.forms[rows.owners[results]]]
        results = results[cases >= 0]
        return [results[own] for own in grouped(cases[cases >= 0], len(self.cases))]

    def shown_cases(self) -> list[ShownCase]:
        """Each is as it was last measured on the first branch that has it."""
        last: dict[int, tuple[Case, Sequence[str]]] = {}
        for shown in self.branches:
            table = shown.table
            is_measured = np.array([each.status not in UNMEASURED for each in table.outcomes], bool)
            for number, rows in enumerate(self.results_by_case(shown)):
                if len(rows) and number not in last:
                    measured = rows[is_measured[table.results.outcomes[rows]]]
                    row = measured[-1] if len(measured) else rows[-1]
                    case = table.cases[table.results.owners[row]].case
                    last[number] = case, table.outcome(table.results, row).rules.metrics
        return [
            ShownCase(testbed, last[n][0], net.family(last[n][0]), list(metrics.values()), last[n][1])
            for n, ((testbed, _), metrics) in enumerate(self.cases.items())
        ]

    def _shown(self, nights: Nights) -> Shown:
        table, judged = nights.table, Judgement.joined(nights.judged)
        stop_of_run, fork = np.full(max(table.runs, default=0) + 1, -1), 0
        for run_id, run in table.runs.items():
            stop = self._stop_numbers.get(_key_of(run), -1)
            if run.line == nights.line:
                stop_of_run[run_id] = stop
            else:
                fork = max(fork, stop + 1)
        results = np.flatnonzero(stop_of_run[table.results.runs] >= 0)
        # A case that was only ever skipped is left out.
        is_skipped = np.array([each.status is Status.SKIPPED for each in table.outcomes], bool)
        planned = results[~is_skipped[table.results.outcomes[results]]]
        for number in np.flatnonzero(np.bincount(table.results.owners[planned])).tolist():
            testbed, case = table.cases[number]
            self.cases.setdefault((testbed.name, case.name), {})
        for number in np.flatnonzero(np.bincount(table.points.owners[judged.points])).tolist():
            testbed, case, metric = table.keys[number]
            self.cases[testbed.name, case.name][metric.name, metric.unit] = metric
        return Shown(
            nights=nights,
            judged=judged,
            results=results,
            fork=fork,
            stop_of_run=stop_of_run,
            columns=_numbered((each.night for each in nights.nights), (stop.night for stop in self.stops)),
            forms=np.array([self.forms.setdefault(key, len(self.forms)) for key in table.cases], np.int64),
            series=np.array([self.series.setdefault(key, len(self.series)) for key in table.keys], np.int64),
        )


def _key_of(run: Run) -> _StopKey:
    return _StopKey(run.night, run.revision.sha, run.line)


def _stops(branches: Sequence[Nights]) -> dict[_StopKey, CommitNight]:
    """All branches side by side. Each keeps its own order, and begins after its fork."""
    placed = []
    for number, nights in enumerate(branches):
        runs = _in_order(nights)
        for run, latest in zip(runs, accumulate((run.night for run in runs), max), strict=True):
            if run.line == nights.line and run.night >= nights.nights[0].night:
                placed.append((latest, number, run))
    placed.sort(key=lambda each: each[:2])
    return {_key_of(run): CommitNight(run.night, run.revision, number) for _, number, run in placed}


def _in_order(nights: Nights) -> list[Run]:
    """What a branch inherits comes first. Among tied commits, one that begins a regression goes last."""
    starts = {incident.bad for incident in nights.nights[-1].incidents if incident.kind == "regression"}

    def place_in_chart(run: Run) -> tuple[bool, float, bool]:
        place = Place(run.night, run.revision.sha)
        return run.line == nights.line, nights.table.order.rank(place), place in starts

    return sorted(nights.table.runs.values(), key=place_in_chart)


def _numbered(known: Iterable[object], items: Iterable[object]) -> Ints:
    """Each item's position among the known ones, or -1."""
    numbers = {each: number for number, each in enumerate(known)}
    return np.array([numbers.get(item, -1) for item in items], np.int64)
