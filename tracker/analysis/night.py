"""What a night's report shows beside its incidents: baselines, derived checks, and what is absent."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby, pairwise
from statistics import median, median_low

import numpy as np

from tracker.analysis import judge
from tracker.analysis.detect.partition import Ints
from tracker.analysis.series import RECENT, Rows, SeriesTable
from tracker.domain import units
from tracker.domain.decisions import is_retired
from tracker.domain.incidents import Incident
from tracker.domain.night import Derived, Gaps, Previous, Trend
from tracker.domain.results import IMPORTED, Run
from tracker.domain.series import CaseKey, SeriesKey

USUAL = 7  # a case that ran on most of so many nights is expected tonight


def trends(table: SeriesTable, incidents: Sequence[Incident], night: date) -> dict[SeriesKey, Trend]:
    """The trend of each of the night's series. Of several points, the worst counts, or else the furthest."""
    points = _tonights(table, table.points, night)
    judged = judge.judge(table, incidents, points)
    values, series = table.values[points].tolist(), table.points.owners[points].tolist()
    found = {}
    for number, rows in groupby(range(len(points)), series.__getitem__):
        trend = max(
            (judged.trend(row, values[row]) for row in rows),
            key=lambda each: (
                each.verdict == "worse",
                each.judged,
                abs((each.value or 0) - (each.baseline or 0)),
            ),
        )
        recent, nights = _recent(table, number)
        found[table.keys[number]] = replace(trend, recent=recent, nights=nights)
    return found


def _recent(table: SeriesTable, series: int) -> tuple[tuple[float | None, ...], tuple[date, ...]]:
    """The series' value and the night, for each of the last times that its case ran."""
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
    return tuple(map(values.get, stops)), tuple(table.order.places[stop].night for stop in stops)


def previous_points(table: SeriesTable, night: date) -> dict[tuple[SeriesKey, str], Previous]:
    """The point before each of the night's: the previous commit's, or else its own on an earlier night."""
    rows, found = table.points, {}
    for series, points in groupby(
        _tonights(table, rows, night).tolist(), lambda point: int(rows.owners[point])
    ):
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


def _tonights(table: SeriesTable, rows: Rows, night: date) -> Ints:
    return rows.on(table.night_numbers.get(night, -1))


def derived(runs: Sequence[Run]) -> Iterator[Derived]:
    for run in runs:
        passed = {result.case.name: result for result in run.results if result.points}
        passed = {name: result for name, result in passed.items() if result.trusted_points == result.points}
        for name, result in passed.items():
            rules = result.rules
            for ratio in rules.ratios:
                own, other = (
                    result.point(ratio.metric),
                    ratio.over in passed and passed[ratio.over].point(ratio.metric),
                )
                if own and other and own.value and other.value:
                    times = own.value / units.convert(other.value, other.metric.unit, own.metric.unit)
                    yield Derived(
                        name, ratio.name, times if own.metric.better == "higher" else 1 / times, ratio.minimum
                    )
            memory, capacity = result.point("memory"), run.environment.get("gpu_mib")
            if memory and capacity and result.details.get("memory_source") == "gpu":
                used = units.convert(memory.value, memory.metric.unit, "MiB") + float(
                    result.details.get("idle_mib", 0)
                )
                yield Derived(name, "", 1 - used / float(capacity), rules.min_headroom)


def gaps(table: SeriesTable, night: date) -> Gaps:
    """The table may hold later nights too, as the dashboard's does. They do not count."""
    # The date of a commit that was backfilled is no night on which the job ran.
    scheduled = sorted(
        {run.night for run in table.runs.values() if run.night < night and not run.is_backfill}
    )
    if not scheduled:
        return Gaps()
    # Someone who measures once a week has not missed six nights.
    pace = median_low([(b - a).days for a, b in pairwise(scheduled[-USUAL - 1 :])] or [1])
    skipped = range(pace, (night - scheduled[-1]).days - pace + 1, pace)
    absent = _absent(table, night)
    return Gaps(
        nights=tuple(scheduled[-1] + timedelta(days) for days in skipped),
        cases=tuple(sorted(set().union(*absent.values()))),
        cases_by_testbed={testbed: sorted(cases) for testbed, cases in sorted(absent.items())},
        lost_baselines=tuple(sorted(_in_a_new_form(table, night) | _in_a_new_unit(table, night))),
        decoders=tuple(sorted(set(_decoder_changes(table, night)))),
    )


