"""Each night's figures, for the last columns of the grid."""

import numpy as np

from tracker.analysis.dashboard.layout import Layout
from tracker.analysis.dashboard.points import JudgedPoints
from tracker.analysis.detect.partition import Ints
from tracker.analysis.judge import WORSE
from tracker.analysis.series import grouped
from tracker.domain.dashboard import NightFigures


def figures(layout: Layout, points: JudgedPoints) -> list[NightFigures]:
    """A metric that a night did not measure keeps its last figure, and has no baseline."""
    values, judged = np.full(len(layout.tracks), np.nan), points.judged
    found = []
    for rows in grouped(points.columns, len(layout.nights)):
        shown = _one_for_each_track(points, rows)
        tracks = points.tracks[shown]
        values, baselines = values.copy(), np.full(len(layout.tracks), np.nan)
        values[tracks], baselines[tracks] = points.values[shown], judged.baselines[shown]
        worse = rows[(judged.verdicts[rows] == WORSE) & judged.is_judged[rows]]
        deciding = np.concatenate([rows[judged.is_judged[rows]][:1], worse])
        keys = (layout.tracked.table.keys[number] for number in points.series[deciding])
        trends = {
            key: judged.trend(row, float(points.values[row])) for key, row in zip(keys, deciding, strict=True)
        }
        found.append(NightFigures(values, baselines, trends))
    return found


def _one_for_each_track(points: JudgedPoints, rows: Ints) -> Ints:
    """Of a night's several points, the one that gives the cell its mark: the worst, or else the furthest."""
    if np.bincount(points.tracks[rows], minlength=1).max() <= 1:
        return rows
    distances = np.nan_to_num(np.abs(points.values[rows] - points.judged.baselines[rows]))
    rows = rows[np.lexsort((distances, points.marks[rows], points.tracks[rows]))]
    last: Ints = rows[np.diff(points.tracks[rows], append=-1) != 0]
    return last
