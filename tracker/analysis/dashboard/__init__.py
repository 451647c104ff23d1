"""Regroup the series table by case, by night and by commit, as the dashboard's views read it."""

from collections.abc import Mapping, Sequence
from datetime import date

from tracker.analysis.dashboard import cases, commits, nights
from tracker.analysis.dashboard.layout import Layout
from tracker.analysis.dashboard.points import JudgedPoints
from tracker.analysis.series import SeriesTable
from tracker.domain.dashboard import DashboardData
from tracker.domain.incidents import Incident


def build(
    table: SeriesTable,
    branches: SeriesTable,
    first: date,
    changed: Mapping[date, Sequence[Incident]],
    incidents: Sequence[Incident],
) -> DashboardData:
    """Show the nights from `first` on. `branches` holds the results of every other branch.

    `changed` has the incidents that were new or changed on each night. `incidents` has all as they are now.
    """
    layout = Layout(table, branches, first, incidents)
    points = JudgedPoints(layout, changed)
    return DashboardData(
        nights=layout.nights,
        stops=layout.stops,
        cases=cases.histories(layout, points),
        figures=nights.figures(layout, points),
        commits=commits.results(layout, points),
        comparing=commits.shared(layout, incidents),
    )
