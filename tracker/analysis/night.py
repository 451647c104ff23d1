"""Put one night together from the series table, for its comment, its gate and the dashboard alike."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby
from statistics import median

import numpy as np

from tracker.analysis import counts, gaps
from tracker.analysis.arrays import Ints
from tracker.analysis.attempts import latest_attempts
from tracker.analysis.incidents import outputs
from tracker.analysis.judge import WORSE, Judge, Judgement
from tracker.analysis.sensitivity import Sights
from tracker.analysis.series import RECENT, SeriesTable
from tracker.domain import units
from tracker.domain.decisions import Decision
from tracker.domain.hosts import HOST_SLOWDOWN, ODD_HOST
from tracker.domain.incidents import Incident
from tracker.domain.night import Derived, Gaps, Night, Previous, Trend
from tracker.domain.results import Point, Result, Run, Status, Testbed
from tracker.domain.series import CaseKey, Place, SeriesKey

LATELY = timedelta(7)  # A testbed that ran so recently is still in use.


class Nights:
    """The nights of one branch. They are added in order, and each is judged by what was known on it."""

    def __init__(self, table: SeriesTable, line: str, repo_url: str) -> None:
        self.table, self.line, self.repo_url = table, line, repo_url
        self.judge = Judge(table)
        self._sights = Sights(self.judge)
        self.nights: list[Night] = []
        self.judged: list[Judgement] = []  # the points of each of those nights
        self._incidents: dict[int, Incident] = {}
        self._runs: defaultdict[date, dict[int, Run]] = defaultdict(dict)
        for run_id, run in table.runs.items():
            if run.line == line:
                self._runs[run.night][run_id] = run

    def add(self, night: date, incidents: Sequence[Incident], changed: Collection[int], absent: Gaps) -> None:
        """`incidents` are those that are new or have changed since the night that was added last."""
        table, number = self.table, self.table.night_numbers.get(night, -1)
        self._incidents |= {each.id: each for each in incidents}
        self.judge.learn(incidents)
        points = table.points.on(number)  # A branch's table also has the main branch's, up to the fork.
        judged = self.judge.at(points[np.isin(table.points.runs[points], list(self._runs[night]))])
        series = table.points.owners[judged.points]
        worst = judged.worst_rows(series)
        worse = worst[(judged.verdicts[worst] == WORSE) & judged.is_judged[worst]].tolist()
        last = last_rows(table, judged, series)
        is_past = np.isin(series, series[last[judged.verdicts[last] != WORSE]])
        with_figures = table.cases_of_series[series]
        # A loss is judged from its second night on. It must not vouch for a speed that cannot be judged yet.
        by_curve = table.has_curves[series]
        has_others = np.isin(with_figures, with_figures[table.is_watched[series] & ~by_curve])
        is_judged = judged.is_judged & ~(by_curve & has_others)
        unjudged = np.setdiff1d(with_figures, with_figures[is_judged]).tolist()

        attempts = self._runs[night]
        attempts = {run_id: run for run_id, run in attempts.items() if not run.is_backfill} or attempts
        runs = table.order.of_runs(latest_attempts(attempts.values()))
        rows = table.results.on(number)
        rows = rows[np.isin(table.results.runs[rows], list(attempts))]
        rows = rows[np.argsort(table.results.stops[rows], kind="stable")]
        cases, outcomes = table.results.owners[rows], table.results.outcomes[rows]
        # The table drops the points of a disturbed result, but the comment shows them.
        has_figures = table.is_ok[outcomes] & (np.isin(cases, with_figures) | table.is_disturbed[outcomes])
        is_unusual = np.isin(outcomes, [n for n in np.unique(outcomes) if _is_unusual(table.outcomes[n])])

        found = Night(
            night=night,
            line=self.line,
            runs=tuple(map(self._with_repo_url, runs)),
            unusual=tuple(_result(table, row) for row in rows[is_unusual]),
            has_passes=not is_unusual.all(),
            measured=len(np.unique(cases[has_figures])),
            unjudged=tuple(sorted({table.cases[case].case.name for case in unjudged})),
            is_judged=bool(is_judged.any()),
            worse={table.keys[series[row]]: judged.difference(row) for row in worse},
            worse_earlier=frozenset(table.keys[series[row]] for row in worse if is_past[row]),
            incidents=tuple(sorted(self._incidents.values(), key=lambda each: (each.opened_on, each.id))),
            changed=frozenset(changed),
            derived=tuple(_derived(table, rows, judged)),
            gaps=absent,
            decisions=tuple(each for each in table.decisions if _is_news(each, night, attempts.values())),
            counts=tuple(counts.moved_tonight(table, night)),
            unrepeatable=tuple(outputs.unrepeatable(table, number, self.line, self._incidents.values())),
            idle_gpus=gaps.idle_gpus(_endings(table, rows)),
            repo_url=self.repo_url,
            has_several_testbeds=len(self._testbeds(night, changed)) > 1,
            host_slowdowns=_host_slowdowns(_endings(table, rows)),
            sight=self._sights.of(judged, worst),
        )
        self.nights.append(found)
        self.judged.append(judged)

    def _testbeds(self, night: date, changed: Collection[int]) -> set[str]:
        """Those that ran lately, and those with an incident that the night speaks of."""
        lately = (runs for day, runs in self._runs.items() if night - LATELY <= day <= night)
        incidents = (each for each in self._incidents.values() if each.is_active or each.id in changed)
        names = {run.testbed.name for runs in lately for run in runs.values()}
        return names | {each.testbed for each in incidents if each.is_bad_news}

    def _with_repo_url(self, run: Run) -> Run:
        return replace(run, revision=replace(run.revision, repo_url=run.revision.repo_url or self.repo_url))


def _is_unusual(result: Result) -> bool:
    is_doubtful = result.details.get("cuda_graphs") == "none" or ODD_HOST in result.details
    return result.status is not Status.OK or bool(result.reason) or is_doubtful


def _result(table: SeriesTable, row: int) -> tuple[Testbed, Result]:
    testbed, case = table.cases[table.results.owners[row]]
    return testbed, replace(table.outcome(table.results, row), case=case)


def _endings(table: SeriesTable, rows: Ints) -> Iterator[tuple[str, Result]]:
    """Each way in which these results ended, with its testbed's name. Most cases of a run end alike."""
    runs, outcomes = table.results.runs[rows].tolist(), table.results.outcomes[rows].tolist()
    for run_id, outcome in dict.fromkeys(zip(runs, outcomes, strict=True)):
        yield table.runs[run_id].testbed.name, table.outcomes[outcome]


