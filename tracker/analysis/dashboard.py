"""Turn runs, which hold a night each, into chronicles, which hold a case each."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from tracker.analysis import baselines, floors, grid, stops
from tracker.analysis.baselines import Episode, Ints
from tracker.analysis.detect.partition import Floats
from tracker.analysis.window import conditions, differing
from tracker.domain.archive import Archive, Chronicle, Differences, Lapse, Standing, Stop, Track
from tracker.domain.incidents import Incident, Member
from tracker.domain.metrics import Metric
from tracker.domain.results import UNMEASURED, Result, Run, Status, is_sha
from tracker.domain.rules import Floor

Seen = tuple[int, Run, Result]  # with the number of its stop
Era = tuple[str, str]  # the testbed's fingerprint and the case's identity
Involved = tuple[Incident, Member]


def build(runs: Sequence[Run], incidents: Sequence[Incident], settings: Mapping[str, Floor]) -> Archive:
    """`runs` are by night, one for each commit and testbed."""
    ordered = stops.in_order(runs, incidents)
    number = {key: n for n, key in enumerate(ordered)}
    seen: defaultdict[tuple[str, str], list[Seen]] = defaultdict(list)
    environments: defaultdict[str, dict[str, Mapping[str, str]]] = defaultdict(dict)
    for run in sorted(runs, key=lambda run: number[stops.key_of(run)]):
        stop, testbed = number[stops.key_of(run)], run.testbed.name
        environments[run.revision.sha][testbed] = run.environment
        for result in run.results:
            seen[testbed, result.case.name].append((stop, run, result))
    involved: defaultdict[tuple[str, str], list[Involved]] = defaultdict(list)
    for incident in (each for each in incidents if each.state != "dismissed"):
        for member in incident.members:
            involved[incident.testbed, member.case].append((incident, member))
    axis = _Axis(list(ordered.values()))
    chronicles = [
        _chronicle(results, involved[key], axis, settings)
        for key, results in seen.items()
        if any(result.status is not Status.SKIPPED for *_, result in results)
    ]
    return Archive(axis.nights, axis.stops, chronicles, environments)


class _Points(NamedTuple):
    stops: Ints
    eras: Ints
    values: Floats


@dataclass
class _Axis:
    stops: Sequence[Stop]

    def __post_init__(self) -> None:
        tracked = [stop for stop in self.stops if not stop.branch]
        self.tracked = len(tracked)
        self.nights = sorted({stop.night for stop in tracked})
        self.days = np.array([stop.night.toordinal() for stop in tracked], np.int64)
        self.columns = np.searchsorted([night.toordinal() for night in self.nights], self.days)

    def index(self, own: Ints, night: date, sha: str) -> int:
        """Among one series' stops: of the first at this place, or else after it."""
        same = np.flatnonzero(self.days[own] == night.toordinal())
        found = (
            int(n)
            for n in same
            if self.stops[own[n]].revision.sha[: len(sha) if is_sha(sha) else None] == sha
        )
        return next(found, self.first_after(own, night))

    def first_after(self, own: Ints, night: date, days: int = 1) -> int:
        later = np.flatnonzero(self.days[own] >= night.toordinal() + days)
        return int(later[0]) if len(later) else len(own)


def _chronicle(
    seen: list[Seen], involved: list[Involved], axis: _Axis, settings: Mapping[str, Floor]
) -> Chronicle:
    eras: dict[Era, int] = {}
    metrics, figures = _figures(seen)
    stops_of = np.array([stop for stop, _, _ in seen])
    eras_of = np.array(
        [eras.setdefault((r.testbed.fingerprint, s.case.identity), len(eras)) for _, r, s in seen]
    )
    tracked = [each for each in seen if each[0] < axis.tracked]
    measured = [each for each in tracked if each[2].status not in UNMEASURED]
    _, run, last = (measured or seen)[-1]
    tracks = []
    for metric, values in zip(metrics, figures.T, strict=True):
        has = ~np.isnan(values) & (stops_of < axis.tracked)
        points = _Points(stops_of[has], eras_of[has], values[has])
        floor = floors.floor_of(metric, float(points.values[-1]) if has.any() else 0, last, settings)
        tracks.append(_track(metric, points, _involving(metric, involved, eras), floor, axis))
    lapses = [
        Lapse(stop, r.status, r.reason)
        for stop, _, r in tracked
        if r.status is not Status.OK or r.is_disturbed
    ]
    nights = axis.columns[[each.stop for each in lapses]]
    marks = grid.by_night(grid.of_lapses(each.status for each in lapses), nights, len(axis.nights))
    standings = _standings(seen, eras_of.tolist(), figures)
    return Chronicle(run.testbed.name, last.case, tracks, lapses, _changes(measured), marks, standings)


