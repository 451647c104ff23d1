"""The net change of each suite or family of cases between two ends, and the incidents behind it.

The dashboard's means.js repeats `between` and `fate`, since a reader may choose any two ends.
tests/report/test_one_story.py holds the two equal.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from itertools import chain
from statistics import geometric_mean

import numpy as np

from tracker.analysis.arrays import Floats, Ints
from tracker.analysis.judge import Judge
from tracker.analysis.series import SeriesTable
from tracker.domain.incidents import Incident
from tracker.domain.metrics import SECONDARY, Better
from tracker.domain.net import CaseName, Fate, Net, NetChange
from tracker.domain.results import Case
from tracker.domain.series import Place, SeriesKey

END_DAYS = 3  # A date stands for so many days, so that one noisy night does not decide a month.
FIRST_NIGHTS = 3
SLOWEST_PACE = timedelta(31)


def family(case: Case) -> str:
    """An imported case has no suite, and goes by the first word of its name."""
    return case.suite or re.split(r"(?<=.)[_/ ]", case.name)[0]


def fullest_start(table: SeriesTable, nights: Sequence[date]) -> date:
    """Where a young history starts from. Its very first night may have tried only a few cases."""

    def figures(night: date) -> int:
        return len(np.unique(table.points.owners[table.points.on(table.night_numbers[night])]))

    return max(nights[:FIRST_NIGHTS], key=figures)


def points_on(judge: Judge, line: str, night: date) -> Ints:
    """The points that stand for a night of a branch, in ascending order. `judge` knows what that night did.

    They are those of its last days. A series that has none there gives its last, until it is due again.
    """
    table, today = judge.table, night.toordinal()
    rows, nights = table.points, table.order.nights
    recent = range(bisect_left(nights, night - SLOWEST_PACE), bisect_right(nights, night))
    points = np.concatenate([rows.on(number) for number in recent])
    if line:
        points = points[np.isin(rows.runs[points], [n for n, run in table.runs.items() if run.line == line])]
    points = points[~np.isin(points, [*chain(*judge.refuted.values())])]
    series, days = rows.owners[points], table.order.days[rows.stops[points]]
    last = _greatest(days, series)
    before_last = _greatest(np.where(days < last, days, 0), series)
    is_not_due = (days == last) & (before_last > 0) & (today - last < last - before_last)
    return _at_the_present_level(judge, np.sort(points[(today - days < END_DAYS) | is_not_due]))


def _at_the_present_level(judge: Judge, points: Ints) -> Ints:
    """Leave out the points before an incident's step, where they would outvote those after it."""
    steps = np.sort([point for span in judge.spans for point in (span.first, span.next_first)])
    series, levels = judge.table.points.owners[points], np.searchsorted(steps, points, "right")
    is_present = levels == _greatest(levels, series)
    is_majority = 2 * np.bincount(series, is_present) > np.bincount(series)
    found: Ints = points[is_present | is_majority[series]]
    return found


def _greatest(values: Ints, groups: Ints) -> Ints:
    """For each value, the greatest of its group. None may be negative."""
    greatest = np.zeros(groups.max(initial=0) + 1, np.int64)
    np.maximum.at(greatest, groups, values)
    return greatest[groups]


def medians(table: SeriesTable, points: Ints) -> tuple[Ints, Floats]:
    """The series that have any of these points, and the median of each."""
    points = points[np.lexsort((table.values[points], table.points.owners[points]))]
    series, firsts, counts = np.unique(table.points.owners[points], return_index=True, return_counts=True)
    values = table.values[points]
    return series, (values[firsts + (counts - 1) // 2] + values[firsts + counts // 2]) / 2


def between(table: SeriesTable, old_points: Ints, new_points: Ints) -> Net:
    """A figure of zero or less has no ratio, and is in no mean. Nor is a loss, whose fall may be a fault."""
    old, new = _levels(table, old_points), _levels(table, new_points)
    paired = [key for key in new if key in old]
    ratios: defaultdict[tuple[str, str, str, Better], list[float]] = defaultdict(list)
    for key in paired:
        if old[key] > 0 and new[key] > 0 and key.metric.name not in SECONDARY and not key.metric.is_loss:
            group = key.testbed.name, family(key.case), key.metric.name, key.metric.better
            ratios[group].append(new[key] / old[key])
    changes = [NetChange(*group, len(own), geometric_mean(own)) for group, own in sorted(ratios.items())]
    before, after, both = (
        {CaseName(key.testbed.name, key.case.name) for key in keys} for keys in (old, new, paired)
    )
    return Net(
        changes=sorted(changes, key=lambda each: -each.worsening),
        came=sorted(after - before),
        went=sorted(before - after),
        unlike=sorted((before & after) - both),
        has_several_testbeds=len({each.testbed for each in before | after}) > 1,
    )


def _levels(table: SeriesTable, points: Ints) -> Mapping[SeriesKey, float]:
    series, values = medians(table, points)
    return {table.keys[number]: value for number, value in zip(series.tolist(), values.tolist(), strict=True)}


def fate(incident: Incident, began: Place, side: Callable[[Place], int]) -> Fate | None:
    """What the incident did between two ends, if anything.

    `began` is where it counts as having begun.
    `side` is -1 for a place up to the first end, 0 for one up to the second, and 1 for a later one.
    """
    if (incident.state == "dismissed" and incident.ending != "unmeasured") or side(began) > 0:
        return None
    if incident.kind == "rounding":
        return None
    if (returned := incident.returned) and side(returned) <= 0:
        return "won_back" if side(returned) == 0 and incident.kind == "regression" else None
    has_begun = side(began) == 0
    if incident.state == "accepted" and incident.closed_on:
        return "accepted" if has_begun or side(Place(incident.closed_on, "")) == 0 else None
    if not has_begun:
        return None
    return "gained" if incident.kind == "improvement" else "lost"
