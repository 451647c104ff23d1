"""Take the nights that are new or have changed into the incidents' records."""

import logging
import time
from collections.abc import Collection
from datetime import date
from pathlib import Path

from tracker.analysis.incidents import findings
from tracker.analysis.incidents.lifecycle import Look, Records
from tracker.domain.incidents import IncidentEvent
from tracker.domain.rules import AnalysisSettings
from tracker.history import ancestry, branches, tables
from tracker.store import cursor, incidents, reading
from tracker.store.database import Connection, Database

PATIENCE_S = 10  # between two signs of life from a long analysis

_log = logging.getLogger(__name__)


def catch_up(
    database: Database, settings: AnalysisSettings, repo: Path | None, misdated: Collection[date], line: str
) -> None:
    """No lock is held while it computes, so a night's run can go on storing its results."""
    while True:
        with database.read() as connection:
            if not _nights_left(connection, misdated, line):
                return
        ancestry.learn(database, repo)
        with database.read() as connection:
            started, stamp = cursor.read(connection, line), incidents.stamp(connection)
            if not (nights := _nights_left(connection, misdated, line)):
                return
            records = _records(connection, settings, nights, misdated, line)
        events = _take_in(records, nights, _last_look(started, nights))
        with database.write() as connection:
            if incidents.stamp(connection) != stamp:
                continue  # another command has changed the records meanwhile
            incidents.append(connection, events, settings.aliases)
            if cursor.read(connection, line) == started:
                cursor.advance(connection, nights[-1], line)
            return


def _nights_left(connection: Connection, misdated: Collection[date], line: str) -> list[date]:
    at = cursor.read(connection, line)
    nights = [night for night in reading.nights(connection, line) if night not in misdated]
    left = [night for night in nights if night >= (at.first_left or date.min)]
    # Other settings, or another method, change nothing of what was said on earlier nights.
    return left or (nights[-1:] if at.is_stale else [])


def _last_look(at: cursor.Cursor, nights: list[date]) -> Look:
    if at.first_left is None:
        return "news"
    if at.is_stale:
        return "everything"
    has_late_results = at.last_done is not None and nights[0] < at.last_done
    return "incidents" if has_late_results else "news"


def _records(
    connection: Connection,
    settings: AnalysisSettings,
    nights: list[date],
    misdated: Collection[date],
    line: str,
) -> Records:
    known, runs = (
        incidents.as_of(connection, date.max, settings.aliases),
        branches.runs_of(connection, line, misdated),
    )
    own = [each for each in known if each.line == line]
    left_out = [*findings.refuted_points(own), *branches.before_the_baseline(known, line, runs)]
    table = tables.load(connection, runs, nights[0], settings, left_out)
    return Records(
        table, own, incidents.last_events(connection), max(incidents.numbers(connection), default=0), line
    )


def _take_in(records: Records, nights: list[date], last_look: Look) -> list[IncidentEvent]:
    events, last_sign = [], time.monotonic()
    for night in nights:
        is_latest = night == nights[-1]
        events += records.advance(night, is_latest, last_look if is_latest else "news")
        if time.monotonic() - last_sign >= PATIENCE_S:
            _log.warning("Analysing the history, which is done once: at %s.", night)
            last_sign = time.monotonic()
    return events
