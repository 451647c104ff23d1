"""Answers questions about stored results, and keeps the incidents' records."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import cached_property

from tracker.analysis.incidents import events, findings
from tracker.analysis.series import SeriesTable
from tracker.config.settings import Settings
from tracker.domain.findings import Finding
from tracker.domain.incidents import Incident
from tracker.domain.night import NightReport
from tracker.domain.rules import AnalysisSettings
from tracker.errors import TrackerError, suggest
from tracker.history import calendar, tables, update
from tracker.history import night as one_night
from tracker.store import cursor, incidents, reading
from tracker.store.database import Connection, Database
from tracker.text import sanitise

STOPPED_AFTER = timedelta(hours=36)  # a day, and the hours by which a schedule may be late

_log = logging.getLogger(__name__)


class History:
    """Whatever needs incidents first takes in the nights that are new, so no answer is ever stale."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self.database, self.settings = database, settings

    @classmethod
    @contextmanager
    def open(cls, settings: Settings, create: bool = False) -> Iterator["History"]:
        with Database.open(settings.db, create) as database:
            yield cls(database, settings)

    @cached_property
    def rules(self) -> AnalysisSettings:
        """The floors and aliases: the settings file's, or with no such file, those that were last used."""
        with self.database.read() as connection:
            remembered = cursor.settings(connection)
        given = AnalysisSettings(self.settings.default_floors(), self.settings.aliases)
        if not self.settings.has_file or given == remembered:
            return remembered
        with self.database.write() as connection:
            cursor.put_settings(connection, given)
        return given

    @cached_property
    def misdated(self) -> list[date]:
        with self.database.read() as connection:
            found = calendar.misdated(reading.arrivals(connection), self.settings.today())
        if found:
            _log.warning(
                "warning: the results of %s are dated far in the future of the other nights, so they are "
                "set aside. Check the machine's clock, and --date.",
                ", ".join(map(str, found[:3])),
            )
        return found

    def nights(self, line: str | None = "") -> list[date]:
        """Every night that counts on a line (None: on any), oldest first."""
        misdated = self.misdated
        with self.database.read() as connection:
            return [night for night in reading.nights(connection, line) if night not in misdated]

    def choose(self, night: date | None, branch: str | None) -> tuple[date, str]:
        """The night and line to report: by default the latest night, on the tracked branch if it ran then."""
        with self.database.read() as connection:
            lines, tracked = reading.lines(connection), reading.latest_names(connection)[1]
        if not lines:
            raise TrackerError(
                f"{self.database.path}: holds no results. Run `tracker nightly`, or check --db."
            )
        if branch is not None and branch not in (*lines, tracked):
            raise TrackerError(
                f"No results for branch '{branch}'. {suggest(branch, filter(None, [tracked, *lines]))}"
            )
        line = branch if branch is None or branch in lines else ""  # The tracked branch's line is empty.
        nights = self.nights(line) or self.misdated
        night = night or nights[-1]
        if night < nights[0]:
            raise TrackerError(f"No results for {night}: the first night is {nights[0]}.")
        with self.database.read() as connection:
            return night, next(iter(reading.lines(connection, night)), "") if line is None else line

    def night_to_check(self) -> date:
        """The latest night; but today, if the nightly job has stopped running."""
        today = self.settings.today()
        latest = max(self.nights(), default=today)
        with self.database.read() as connection:
            started = reading.measured_at(connection, latest)
        return max(latest, today) if started and datetime.now(UTC) - started > STOPPED_AFTER else latest

    def catch_up(self) -> None:
        update.catch_up(self.database, self.rules, self.settings.repo, self.misdated)

    def night(self, night: date, line: str = "") -> NightReport:
        """The night's results and incidents, as they were known on that night."""
        self.catch_up()
        with self.database.read() as connection:
            return one_night.load(connection, self.settings, self.rules, night, line, self.misdated)

    def table(
        self, first: date, last: date = date.max, only: Callable[[str], bool] | None = None
    ) -> SeriesTable:
        """The tracked branch's series, reaching back far enough to judge the night `first`."""
        rules, misdated = self.rules, self.misdated
        with self.database.read() as connection:
            runs = {
                n: run
                for n, run in reading.run_headers(connection, last=last).items()
                if run.night not in misdated
            }
            return tables.load(connection, runs, first, rules, only=only)

    def incidents(self, night: date = date.max) -> list[Incident]:
        """The incidents in every state, as known on that night."""
        self.catch_up()
        with self.database.read() as connection:
            return incidents.as_of(connection, night, self.rules.aliases)

    def events(self, night: date = date.max) -> dict[int, list[tuple[date, str]]]:
        with self.database.read() as connection:
            return incidents.happenings(connection, night)

    def incident(self, number: int) -> Incident:
        return _numbered(self.incidents(), number)

    def accept(self, number: int, note: str) -> Incident:
        self.catch_up()
        nights = self.nights()
        with self.database.write() as connection:
            incident = self._as_stored(connection, number)
            if not incident.is_active:
                raise TrackerError(
                    f"Incident {number} is already {incident.state}, so there is nothing to accept."
                )
            if not note.strip():
                raise TrackerError("--note is empty. Say why the new level is fine.")
            accepted = replace(incident, state="accepted", closed_on=nights[-1], note=sanitise.one_line(note))
            incidents.append(connection, events.between(incident, accepted, nights[-1]), self.rules.aliases)
        return incident

    def file_finding(self, number: int, night: date, finding: Finding) -> None:
        """Record what measuring again has shown so far, and what follows from it."""
        aliases = self.rules.aliases
        with self.database.write() as connection:
            old = self._as_stored(connection, number)
            night = max(night, incidents.last_events(connection)[number])
            spare = max(incidents.numbers(connection)) + 1
            own, *others = findings.split(findings.apply(old, finding, night), spare, night)
            found = events.between(old, own, night) + [
                e for each in others for e in events.between(None, each, night)
            ]
            incidents.append(connection, found, aliases)
            incidents.put_finding(connection, number, night, finding)
            if found:  # their scopes change, and a refuted point leaves its series
                cursor.invalidate(connection, night)

    def _as_stored(self, connection: Connection, number: int) -> Incident:
        return _numbered(incidents.as_of(connection, date.max, self.rules.aliases), number)


def _numbered(known: Sequence[Incident], number: int) -> Incident:
    for incident in known:
        if incident.id == number:
            return incident
    raise TrackerError(f"There is no incident {number}. `tracker incidents` lists them.")
