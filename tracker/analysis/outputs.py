"""Which cases compute something else than they did at their last measurement."""

from collections.abc import Iterator
from datetime import date
from itertools import pairwise

import numpy as np

from tracker.analysis.series import SeriesTable
from tracker.domain.outputs import DIGEST, OutputChange

HABIT = 3  # changes in a row, after which an output counts as not repeatable


def changed_tonight(table: SeriesTable, night: date) -> Iterator[OutputChange]:
    results = table.results
    has_digest = np.array([DIGEST in each.details for each in table.outcomes], bool) & table.is_ok
    number = table.night_numbers.get(night, -1)
    tonight = results.on(number)
    for case in np.unique(results.owners[tonight[has_digest[results.outcomes[tonight]]]]).tolist():
        rows = results.of(case, number)
        rows = rows[has_digest[results.outcomes[rows]]].tolist()
        in_a_row = 0
        for old, new in pairwise(rows):
            before, after = (table.outcome(results, row).details[DIGEST] for row in (old, new))
            in_a_row = in_a_row + 1 if before != after else 0
            if in_a_row and results.nights[new] == number:
                good, bad = (table.place(results, row).sha for row in (old, new))
                yield OutputChange(table.cases[case].case.name, good, bad, is_habit=in_a_row > HABIT)