def _host_slowdowns(endings: Iterable[tuple[str, Result]]) -> dict[str, float]:
    by_testbed = defaultdict(list)
    for testbed, result in endings:
        if HOST_SLOWDOWN in result.details:
            by_testbed[testbed].append(float(result.details[HOST_SLOWDOWN]))
    return {testbed: share for testbed, shares in by_testbed.items() if (share := round(median(shares), 3))}


def _is_news(decision: Decision, night: date, runs: Collection[Run]) -> bool:
    if decision.undone:
        return False
    return decision.night == night or (decision.kind == "exclude" and any(map(decision.covers, runs)))


def _derived(table: SeriesTable, rows: Ints, judged: Judgement) -> Iterator[Derived]:
    """The ratios that these results' suites ask for, and the share of the GPU's memory that each left."""
    results, outcomes = table.results, table.results.outcomes[rows]
    asking = [n for n in np.unique(outcomes) if _asks_for_checks(table.outcomes[n])]
    if not asking:
        return
    series, stops = table.points.owners[judged.points].tolist(), table.points.stops[judged.points].tolist()
    values = dict(zip(zip(series, stops, strict=True), judged.values.tolist(), strict=True))

    def figure(testbed: Testbed, stop: int, case: str, metric: str) -> Point | None:
        for number in table.by_name.get((testbed.name, case, metric), ()):
            if (number, stop) in values and table.keys[number].testbed == testbed:
                return Point(table.keys[number].metric, values[number, stop])
        return None

    for row in rows[np.isin(outcomes, asking)].tolist():
        (testbed, case), stop = table.cases[results.owners[row]], int(results.stops[row])
        result = table.outcome(results, row)
        for ratio in result.rules.ratios:
            own, other = (figure(testbed, stop, name, ratio.metric) for name in (case.name, ratio.over))
            if own and other and own.value and other.value:
                times = own.value / units.convert(other.value, other.metric.unit, own.metric.unit)
                value = times if own.metric.better == "higher" else 1 / times
                yield Derived(case.name, ratio.name, value, ratio.minimum)
        memory = figure(testbed, stop, case.name, "memory")
        capacity = table.runs[results.runs[row]].environment.get("gpu_mib")
        if memory and capacity and result.details.get("memory_source") == "gpu":
            idle_mib = float(result.details.get("idle_mib", 0))
            used_mib = units.convert(memory.value, memory.metric.unit, "MiB") + idle_mib
            yield Derived(case.name, "", 1 - used_mib / float(capacity), result.rules.min_headroom)