def _names(table: SeriesTable, cases: Ints) -> set[tuple[str, str]]:
    """Each is the name of a testbed and of a case."""
    return {(table.cases[number].testbed.name, table.cases[number].case.name) for number in cases.tolist()}


def _absent(table: SeriesTable, night: date) -> dict[str, set[str]]:
    """By testbed, the cases that usually run and have no result tonight."""
    if night not in table.night_numbers:
        return {}
    number, results = table.night_numbers[night], table.results
    tonight = results.on(number)
    is_expected = 2 * table.ended_on[:, max(0, number - USUAL) : number].sum(axis=1) > min(USUAL, number)
    is_expected[results.owners[tonight]] = False
    if not is_expected.any():
        return {}
    present = _names(table, results.owners[tonight])
    not_ok = _names(table, results.owners[tonight[~table.is_ok[results.outcomes[tonight]]]])
    # Imported history is no machine. Its case is present once any machine measures it.
    present |= {(IMPORTED, name) for _, name in present}
    absent: dict[str, set[str]] = {}
    for testbed, case in (table.cases[each] for each in np.flatnonzero(is_expected)):
        # A benchmark of a result file is not counted again when its whole case did not run.
        is_absent = (testbed.name, case.name) not in present and (testbed.name, case.parent) not in not_ok
        is_excused = (night, testbed.name, case.name) in table.left_out or is_retired(
            table.decisions, night, testbed.name, case
        )
        if is_absent and not is_excused:
            absent.setdefault(testbed.name, set()).add(case.name)
    return absent


def _in_a_new_form(table: SeriesTable, night: date) -> set[str]:
    """The cases that ran before under their name, but on other hardware or with another definition."""
    if night not in table.night_numbers:
        return set()
    number = table.night_numbers[night]
    is_known = table.ended_on[:, :number].any(axis=1)
    new = _names(table, np.flatnonzero(table.ended_on[:, number] & ~is_known))
    if not new:
        return set()
    tonight = table.points.owners[table.points.on(number)]
    bridged = {table.keys[each].case.name for each in tonight[table.starts_with_a_baseline[tonight]].tolist()}
    return {case for _, case in new & _names(table, np.flatnonzero(is_known))} - bridged


def _in_a_new_unit(table: SeriesTable, night: date) -> set[str]:
    """The cases with a metric whose unit tonight does not convert to its earlier one."""
    tonight, points = table.night_numbers.get(night, -1), table.points
    return {
        table.keys[number].case.name
        for alike in table.in_several_units
        for number in alike
        if set(points.nights[points.of(number, tonight)].tolist()) == {tonight}
        and any((points.nights[points.of(other, tonight)] < tonight).any() for other in alike)
    }


def _decoder_changes(table: SeriesTable, night: date) -> Iterator[tuple[str, str]]:
    results, tonight = table.results, _tonights(table, table.results, night)
    has_decoder = np.array([bool(each.details.get("decoder")) for each in table.outcomes], bool)
    for row in tonight[has_decoder[results.outcomes[tonight]]].tolist():
        own = results.of(results.owners[row], results.nights[row])
        earlier = own[(results.nights[own] < results.nights[row]) & has_decoder[results.outcomes[own]]]
        if len(earlier):
            old, new = (table.outcome(results, each).details["decoder"] for each in (earlier[-1], row))
            if old != new:
                yield old, new
