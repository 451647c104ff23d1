"""What a comparison of any two commits needs.

There are too many pairs to judge beforehand. So each figure carries the judge's band and floor, and the page
is left with the arithmetic of `judge.widths`.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from tracker.analysis import judge
from tracker.analysis.arrays import Floats, Ints
from tracker.analysis.attempts import latest_attempts
from tracker.analysis.dashboard.layout import Layout, Shown
from tracker.analysis.series import grouped
from tracker.domain.dashboard import CommitFigures, CommitResults, Comparing, Refuted, Step
from tracker.domain.results import UNMEASURED, Run
from tracker.domain.series import CaseKey


class _Points(NamedTuple):
    commits: Ints
    figures: CommitFigures


def shared(layout: Layout, latest: judge.Judge) -> Comparing:
    table, others = layout.tracked.table, layout.others.table
    series, stops = table.points.owners, table.points.stops
    steps = [
        Step(int(layout.tracked.series[series[point]]), int(stops[point]), span.half_step)
        for span in latest.spans
        for point in (span.first, span.end)
        if point < span.series_end
    ]
    refuted = [
        Refuted(table.place(table.points, point).sha, int(layout.tracked.series[series[point]]), incident)
        for incident, points in latest.refuted.items()
        for point in points
    ]
    return Comparing(
        cases=layout.case_of_form,
        hardware=[key.testbed.fingerprint for key in layout.forms],
        forms=[layout.forms[CaseKey(key.testbed, key.case)] for key in layout.series],
        tracks=layout.track_of_series,
        outcomes=[*table.outcomes, *others.outcomes],
        floors=[*table.thresholds, *others.thresholds],
        steps=steps,
        refuted=refuted,
    )


def results(layout: Layout) -> Iterator[CommitResults]:
    """They come in the order of the layout's commits."""
    count = len(layout.shas)
    sides = [_of_tracked(layout), _of_branches(layout)]
    rows_of_points = zip(*(grouped(side.commits, count) for side in sides), strict=True)
    runs: defaultdict[str, list[Run]] = defaultdict(list)
    for shown in (layout.tracked, layout.others):
        own = (run for run_id, run in shown.table.runs.items() if shown.stop_of_run[run_id] >= 0)
        for run in latest_attempts(own):
            runs[run.revision.sha].append(run)
    for sha, rows, (forms, outcomes) in zip(layout.shas, rows_of_points, _endings(layout), strict=True):
        columns = zip(sides[0].figures, sides[1].figures, strict=True)
        figures = CommitFigures(*(np.concatenate([one[rows[0]], other[rows[1]]]) for one, other in columns))
        yield CommitResults(sha, runs[sha], forms, outcomes, _one_for_each_series(figures))


def _of_tracked(layout: Layout) -> _Points:
    shown, points = layout.tracked, layout.judged.points
    return _points(
        layout, shown, points, layout.judged.bands, shown.table.points.stops[points].astype(float), 0
    )


def _of_branches(layout: Layout) -> _Points:
    """A branch's figure is judged as if it came just after the tracked branch's last one up to its night."""
    table, shown = layout.tracked.table, layout.others
    rows = shown.table.points
    bands, positions = judge.bands_at(shown.table, shown.points), np.full(len(shown.points), -1.0)
    previous = np.full(len(shown.points), -1)
    for key, own in zip(shown.table.keys, grouped(rows.owners[shown.points], len(shown.series)), strict=True):
        if key in table.series_numbers and len(tracked := table.points.of(table.series_numbers[key])):
            days = np.maximum.accumulate(table.order.days[table.points.stops[tracked]])
            earlier = np.searchsorted(days, shown.table.order.days[rows.stops[shown.points[own]]], "right")
            previous[own] = np.where(earlier > 0, tracked[earlier - 1], -1)
    follows = previous >= 0
    for column, after in zip(bands, judge.bands_at(table, previous[follows], with_own=True), strict=True):
        column[follows] = after
    positions[follows] = table.points.stops[previous[follows]] + 0.5
    return _points(layout, shown, shown.points, bands, positions, len(table.thresholds))


def _points(
    layout: Layout, shown: Shown, points: Ints, bands: judge.Bands, positions: Floats, first_floor: int
) -> _Points:
    table = shown.table
    figures = CommitFigures(
        series=shown.series[table.points.owners[points]],
        values=table.values[points],
        positions=positions,
        up=bands.up,
        down=bands.down,
        is_ratio=bands.is_ratio,
        floors=table.threshold_numbers[points] + first_floor,
    )
    return _Points(layout.commit_of_stop[shown.stop_of_run[table.points.runs[points]]], figures)


def _one_for_each_series(figures: CommitFigures) -> CommitFigures:
    """A commit that was measured several times gives its median, with the band of its last point."""
    if (np.diff(figures.series) > 0).all():
        return figures
    order = np.lexsort((figures.positions, figures.series))
    lasts = np.flatnonzero(np.diff(figures.series[order], append=-1) != 0)
    values, ends = figures.values[order].tolist(), (lasts + 1).tolist()
    medians = [median(values[start:end]) for start, end in pairwise([0, *ends])]
    return CommitFigures(*(column[order[lasts]] for column in figures))._replace(values=np.array(medians))


def _endings(layout: Layout) -> Iterator[tuple[Ints, Ints]]:
    """For each commit, its forms and how each last ended. A measurement counts before a skip."""
    commits, forms, outcomes = [], [], []
    is_measured: list[bool] = []
    for shown in (layout.tracked, layout.others):
        rows = shown.table.results
        commits.append(layout.commit_of_stop[shown.stop_of_run[rows.runs[shown.results]]])
        forms.append(shown.forms[rows.owners[shown.results]])
        outcomes.append(rows.outcomes[shown.results] + len(is_measured))
        is_measured += [each.status not in UNMEASURED for each in shown.table.outcomes]
    form, outcome, counts = np.concatenate(forms), np.concatenate(outcomes), np.array(is_measured, bool)
    for own in grouped(np.concatenate(commits), len(layout.shas)):
        own = own[layout.case_of_form[form[own]] >= 0]
        own = own[np.lexsort((counts[outcome[own]], form[own]))]
        last = own[np.diff(form[own], append=-1) != 0]
        yield form[last], outcome[last]
