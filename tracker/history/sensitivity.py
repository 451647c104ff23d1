"""What the next night could see of each series that is still measured."""

from dataclasses import replace

import numpy as np

from tracker.analysis import sensitivity
from tracker.analysis.judge import Judge
from tracker.analysis.series import RECENT
from tracker.domain.decisions import is_retired
from tracker.domain.sensitivity import Sensitivity
from tracker.store import samples
from tracker.store.database import Connection

SAMPLED = 5  # points, whose trials say where the noise comes from


def of_every_series(connection: Connection, known: Judge) -> list[Sensitivity]:
    """A series that has several forms is given in the one that was measured last."""
    table = known.table
    rows, latest = table.points, len(table.order.nights) - 1
    newest = {}
    for series in np.flatnonzero(table.is_watched & ~table.has_curves & (np.diff(rows.starts) > 0)).tolist():
        (testbed, case, metric), last = table.keys[series], int(rows.starts[series + 1]) - 1
        is_gone = is_retired(table.decisions, table.order.nights[latest], testbed.name, case)
        if not is_gone and latest - rows.nights[last] < RECENT:
            newest[rows.nights[last], testbed.name, case.name, metric.name] = last
    by_name = {key[1:]: last for key, last in sorted(newest.items())}
    points = np.array([last for _, last in sorted(by_name.items())], np.int64)
    found = []
    for each in sensitivity.of_next_night(known, points):
        own = rows.of(table.series_numbers[each.key])
        runs = (
            []
            if each.sees_its_floor
            else [run for run in rows.runs[own[-SAMPLED:]].tolist() if table.is_our_own[run]]
        )
        nights = samples.by_trial(connection, runs, each.key.case, each.key.metric.name)
        found.append(replace(each, remedy=sensitivity.remedy(each, len(own), nights)))
    return found
