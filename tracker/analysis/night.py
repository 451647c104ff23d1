"""What a night's report shows beside its incidents: baselines, derived checks, and what is absent."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import pairwise
from statistics import median, median_low

from tracker.analysis.detect.changes import FEWEST
from tracker.analysis.shifts import RECENT
from tracker.analysis.window import Entry, Window, index_of, ordered
from tracker.domain import units
from tracker.domain.day import Derived, Gaps, SeriesKey, Trend
from tracker.domain.incidents import Incident, Member
from tracker.domain.metrics import Metric
from tracker.domain.results import Run, Status
from tracker.domain.rules import Rules

USUAL = 7  # a case that ran on most of so many nights is expected tonight


def trends(window: Window, incidents: Sequence[Incident]) -> dict[SeriesKey, Trend]:
    members: dict[tuple[str, ...], list[tuple[Incident, Member]]] = {}
    for incident in incidents:
        for member in incident.members if incident.state != "dismissed" else ():
            members.setdefault((incident.testbed, incident.fingerprint, *member.key), []).append(
                (incident, member)
            )
    found = {}
    for key, entries in window.series.items():
        if window.is_tonights(entries):
            name = (
                key.testbed.name,
                key.testbed.fingerprint,
                key.case.name,
                key.case.identity,
                key.metric.name,
            )
            baseline = _baseline(ordered(entries), members.get(name, []), window.nights[-1])
            recent = ordered(window.cases[key.testbed, key.case])[-RECENT:]
            values = tuple(_value(entry, key.metric) for entry in recent)
            found[key] = Trend(baseline, values, len(entries) >= FEWEST, tuple(e.place.night for e in recent))
    return found


def _value(entry: Entry, metric: Metric) -> float | None:
    points = entry.result.trusted_points
    return next((point.value for point in points if point.metric == metric), None)


def _baseline(entries: list[Entry], members: list[tuple[Incident, Member]], night: date) -> float | None:
    """Frozen while a regression lasts; else the median of the recent points at the present level."""
    start, level = 0, None
    for incident, member in members:
        if member.ended_on:
            start = max(
                start, next((n for n, e in enumerate(entries) if e.place.night >= member.ended_on), 0)
            )
            level = member.before
        elif incident.is_active and (incident.kind == "regression" or incident.confirmed_on in (None, night)):
            return member.before
        else:
            start, level = max(start, index_of(entries, member.bad)), member.after
    earlier = [entry.value for entry in entries[start:] if entry.place.night < night]
    return median(earlier[-RECENT:]) if earlier else level


def derived(runs: Sequence[Run]) -> Iterator[Derived]:
    for run in runs:
        passed = {result.case.name: result for result in run.results if result.points}
        passed = {name: result for name, result in passed.items() if result.trusted_points == result.points}
        for name, result in passed.items():
            rules = Rules.of(result)
            for ratio in rules.ratios:
                own, other = (
                    result.point(ratio.metric),
                    ratio.over in passed and passed[ratio.over].point(ratio.metric),
                )
                if own and other and own.value and other.value:
                    times = own.value / units.convert(other.value, other.metric.unit, own.metric.unit)
                    yield Derived(
                        name, ratio.name, times if own.metric.better == "higher" else 1 / times, ratio.minimum
                    )
            memory, capacity = result.point("memory"), run.environment.get("gpu_mib")
            if memory and capacity and result.details.get("memory_source") == "gpu":
                used = units.convert(memory.value, memory.metric.unit, "MiB") + float(
                    result.details.get("idle_mib", 0)
                )
                yield Derived(name, "", 1 - used / float(capacity), rules.min_headroom)


def gaps(window: Window) -> Gaps:
    *earlier, night = window.nights
    if not earlier:
        return Gaps()
    # Someone who measures once a week has not missed six nights.
    pace = median_low([(b - a).days for a, b in pairwise(earlier[-USUAL - 1 :])] or [1])
    skipped = range(pace, (night - earlier[-1]).days - pace + 1, pace)
    present = {(run.testbed.name, result.case.name) for run in window.tonight for result in run.results}
    unrun = {
        (run.testbed.name, r.case.name)
        for run in window.tonight
        for r in run.results
        if r.status is not Status.OK
    }
    recent, absent = set(earlier[-USUAL:]), set()
    known: set[tuple[str, str]] = set()
    new: set[tuple[str, str]] = set()
    for (testbed, case), entries in window.cases.items():
        name, nights = (testbed.name, case.name), {entry.place.night for entry in entries}
        # A benchmark of a result file is not counted again when its whole case did not run.
        if (
            name not in present
            and (testbed.name, case.name.partition("/")[0]) not in unrun
            and 2 * len(nights & recent) > len(recent)
        ):
            absent.add(case.name)
        (new if nights == {night} else known).add(name)
    return Gaps(
        nights=tuple(earlier[-1] + timedelta(days) for days in skipped),
        cases=tuple(sorted(absent)) if window.tonight else (),
        lost_baselines=tuple(sorted({case for _, case in new & known})),
        decoders=tuple(sorted(set(_decoder_changes(window)))),
    )


def _decoder_changes(window: Window) -> Iterator[tuple[str, str]]:
    for entries in window.cases.values():
        if window.is_tonights(entries) and (new := entries[-1].result.details.get("decoder")):
            earlier = (e.result.details.get("decoder") for e in entries if e.place.night < window.nights[-1])
            if (old := [new, *filter(None, earlier)][-1]) != new:
                yield old, new
