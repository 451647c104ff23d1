"""Regroup the branches' series tables by case, by night and by commit, as the dashboard's views read them."""

from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np

from tracker.analysis import net
from tracker.analysis.dashboard import cases, commits
from tracker.analysis.dashboard.layout import Layout, Shown
from tracker.analysis.judge import Judge
from tracker.analysis.night import Nights, last_rows
from tracker.domain.dashboard import BranchData, DashboardData, NightFigures


def build(branches: Sequence[Nights], events: Mapping[int, Sequence[tuple[date, str]]]) -> DashboardData:
    """The main branch comes first."""
    layout = Layout(branches)
    found = [
        BranchData(
            nights=each.nights.nights,
            start=net.fullest_start(each.table, [night.night for night in each.nights.nights]),
            fork=each.fork,
            cases=cases.histories(layout, each),
            figures=_figures(layout, each),
        )
        for each in layout.branches
    ]
    return DashboardData(
        branches=found,
        stops=layout.stops,
        cases=layout.shown_cases(),
        commits=commits.results(layout),
        comparing=commits.shared(layout, found[0]),
        events=events,
    )


def _figures(layout: Layout, shown: Shown) -> list[NightFigures]:
    """A metric that a night did not measure keeps its last figure, and has no baseline."""
    nights, count = shown.nights, len(layout.tracks)
    values, found = np.full(count, np.nan), []
    judge = Judge(shown.table, nights.nights[0].incidents)
    for night, judged in zip(nights.nights, nights.judged, strict=True):
        tracks = layout.tracks_of(shown, judged.points)
        rows = last_rows(shown.table, judged, tracks)
        values, baselines, marks = values.copy(), np.full(count, np.nan), np.zeros(count, np.int64)
        values[tracks[rows]], baselines[tracks[rows]] = judged.values[rows], judged.baselines[rows]
        marks[tracks[rows]] = cases.marks_of_points(judged)[rows]
        judge.learn(each for each in night.incidents if each.id in night.changed)
        series, levels = net.medians(shown.table, net.points_on(judge, nights.line, night.night))
        is_shown = layout.track_of_series[shown.series[series]] >= 0
        found.append(
            NightFigures(
                values, baselines, cases.spelled(marks), shown.series[series[is_shown]], levels[is_shown]
            )
        )
    return found
