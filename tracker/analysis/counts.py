"""Which counts have moved: since the last night, or between two commits."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice, pairwise

import numpy as np

from tracker.analysis import floors
from tracker.analysis.arrays import Ints
from tracker.analysis.series import SeriesTable
from tracker.domain.work import CountChange, Counts

STEADY = 3  # results. A count that has moved twice within so many wobbles, and is no news.


def moved_tonight(table: SeriesTable, night: date) -> Iterator[CountChange]:
    results = table.results
    has_counts = np.array([bool(each.counts) for each in table.outcomes], bool)
    number = table.night_numbers.get(night, -1)
    tonight = results.on(number)
    for case in np.unique(results.owners[tonight[has_counts[results.outcomes[tonight]]]]).tolist():
        rows = results.of(case, number)
        rows = rows[has_counts[results.outcomes[rows]]]
        is_tonight = results.nights[rows] == number
        if not is_tonight[-1]:
            continue  # Tonight's is an older commit.
        yield from _moved_at(table, rows[~is_tonight], table.outcome(results, rows[-1]).counts or {}, case)


def has_more_work(table: SeriesTable, point: int) -> bool:
    """Whether the point is a speed, and a count of its step is higher than in the result before it.

    It goes by the results, since a point that trials have refuted is no longer in its series.
    """
    points, results = table.points, table.results
    series, counted = points.owners[point], table.outcome(points, point).counts
    if not counted or floors.family(table.keys[series].metric) != "speed":
        return False
    case = table.cases_of_series[series]
    rows = results.of(case, points.nights[point])
    is_before = (results.ranks[rows] < points.ranks[point]) & ~table.is_disturbed[results.outcomes[rows]]
    changes = _moved_at(table, rows[is_before], counted, case)
    return any(each.after > each.before for each in changes)


def _moved_at(table: SeriesTable, rows_before: Ints, counted: Counts, case: int) -> Iterator[CountChange]:
    every = (table.outcome(table.results, row).counts for row in rows_before[::-1])
    newest_first = list(islice(filter(None, every), STEADY + 1))
    for name, after in counted.items():
        values = [each[name] for each in newest_first if name in each]
        if values and values[0] != after and sum(one != other for one, other in pairwise(values)) < 2:
            yield CountChange(table.cases[case].case.name, name, values[0], after)


def moved(case: str, before: Sequence[Counts], after: Sequence[Counts]) -> list[CountChange]:
    """The counts on which each side's trials agree, and the two sides do not. The largest move is first."""
    found = []
    for name in after[0] if before and after else ():
        old, new = ({each.get(name, -1) for each in side} for side in (before, after))
        if len(old) == len(new) == 1 and old != new and -1 not in old:
            found.append(CountChange(case, name, *old, *new))
    return sorted(found, key=lambda each: min(each.before, each.after) / max(each.before, each.after, 1))