def _figures(seen: list[Seen]) -> tuple[list[Metric], Floats]:
    """A row for each result and a column for each metric, with NaN where there is no trusted figure."""
    metrics: dict[tuple[str, str], Metric] = {}
    columns: defaultdict[tuple[str, str], list[float]] = defaultdict(lambda: [math.nan] * len(seen))
    for row, (_, _, result) in enumerate(seen):
        for point in result.trusted_points:
            metrics[name := (point.metric.name, point.metric.unit)] = point.metric
            columns[name][row] = point.value
    return list(metrics.values()), np.array(list(columns.values())).reshape(len(columns), len(seen)).T


def _involving(metric: Metric, involved: list[Involved], eras: dict[Era, int]) -> list[tuple[int, Involved]]:
    return [
        (eras[incident.fingerprint, member.identity], (incident, member))
        for incident, member in involved
        if member.metric == metric and (incident.fingerprint, member.identity) in eras
    ]


def _track(
    metric: Metric, points: _Points, involved: list[tuple[int, Involved]], floor: Floor, axis: _Axis
) -> Track:
    own, eras, values = points
    if not len(own):
        return Track(metric)
    episodes = [
        episode
        for era, each in involved
        if (episode := _episode(*each, own, np.flatnonzero(eras == era), axis))
    ]
    levels = baselines.baselines(values, axis.days[own], eras, episodes)
    shares, amounts = baselines.band(values, eras, episodes, floor)
    widths = np.maximum(shares * np.abs(levels), amounts)
    verdicts = marks = ""
    if metric.name not in floors.UNWATCHED:
        each_point = grid.of_changes(metric, values, levels, widths, episodes)
        verdicts, marks = (
            grid.spelled(each_point),
            grid.by_night(each_point, axis.columns[own], len(axis.nights)),
        )
    return Track(
        metric=metric,
        stops=own.tolist(),
        values=values.tolist(),
        baselines=levels.tolist(),
        widths=widths.tolist(),
        verdicts=verdicts,
        breaks=(np.flatnonzero(eras[1:] != eras[:-1]) + 1).tolist(),
        band=(float(shares.min()), float(amounts.min())),
        marks=marks,
    )


def _episode(incident: Incident, member: Member, own: Ints, of_era: Ints, axis: _Axis) -> Episode | None:
    if member.before is None or member.after is None or not len(of_era):
        return None
    first, end = max(axis.index(own, member.bad.night, member.bad.sha), int(of_era[0])), int(of_era[-1]) + 1
    taken = incident.confirmed_on if incident.kind == "improvement" else incident.closed_on
    stays = not member.ended_on and taken is not None
    if first >= end:
        return None
    if member.ended_on:
        end = min(end, axis.first_after(own, member.ended_on, days=0))
    elif taken:
        end = min(end, axis.first_after(own, taken, days=int(incident.kind == "improvement")))
    return Episode(first, max(first, end), member.before, member.after, stays)


def _changes(own: list[Seen]) -> list[tuple[int, Differences]]:
    found = []
    for (_, old_run, old), (stop, run, new) in pairwise(own):
        changed: Differences = ()
        if old_run.environment != run.environment or old.details is not new.details:
            changed = differing(conditions(old_run, old), conditions(run, new))
        if old_run.testbed.fingerprint != run.testbed.fingerprint:
            changed += (("hardware", old_run.testbed.fingerprint or "–", run.testbed.fingerprint or "–"),)
        if old.case.identity != new.case.identity:
            changed += (("definition", old.case.identity[:7] or "–", new.case.identity[:7] or "–"),)
        if changed:
            found.append((stop, changed))
    return found


def _standings(seen: list[Seen], eras: list[int], figures: Floats) -> dict[str, Standing]:
    """A commit that was measured several times gives its median, in the era that it was last measured in."""
    rows_of: defaultdict[str, list[int]] = defaultdict(list)
    for row, (_, run, result) in enumerate(seen):
        if result.status not in UNMEASURED:
            rows_of[run.revision.sha].append(row)
    found, values = {}, figures.tolist()
    for sha, rows in rows_of.items():
        last, own = rows[-1], values[rows[-1]]
        if len(rows) > 1:
            columns = zip(*(values[row] for row in rows if eras[row] == eras[last]), strict=True)
            own = [median(list(filter(math.isfinite, column)) or column) for column in columns]
        found[sha] = Standing(seen[last][2].status, eras[last], own)
    return found
