"""Regroup the series table by case, by night and by commit, as the dashboard's views read it."""

from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np

from tracker.analysis.dashboard import cases, commits
from tracker.analysis.dashboard.layout import Layout
from tracker.analysis.night import Nights, last_rows
from tracker.analysis.series import SeriesTable
from tracker.domain.dashboard import DashboardData, NightFigures


def build(
    nights: Nights, branches: SeriesTable, events: Mapping[int, Sequence[tuple[date, str]]]
) -> DashboardData:
    """`branches` holds the results of every other branch."""
    layout = Layout(nights, branches)
    return DashboardData(
        nights=nights.nights,
        stops=layout.stops,
        cases=cases.histories(layout),
        figures=_figures(layout, nights),
        commits=commits.results(layout),
        comparing=commits.shared(layout, nights.judge),
        events=events,
    )


def _figures(layout: Layout, nights: Nights) -> list[NightFigures]:
    """A metric that a night did not measure keeps its last figure, and has no baseline."""
    values, found = np.full(len(layout.tracks), np.nan), []
    for judged in nights.judged:
        tracks = layout.tracks_of(judged.points)
        rows = last_rows(nights.table, judged, tracks)
        values, baselines = values.copy(), np.full(len(layout.tracks), np.nan)
        values[tracks[rows]], baselines[tracks[rows]] = judged.values[rows], judged.baselines[rows]
        found.append(NightFigures(values, baselines))
    return found
