"""The incidents' records. Events are only ever added, and an incident is what its events add up to."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from tracker.domain import units
from tracker.domain.findings import Finding
from tracker.domain.incidents import AffectedKey, AffectedSeries, Incident, IncidentEvent
from tracker.domain.metrics import Metric
from tracker.domain.results import Case, Testbed
from tracker.domain.series import Place
from tracker.domain.shas import ShaIndex
from tracker.store import findings, outbox, schema
from tracker.store.catalog import Catalog
from tracker.store.database import Connection
from tracker.store.names import Names
from tracker.text import codec

_EVENT = schema.incident_event


def as_of(connection: Connection, night: date, aliases: Mapping[str, str]) -> list[Incident]:
    """The incidents as the events up to this night leave them, the oldest first."""
    subject = _EVENT.c["incident_id", "bench_case_id", "series_id"]
    ends = sa.select(sa.func.min(_EVENT.c.id).label("first"), sa.func.max(_EVENT.c.id).label("last"))
    last = ends.where(_EVENT.c.night <= night).group_by(*subject).subquery()
    rows = connection.execute(
        sa.select(_EVENT).join(last, _EVENT.c.id == last.c.last).order_by(last.c.first)
    ).all()
    if not rows:
        return []
    fold = _Fold(connection, aliases)
    for row in rows:
        fold.take_event(row)
    table = schema.finding
    latest = sa.select(table.c.incident_id, sa.func.max(table.c.night)).where(table.c.night <= night)
    wanted = sa.tuple_(table.c.incident_id, table.c.night).in_(latest.group_by(table.c.incident_id))
    for row in connection.execute(sa.select(table).where(wanted)):
        fold.take_finding(row)
    found = filter(None, map(fold.incident, list(fold.headers)))
    return sorted(found, key=lambda incident: (incident.opened_on, incident.id))


def timeline(
    connection: Connection, aliases: Mapping[str, str] | None = None
) -> Iterator[tuple[date, Incident]]:
    """Each incident as it stood after each night that changed it; without aliases, under the stored names."""
    rows = [
        *connection.execute(sa.select(_EVENT).order_by("id")),
        *connection.execute(sa.select(schema.finding)),
    ]
    fold = _Fold(connection, aliases or {})
    for (night, number), group in groupby(sorted(rows, key=_when), _when):
        for row in group:
            if "kind" in row._fields:
                fold.take_event(row)
            else:
                fold.take_finding(row)
        if incident := fold.incident(number):
            yield night, incident


def happenings(connection: Connection, night: date) -> dict[int, list[tuple[date, str]]]:
    """For each incident, the night and kind of its events up to this night, apart from mere updates."""
    query = sa.select(*_EVENT.c["incident_id", "night", "kind"]).where(_EVENT.c.night <= night)
    of_whole = _EVENT.c.bench_case_id.is_(None) & (_EVENT.c.kind != "updated")
    found: defaultdict[int, dict[tuple[date, str], None]] = defaultdict(dict)
    for number, when, kind in connection.execute(
        query.where(of_whole | _EVENT.c.kind.in_(["joined", "resized"])).order_by("id")
    ):
        if found[number] or kind != "joined":  # its first series come with it
            found[number][when, kind] = None
    return {number: list(each) for number, each in found.items()}


def changed_on(connection: Connection, night: date) -> list[int]:
    tables = (_EVENT, schema.finding)
    return sorted(
        connection.scalars(
            sa.union(*(sa.select(each.c.incident_id).filter_by(night=night) for each in tables))
        )
    )


def last_events(connection: Connection) -> dict[int, date]:
    """The night of each incident's latest event."""
    query = sa.select(_EVENT.c.incident_id, sa.func.max(_EVENT.c.night)).group_by(_EVENT.c.incident_id)
    return dict(connection.execute(query).all())


def numbers(connection: Connection) -> set[int]:
    """Every number that has been given out."""
    return set(connection.scalars(sa.select(schema.incident.c.id)))


def reserve(connection: Connection, number: int) -> None:
    """Keep later incidents from taking this number, or any below it."""
    if number > max(numbers(connection), default=0):
        connection.execute(schema.incident.insert().values(id=number))


def stamp(connection: Connection) -> int:
    """It changes whenever an event is added."""
    return connection.scalar(sa.select(sa.func.max(_EVENT.c.id))) or 0


def append(connection: Connection, events: Iterable[IncidentEvent], aliases: Mapping[str, str]) -> None:
    """The comments of the events' nights become due again, as do those that announced a retracted one."""
    events = list(events)
    if not events:
        return
    links, known = _Links(connection, aliases), numbers(connection)
    for incident in {event.incident.id: event.incident for event in events}.values():
        testbed_id = links.catalog.testbed(incident.machine)
        if incident.id in known:
            connection.execute(
                schema.incident.update().filter_by(id=incident.id).values(testbed_id=testbed_id)
            )
        else:
            connection.execute(schema.incident.insert().values(id=incident.id, testbed_id=testbed_id))
    rows, stale = [], set()
    for event in events:
        incident, series = event.incident, event.series
        if series:
            link, content = (
                links.of(incident, series),
                codec.encode(series, without={"case", "identity", "parent"}),
            )
        else:
            link = {"bench_case_id": None, "series_id": None}
            content = codec.encode(incident, without={"id", "testbed", "affected", "finding"})
        rows.append(
            {
                "incident_id": incident.id,
                "night": event.night,
                "kind": event.kind,
                "content": json.dumps(content),
                **link,
            }
        )
        stale.add((event.night, incident.line))
        if not series and (incident.is_retracted or event.kind == "reopened"):
            stale |= {
                (night, incident.line) for night in (incident.opened_on, incident.confirmed_on) if night
            }
    connection.execute(_EVENT.insert(), rows)
    for night, line in stale:
        outbox.mark_stale(connection, night, line)


