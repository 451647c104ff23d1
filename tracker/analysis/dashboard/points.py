"""The baseline, the noise band and the mark of every point of the tracked branch."""

from collections.abc import Mapping, Sequence
from datetime import date

from tracker.analysis import grid, judge
from tracker.analysis.dashboard.layout import Layout
from tracker.domain.incidents import Incident


class JudgedPoints:
    """Each point is judged as on its own night, so no later night changes what an earlier one shows."""

    def __init__(self, layout: Layout, changed: Mapping[date, Sequence[Incident]]) -> None:
        shown = layout.tracked
        table, points = shown.table, shown.points
        self.values = table.values[points]
        self.series = table.points.owners[points]
        self.tracks = layout.track_of_series[shown.series][self.series]
        self.stops = shown.stop_of_run[table.points.runs[points]]
        self.columns = layout.columns[self.stops]
        self.judged, self.bands = judge.night_by_night(table, changed, points)
        self.marks = grid.of_points(self.values, self.judged)
