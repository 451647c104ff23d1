"""What a comparison of any two commits needs.

There are too many pairs to judge beforehand. So each figure carries the judge's band and floor, and the page
is left with the arithmetic of `judge.widths`.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from tracker.analysis import judge
from tracker.analysis.arrays import Floats, Ints
from tracker.analysis.attempts import latest_attempts
from tracker.analysis.dashboard.layout import Layout, Shown
from tracker.analysis.net import END_DAYS
from tracker.analysis.series import grouped
from tracker.domain.dashboard import (
    BranchData,
    CommitFigures,
    CommitResults,
    Comparing,
    Refuted,
    Step,
    Stretch,
)
from tracker.domain.results import UNMEASURED, Run
from tracker.domain.series import CaseKey


class _Points(NamedTuple):
    commits: Ints
    figures: CommitFigures


def shared(layout: Layout, data: BranchData) -> Comparing:
    """`data` is the main branch's."""
    main = layout.branches[0]
    table, latest = main.table, main.nights.judge
    series, stops = table.points.owners, table.points.stops
    steps = [
        Step(int(main.series[series[point]]), int(stops[point]), span.half_step)
        for span in latest.spans
        for point in (span.first, span.end)
        if point < span.series_end
    ]
    curves: dict[int, list[Stretch]] = {number: [] for number in main.series[table.has_curves].tolist()}
    for span in latest.spans:
        if span.first < span.series_end and table.has_curves[series[span.first]]:
            end = int(stops[span.changed_until]) if span.changed_until < span.series_end else None
            curves[int(main.series[series[span.first]])].append(Stretch(int(stops[span.first]), end))
    refuted = [
        Refuted(
            shown.table.place(shown.table.points, point).sha,
            int(shown.series[shown.table.points.owners[point]]),
            incident,
        )
        for shown in layout.branches
        for incident, points in shown.nights.judge.refuted.items()
        for point in points
    ]
    return Comparing(
        cases=layout.case_of_form,
        hardware=[key.testbed.fingerprint for key in layout.forms],
        forms=[layout.forms[CaseKey(key.testbed, key.case)] for key in layout.series],
        tracks=layout.track_of_series,
        outcomes=[outcome for shown in layout.branches for outcome in shown.table.outcomes],
        floors=[floor for shown in layout.branches for floor in shown.table.thresholds],
        steps=steps,
        curves=curves,
        refuted=refuted,
        gone=_gone(layout, data),
    )


def _gone(layout: Layout, data: BranchData) -> dict[int, int]:
    """The cases with no result for some days, and for longer than their own pace; with their last stops."""
    main, keys, today = layout.branches[0], list(layout.series), data.nights[-1].night
    present = {(keys[n].testbed.name, keys[n].case.name) for n in data.figures[-1].series.tolist()}
    found = {}
    for number, (name, rows) in enumerate(zip(layout.cases, layout.results_by_case(main), strict=True)):
        if len(rows) and name not in present:
            last = int(main.stop_of_run[main.table.results.runs[rows[-1]]])
            if (today - layout.stops[last].night).days >= END_DAYS:
                found[number] = last
    return found


def results(layout: Layout) -> Iterator[CommitResults]:
    """They come in the order of the layout's commits."""
    main, *others = layout.branches
    first_floors = accumulate(len(shown.table.thresholds) for shown in layout.branches)
    positions = main.table.points.stops[main.judged.points].astype(float)
    sides = [_points(layout, main, main.judged.bands, positions, 0)]
    sides += [_of_branch(layout, shown, first) for shown, first in zip(others, first_floors, strict=False)]
    every = CommitFigures(*map(np.concatenate, zip(*(side.figures for side in sides), strict=True)))
    rows_of_commit = grouped(np.concatenate([side.commits for side in sides]), len(layout.shas))
    runs: defaultdict[str, list[Run]] = defaultdict(list)
    for shown in layout.branches:
        own = (run for run_id, run in shown.table.runs.items() if shown.stop_of_run[run_id] >= 0)
        for run in latest_attempts(own):
            runs[run.revision.sha].append(run)
    for sha, rows, (forms, outcomes) in zip(layout.shas, rows_of_commit, _endings(layout), strict=True):
        figures = CommitFigures(*(column[rows] for column in every))
        yield CommitResults(sha, runs[sha], forms, outcomes, _one_for_each_series(figures))


def _of_branch(layout: Layout, shown: Shown, first_floor: int) -> _Points:
    """A branch's figure is judged as if it came just after the main branch's last one up to its night."""
    table, rows, points = layout.branches[0].table, shown.table.points, shown.judged.points
    bands = judge.Bands._make(column.copy() for column in shown.judged.bands)
    positions, previous = np.full(len(points), -1.0), np.full(len(points), -1)
    for key, own in zip(shown.table.keys, grouped(rows.owners[points], len(shown.series)), strict=True):
        if key in table.series_numbers and len(tracked := table.points.of(table.series_numbers[key])):
            days = np.maximum.accumulate(table.order.days[table.points.stops[tracked]])
            earlier = np.searchsorted(days, shown.table.order.days[rows.stops[points[own]]], "right")
            previous[own] = np.where(earlier > 0, tracked[earlier - 1], -1)
    follows = previous >= 0
    for column, after in zip(bands, judge.bands_at(table, previous[follows], with_own=True), strict=True):
        column[follows] = after
    positions[follows] = table.points.stops[previous[follows]] + 0.5
    return _points(layout, shown, bands, positions, first_floor)


def _points(layout: Layout, shown: Shown, bands: judge.Bands, positions: Floats, first_floor: int) -> _Points:
    table, points = shown.table, shown.judged.points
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
    for shown in layout.branches:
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
