"""Which counts have moved: since the last night, or between two commits."""

from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np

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
        earlier = [table.outcome(results, row).counts or {} for row in rows[~is_tonight][-STEADY - 1 :]]
        for name, after in (table.outcome(results, rows[-1]).counts or {}).items():
            values = [each[name] for each in earlier if name in each]
            if values and values[-1] != after and np.count_nonzero(np.diff(values)) < 2:
                yield CountChange(table.cases[case].case.name, name, values[-1], after)


def moved(case: str, before: Sequence[Counts], after: Sequence[Counts]) -> list[CountChange]:
    """The counts on which each side's trials agree, and the two sides do not. The largest move is first."""
    found = []
    for name in after[0] if before and after else ():
        old, new = ({each.get(name, -1) for each in side} for side in (before, after))
        if len(old) == len(new) == 1 and old != new and -1 not in old:
            found.append(CountChange(case, name, *old, *new))
    return sorted(found, key=lambda each: min(each.before, each.after) / max(each.before, each.after, 1))