def put_finding(connection: Connection, number: int, line: str, night: date, finding: Finding) -> None:
    """A search adds trial after trial, so each night keeps only how its finding last stood."""
    connection.execute(schema.finding.delete().filter_by(incident_id=number, night=night))
    content = findings.as_text(finding)
    connection.execute(schema.finding.insert().values(incident_id=number, night=night, content=content))
    outbox.mark_stale(connection, night, line)


def _when(row: sa.Row[Any]) -> tuple[date, int]:
    return row.night, row.incident_id


class _Fold:
    """Adds events up to incidents, with each series under its present name and unit."""

    def __init__(self, connection: Connection, aliases: Mapping[str, str]) -> None:
        self.names = Names(connection, aliases)
        query = sa.select(schema.incident.c.id, *schema.testbed.c["name", "fingerprint"])
        rows = connection.execute(query.join_from(schema.incident, schema.testbed))
        self.testbeds = {row.id: Testbed(row.name, row.fingerprint) for row in rows}
        self.shas = ShaIndex(connection.scalars(sa.select(schema.revision.c.sha)))
        self.headers: dict[int, dict[str, Any]] = {}
        self.affected: defaultdict[int, dict[AffectedKey, tuple[int, AffectedSeries]]] = defaultdict(dict)
        self.findings: dict[int, Finding] = {}

    def take_event(self, row: sa.Row[Any]) -> None:
        content = json.loads(row.content)
        if row.bench_case_id is None:
            self.headers[row.incident_id] = content
            return
        case = self.names.cases[row.bench_case_id]
        series = codec.decode(
            AffectedSeries, content | {"case": case.name, "identity": case.identity, "parent": case.parent}
        )
        if series.metric:
            series = _in_unit_of(series, series.metric, self.names.series[row.series_id].metric)
        series = replace(
            series,
            good=series.good and self._full(series.good),
            bad=self._full(series.bad),
            since=series.since and self._full(series.since),
        )
        known = self.affected[row.incident_id]
        if series.key not in known or known[series.key][0] < row.id:  # an alias can make two series one
            known[series.key] = row.id, series

    def take_finding(self, row: sa.Row[Any]) -> None:
        self.findings[row.incident_id] = findings.from_text(row.content)

    def incident(self, number: int) -> Incident | None:
        if number not in self.headers or not self.affected[number]:
            return None
        testbed = self.testbeds[number]
        fixed = {"id": number, "testbed": testbed.name, "affected": ()}
        # An incident may move to new hardware, so its events say where it was.
        header = {key: value for key, value in self.headers[number].items() if value or key != "fingerprint"}
        incident = codec.decode(Incident, {"fingerprint": testbed.fingerprint} | header | fixed)
        return replace(
            incident,
            affected=tuple(series for _, series in self.affected[number].values()),
            good=incident.good and self._full(incident.good),
            bad=self._full(incident.bad),
            finding=self.findings.get(number),
        )

    def _full(self, place: Place) -> Place:
        """More of a commit's SHA may have become known since."""
        same = self.shas.matching(place.sha)
        return replace(place, sha=same[0]) if len(same) == 1 and same[0] != place.sha else place


def _in_unit_of(series: AffectedSeries, old: Metric, new: Metric) -> AffectedSeries:
    if old == new:
        return series
    before, after = (units.convert(level, old.unit or new.unit, new.unit) for level in series.levels)
    return replace(series, metric=new, before=before, after=after)


class _Links:
    """The stored case and series behind a name. Of several that an alias has made one, it is the newest."""

    def __init__(self, connection: Connection, aliases: Mapping[str, str]) -> None:
        self.catalog = Catalog(connection)
        names = Names(connection, aliases)
        self.cases = {case: case_id for case_id, case in names.cases.items()}
        self.series: dict[tuple[int, Case, Metric], dict[str, int | None]] = {
            (each.testbed_id, names.cases[each.case_id], each.metric): {
                "bench_case_id": each.case_id,
                "series_id": n,
            }
            for n, each in sorted(names.series.items())
        }

    def of(self, incident: Incident, series: AffectedSeries) -> dict[str, int | None]:
        """A restored incident may name a series whose results were not imported with it."""
        testbed_id, case = self.catalog.testbed(incident.machine), series.bench_case
        if series.metric and (known := self.series.get((testbed_id, case, series.metric))):
            return known
        case_id = self.cases.get(case) or self.catalog.case(case)
        series_id = self.catalog.series(testbed_id, case_id, series.metric)[0] if series.metric else None
        return {"bench_case_id": case_id, "series_id": series_id}
