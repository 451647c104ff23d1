"""Gather what was known on each of many nights, reading the results only once.

night.py does the same for one night, and a field that a headline needs must be filled in by both.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cache, partial

import numpy as np

from tracker.analysis import counts, dashboard, idle_gpus, outputs
from tracker.analysis import night as analysis
from tracker.analysis.attempts import latest_attempts
from tracker.analysis.series import SeriesTable
from tracker.domain.dashboard import DashboardData, EveryNight, KnownNight
from tracker.domain.incidents import Incident
from tracker.domain.metrics import Metric
from tracker.domain.night import NightReport, Silent
from tracker.domain.results import Point, Result, Run, Status
from tracker.domain.series import CaseKey
from tracker.history import History, tables
from tracker.history import night as one_night
from tracker.store import incidents as stored
from tracker.store import reading

# A headline asks only whether a result has figures. A million real points would take seconds to make.
_SOME_FIGURES = (Point(Metric("", "", "lower"), math.nan),)


def load(history: History, first: date) -> EveryNight:
    """Of the main branch, from the night `first` on."""
    history.catch_up()
    table, rules = history.table(first), history.rules
    nights = table.order.nights
    changed: defaultdict[date, list[Incident]] = defaultdict(list)
    with history.database.read() as connection:
        every = {
            key: run
            for key, run in reading.run_headers(connection, line=None).items()
            if run.night not in history.misdated
        }
        others = {key: run for key, run in every.items() if run.line and run.night >= first}
        branches = tables.load(connection, others, first, rules)
        tracked = [run for run in every.values() if run.tracked]
        cases_on = cache(partial(one_night.last_cases, connection, "", rules))
        silent = {
            night: one_night.silent_testbeds(
                (run for run in tracked if run.night <= night), night, table.decisions, cases_on
            )
            for night in nights[bisect_left(nights, first) :]
        }
        for night, incident in stored.timeline(connection, rules.aliases):
            if not incident.line and night <= nights[-1]:
                changed[nights[bisect_left(nights, night)]].append(incident)
    incidents = list({each.id: each for night in changed for each in changed[night]}.values())
    data = dashboard.build(table, branches, first, changed, incidents)
    url = one_night.repo_url(history.settings, tracked)
    return EveryNight(data, _nights(table, data, changed, silent, url), incidents, history.events(), url)


def _nights(
    table: SeriesTable,
    data: DashboardData,
    changed: Mapping[date, Sequence[Incident]],
    silent: Mapping[date, tuple[Silent, ...]],
    url: str,
) -> Iterator[KnownNight]:
    figures, runs = dict(zip(data.nights, data.figures, strict=True)), _Runs(table, url)
    known: dict[int, Incident] = {}
    for night in table.order.nights:
        news = {each.id: each for each in changed.get(night, ())}
        known |= news
        if night not in figures:
            continue
        tonight = runs.on(night)
        incidents = sorted(known.values(), key=lambda each: (each.opened_on, each.id))
        report = NightReport(
            night=night,
            runs=tuple(map(_without_steady_results, tonight)),
            trends=figures[night].trends,
            incidents=tuple(each for each in incidents if each.id in news or _still_counts(each)),
            derived=tuple(analysis.derived(tonight)) if runs.has_derived else (),
            counts=tuple(counts.moved_tonight(table, night)),
            outputs=tuple(outputs.changed_tonight(table, night)),
            gaps=replace(analysis.gaps(table, night), silent=silent[night]),
            idle_gpus=idle_gpus.causes(tonight),
            decisions=tuple(each for each in table.decisions if one_night.is_news(each, night, tonight)),
            repo_url=url,
        )
        rows = table.results.on(table.night_numbers[night])
        measured = table.results.owners[rows[table.is_ok[table.results.outcomes[rows]]]]
        yield KnownNight(report, int(np.count_nonzero(np.bincount(measured))), incidents)


def _still_counts(incident: Incident) -> bool:
    if incident.kind == "failure" and incident.state == "accepted":
        return True  # It excuses its cases.
    return incident.is_active and incident.kind != "improvement"


def _without_steady_results(run: Run) -> Run:
    """A headline goes through the results many times, and says nothing of those that simply passed.

    One of them stays, to show that something was measured.
    """
    steady: list[Result] = []
    others: list[Result] = []
    for result in run.results:
        has_passed = result.points and not result.reason and result.details.get("cuda_graphs") != "none"
        if has_passed:
            steady.append(result)
        else:
            others.append(result)
    return replace(run, results=(*others, *steady[:1]))


class _Runs:
    """Makes each night's runs from the table. Only the figures of derived checks are real."""

    def __init__(self, table: SeriesTable, url: str) -> None:
        self.table = table
        self.headers: defaultdict[date, list[Run]] = defaultdict(list)
        for run in latest_attempts(table.runs.values()):
            revision = replace(run.revision, repo_url=run.revision.repo_url or url)
            self.headers[run.night].append(replace(run, revision=revision))
        wanted = {ratio.metric for each in table.outcomes for ratio in each.rules.ratios}
        if any(each.details.get("memory_source") == "gpu" for each in table.outcomes):
            wanted.add("memory")
        self.has_derived = bool(wanted)
        self.is_wanted = np.array([key.metric.name in wanted for key in table.keys], bool)
        self.case_of_series = [table.case_numbers[CaseKey(key.testbed, key.case)] for key in table.keys]
        self._result = cache(self._new_result)  # Most cases end alike on most nights.

    def on(self, night: date) -> tuple[Run, ...]:
        table, number = self.table, self.table.night_numbers[night]
        rows, points = table.results.on(number), self._points(number)
        results: defaultdict[object, list[Result]] = defaultdict(list)
        for run_id in np.unique(table.results.runs[rows]).tolist():
            run, own = table.runs[run_id], rows[table.results.runs[rows] == run_id]
            cases, outcomes = table.results.owners[own].tolist(), table.results.outcomes[own].tolist()
            found = list(map(self._result, cases, outcomes))
            if real := points.get(run_id):
                found = [
                    replace(r, points=real[n]) if n in real else r for n, r in zip(cases, found, strict=True)
                ]
            results[run.revision.sha, run.testbed] += found
        headers = [run for run in self.headers[night] if not run.is_backfill] or self.headers[night]
        runs = (replace(run, results=tuple(results[run.revision.sha, run.testbed])) for run in headers)
        return tuple(table.order.of_runs(runs))

    def _new_result(self, case: int, outcome: int) -> Result:
        ended = self.table.outcomes[outcome]
        points = _SOME_FIGURES if ended.status is Status.OK else ()
        return replace(ended, case=self.table.cases[case].case, points=points)

    def _points(self, night: int) -> dict[int, dict[int, tuple[Point, ...]]]:
        """By the run's id and the case's number."""
        table, rows = self.table, self.table.points.on(night)
        rows = rows[self.is_wanted[table.points.owners[rows]]]
        found: dict[int, dict[int, tuple[Point, ...]]] = {}
        columns = (each[rows].tolist() for each in (table.points.runs, table.points.owners, table.values))
        for run_id, series, value in zip(*columns, strict=True):
            own, case = found.setdefault(run_id, {}), self.case_of_series[series]
            own[case] = (*own.get(case, ()), Point(table.keys[series].metric, value))
        return found