def _asks_for_checks(result: Result) -> bool:
    return bool(result.rules.ratios) or result.details.get("memory_source") == "gpu"


def last_rows(table: SeriesTable, judged: Judgement, groups: Ints) -> Ints:
    """For each group, the row of the night's last commit. Of commits that are tied, it is the worst."""
    ranks = table.points.ranks[judged.points]
    last_ranks = np.full(groups.max(initial=0) + 1, -1)
    np.maximum.at(last_ranks, groups, ranks)
    is_last = ranks == last_ranks[groups]
    rows = judged.worst_rows(2 * groups + is_last)
    found: Ints = rows[is_last[rows]]
    return found


def trends(table: SeriesTable, judged: Judgement) -> dict[SeriesKey, Trend]:
    """For each series of a night, its last point against the baseline, and its recent ones."""
    series = table.points.owners[judged.points]
    return {
        table.keys[series[row]]: Trend(judged.difference(row), _recent(table, series[row]))
        for row in last_rows(table, judged, series).tolist()
    }


def _recent(table: SeriesTable, series: int) -> tuple[float | None, ...]:
    """The series' value, for each of the last times that its case ran."""
    testbed, case, _ = table.keys[series]
    results = table.results.of(table.case_numbers[CaseKey(testbed, case)])
    results = results[table.has_ended[table.results.outcomes[results]]][-RECENT:]
    points = table.points.of(series)[-RECENT:]
    values = dict(zip(table.points.stops[points].tolist(), table.values[points].tolist(), strict=True))
    stops = [
        stop
        for stop, outcome in zip(
            table.results.stops[results].tolist(), table.results.outcomes[results].tolist(), strict=True
        )
        if stop in values or not table.is_disturbed[outcome]
    ]
    return tuple(map(values.get, stops))


def around_new_steps(
    table: SeriesTable, night: Night
) -> dict[tuple[int, SeriesKey], list[tuple[Place, float]]]:
    """The series' last points; or, if the step has many after it, as many before it as from it on."""
    rows, found = table.points, {}
    for incident in night.incidents:
        is_new = incident.kind == "regression" and night.night in (incident.opened_on, incident.confirmed_on)
        for each in incident.current if is_new else ():
            key = each.metric and SeriesKey(incident.machine, each.bench_case, each.metric)
            if key and key in table.series_numbers:
                own = rows.of(table.series_numbers[key])
                own = own[np.lexsort((key.metric.sign * table.values[own], rows.ranks[own]))]
                step = np.searchsorted(rows.ranks[own], table.order.rank(each.bad))
                shown = own[: step + RECENT // 2][-RECENT:].tolist() if step else []
                found[incident.id, key] = [(table.place(rows, n), float(table.values[n])) for n in shown]
    return found


def previous_points(table: SeriesTable, tonight: Ints) -> dict[tuple[SeriesKey, str], Previous]:
    """The point before each of the night's: the previous commit's, or else its own on an earlier night."""
    rows, found = table.points, {}
    for series, points in groupby(tonight.tolist(), lambda point: int(rows.owners[point])):
        own = rows.of(series)
        ranks, stops = rows.ranks[own].tolist(), rows.stops[own].tolist()
        for point in points:
            sha, end = table.place(rows, point).sha, bisect_left(ranks, rows.ranks[point])
            if end:
                last = next(
                    (n for n in reversed(range(end)) if table.order.places[stops[n]].sha != sha), end - 1
                )
                tied = table.values[own[bisect_left(ranks, ranks[last]) : last + 1]].tolist()
                found[table.keys[series], sha] = Previous(median(tied), table.order.places[stops[last]].sha)
    return found
