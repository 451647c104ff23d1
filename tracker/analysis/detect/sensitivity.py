"""The smallest change that a series can show."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from statistics import median

from tracker.analysis import floors
from tracker.analysis.detect.changes import FEWEST
from tracker.analysis.incidents import findings
from tracker.analysis.shifts import Series
from tracker.analysis.window import Entry, Window, ordered
from tracker.domain.day import SeriesKey
from tracker.domain.incidents import Incident, Place
from tracker.domain.results import Run
from tracker.domain.rules import Floor


def smallest_changes(
    runs: Iterable[Run], incidents: Iterable[Incident], settings: Mapping[str, Floor]
) -> dict[SeriesKey, float]:
    """The least step for the worse that the next night would raise, as a share of each series' level."""
    window = Window.of(runs)
    refuted = {
        (m.case, m.key[2], m.bad) for each in incidents if findings.is_refuted(each) for m in each.members
    }
    series = {
        key: [entry for entry in entries if (key.case.name, key.metric.name, entry.place) not in refuted]
        for key, entries in window.series.items()
    }
    found = {
        key: _smallest(key, ordered(entries), settings)
        for key, entries in series.items()
        if len(entries) >= FEWEST and key.metric.name not in floors.UNWATCHED
    }
    return {key: share for key, share in found.items() if share is not None}


def _smallest(key: SeriesKey, entries: list[Entry], settings: Mapping[str, Floor]) -> float | None:
    """Found by asking the detector itself, so that it cannot promise what a night would not do."""
    series, last = Series(key, entries, settings), entries[-1]
    level = median(series.values[series.changes[-1].index if series.changes else 0 :])
    night = max(entry.place.night for entry in entries) + timedelta(1)
    place = Place(night, "", None if last.place.position is None else last.place.position + 1)

    def is_seen(share: float) -> bool:
        entry = last._replace(place=place, value=level + series.sign * share * abs(level))
        changes = Series(key, [*entries, entry], settings).changes
        return bool(changes) and changes[-1].worse and changes[-1].index == len(entries)

    low, high = 1e-5, 10.0 if series.sign > 0 else 0.999
    if not is_seen(high):
        return None
    while high > 1.01 * low:
        middle = (low * high) ** 0.5
        low, high = (low, middle) if is_seen(middle) else (middle, high)
    return high
