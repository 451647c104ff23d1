"""Incidents become records with events, and runs gain what orders them.

Format 0003 kept each incident as a snapshot for every night that changed it, and named series in text.
Each snapshot becomes the events that lead to it, and acceptances and findings go to their incidents.
"""

import ast
import json
import re
from collections import defaultdict
from datetime import date
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

Json = dict[str, Any]
Timeline = dict[str, Json]  # an incident's snapshots, by night

NEAR_DAYS = 3  # a replay could move a change by so much, and so part it from its acceptance or finding


def upgrade() -> None:
    connection = op.get_bind()
    numbers = list(connection.scalars(sa.text("SELECT id FROM incident")))
    timelines: defaultdict[int, Timeline] = defaultdict(dict)
    for row in connection.execute(sa.text("SELECT * FROM incident_state ORDER BY night")):
        timelines[row.incident_id][str(row.night)] = json.loads(row.content)
    settings = _remember_settings(connection)
    findings, unplaced = _place_additions(connection, timelines)
    for name in ("incident_state", "acceptance", "finding", "incident"):
        op.drop_table(name)
    incident, event, finding = _create_tables()
    links = _Links(connection, settings["aliases"])
    last = {number: timeline[max(timeline)] for number, timeline in timelines.items()}
    op.bulk_insert(
        incident, [{"id": n, "testbed_id": links.testbed(last[n]) if n in last else None} for n in numbers]
    )
    events = [each for number, timeline in timelines.items() for each in _events(number, timeline, links)]
    op.bulk_insert(event, sorted(events, key=lambda each: each["night"]))
    rows = [
        {"incident_id": number, "night": date.fromisoformat(night), "content": json.dumps(content)}
        for (number, night), content in findings.items()
    ]
    op.bulk_insert(finding, rows)
    if unplaced:
        _put_memo(connection, "format 0003: acceptances and findings of no incident", json.dumps(unplaced))
    if timelines and _memo(connection, "analyse from") is None:
        _put_memo(connection, "analyse from", max(max(timeline) for timeline in timelines.values()))


def _create_tables() -> tuple[sa.Table, sa.Table, sa.Table]:
    def link(table: str, column: str, target: str, **options: Any) -> sa.Column[int]:
        return sa.Column(
            column, sa.Integer, sa.ForeignKey(f"{target}.id", name=f"fk_{table}_{column}"), **options
        )

    op.add_column("run", sa.Column("measured_at", sa.DateTime))
    op.add_column("run", sa.Column("is_tip", sa.Boolean))
    op.execute("UPDATE run SET measured_at = started_at WHERE tracker_version != ''")
    op.create_table(
        "ancestry",
        link("ancestry", "descendant_id", "revision", primary_key=True),
        link("ancestry", "ancestor_id", "revision", primary_key=True),
    )
    incident = op.create_table(
        "incident",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        link("incident", "testbed_id", "testbed"),
    )
    event = op.create_table(
        "incident_event",
        sa.Column("id", sa.Integer, primary_key=True),
        link("incident_event", "incident_id", "incident", nullable=False),
        sa.Column("night", sa.Date, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        link("incident_event", "bench_case_id", "bench_case"),
        link("incident_event", "series_id", "series"),
        sa.Column("content", sa.Text, nullable=False),
    )
    op.create_index("ix_incident_event_incident", "incident_event", ["incident_id"])
    finding = op.create_table(
        "finding",
        link("finding", "incident_id", "incident", primary_key=True),
        sa.Column("night", sa.Date, primary_key=True),
        sa.Column("content", sa.Text, nullable=False),
    )
    return incident, event, finding


def _memo(connection: sa.Connection, key: str) -> str | None:
    value: str | None = connection.scalar(sa.text("SELECT value FROM memo WHERE key = :key"), {"key": key})
    return value


def _put_memo(connection: sa.Connection, key: str, value: str) -> None:
    connection.execute(
        sa.text("INSERT INTO memo (key, value) VALUES (:key, :value)"), {"key": key, "value": value}
    )


def _remember_settings(connection: sa.Connection) -> Json:
    """The floors and aliases of the last analysis were kept as Python's own text for them."""
    text = _memo(connection, "analysed with") or "(0, [], [])"
    plain = re.sub(r"Floor\(relative=([^,]+), absolute=([^)]+)\)", r"{'relative': \1, 'absolute': \2}", text)
    _, aliases, floors = ast.literal_eval(re.sub(r"(?<=': )inf\b", "1e308", plain))
    settings = {"floors": dict(floors), "aliases": dict(aliases)}
    _put_memo(connection, "settings", json.dumps(settings))
    return settings


def _place_additions(
    connection: sa.Connection, timelines: dict[int, Timeline]
) -> tuple[dict[tuple[int, str], Json], list[Json]]:
    """Returns the findings by incident and night, and the rows that fit no incident.

    Acceptances and findings were applied by the next analysis, so the snapshots may not show them yet.
    """
    findings = {
        (number, night): snapshot["finding"]
        for number, timeline in timelines.items()
        for night, snapshot in timeline.items()
        if snapshot.get("finding")
    }
    pending_from, unplaced = _memo(connection, "analyse from") or "", []
    for table in ("finding", "acceptance"):
        for row in connection.execute(sa.text(f"SELECT * FROM {table} ORDER BY night, id")).mappings():
            night, numbers = str(row["night"]), _concerned(row, timelines)
            if not numbers:
                unplaced.append({key: str(value) for key, value in row.items()})
            for number in numbers:
                timeline = timelines[number]
                if table == "acceptance":
                    _accept(timeline, night, row["note"])
                elif night >= pending_from or not any(each.get("finding") for each in timeline.values()):
                    content = json.loads(row["content"])
                    if not all(
                        each["case"] in content["apart"] for each in timeline[max(timeline)]["members"]
                    ):
                        findings[number, night] = content
    return findings, unplaced


def _concerned(row: sa.RowMapping, timelines: dict[int, Timeline]) -> list[int]:
    """The incidents that hold a series which the row names; or else those that nearly do."""
    named = {(case, metric): date.fromisoformat(night) for case, metric, night in json.loads(row["members"])}
    distances: dict[int, int] = {}
    for number, timeline in timelines.items():
        snapshot = timeline[max(timeline)]
        if (snapshot["testbed"], snapshot["kind"]) != (row["testbed"], row["kind"]):
            continue
        if (snapshot["closed_on"] or "9999") < str(row["night"]):
            continue
        for member in snapshot["members"]:
            if began := named.get((member["case"], (member["metric"] or {}).get("name", ""))):
                days = abs((date.fromisoformat(member["bad"]["night"]) - began).days)
                distances[number] = min(days, distances.get(number, days))
    nearest = min(distances.values(), default=0)
    return [number for number, days in distances.items() if days == nearest <= NEAR_DAYS]


def _accept(timeline: Timeline, night: str, note: str) -> None:
    last = max(timeline)
    if timeline[last]["state"] in ("suspected", "open"):
        night = max(night, last)
        timeline[night] = timeline[last] | {"state": "accepted", "closed_on": night, "note": note}


class _Links:
    """The ids of what a snapshot names. Its cases' names had the aliases applied."""

    def __init__(self, connection: sa.Connection, aliases: dict[str, str]) -> None:
        self.testbeds = connection.execute(sa.text("SELECT * FROM testbed ORDER BY id")).all()
        self.cases: defaultdict[str, list[Any]] = defaultdict(list)
        for row in connection.execute(sa.text("SELECT * FROM bench_case ORDER BY id")):
            for name in {row.name, aliases.get(row.name, row.name)}:
                self.cases[name].append(row)
        self.series: defaultdict[tuple[int, int, str], list[Any]] = defaultdict(list)
        for row in connection.execute(sa.text("SELECT * FROM series ORDER BY id")):
            self.series[row.testbed_id, row.bench_case_id, row.metric].append(row)

    def testbed(self, snapshot: Json) -> int:
        named = [row for row in self.testbeds if row.name == snapshot["testbed"]]
        return int(max(named, key=lambda row: row.fingerprint == snapshot["fingerprint"]).id)

    def of(self, snapshot: Json, member: Json) -> Json | None:
        cases = sorted(self.cases[member["case"]], key=lambda row: row.identity != member["identity"])
        metric = member["metric"]
        if metric is None:
            return {"bench_case_id": cases[0].id, "series_id": None} if cases else None
        for case in cases:
            if rows := self.series[self.testbed(snapshot), case.id, metric["name"]]:
                own = max(rows, key=lambda row: row.unit == metric["unit"])
                return {"bench_case_id": case.id, "series_id": own.id}
        return None


def _events(number: int, timeline: Timeline, links: _Links) -> list[Json]:
    events: list[Json] = []
    header: Json = {}
    members: dict[tuple[int, int | None], Json] = {}

    def add(night: str, kind: str, content: Json, link: tuple[int | None, int | None] = (None, None)) -> None:
        where = {"incident_id": number, "night": date.fromisoformat(night), "kind": kind}
        events.append(
            where | {"bench_case_id": link[0], "series_id": link[1], "content": json.dumps(content)}
        )

    for night, snapshot in sorted(timeline.items()):
        now = {}
        for member in snapshot["members"]:
            if link := links.of(snapshot, member):
                now[link["bench_case_id"], link["series_id"]] = _member(member, snapshot)
        for key, old in members.items():
            # Format 0003 dropped a series that turned out not to belong.
            now.setdefault(key, old if old["ended_on"] else old | {"ended_on": night, "ending": "split"})
        for key, content in now.items():
            if content != members.get(key):
                add(night, content["ending"] or ("updated" if key in members else "joined"), content, key)
        content = _header(snapshot)
        if content != header:
            is_news = content["state"] != header.get("state")
            kind = content["ending"] or ("opened" if content["state"] == "open" else content["state"])
            add(night, kind if is_news else "updated", content)
        header, members = content, now
    return events


def _ending(snapshot: Json, was_confirmed: bool) -> str:
    if (snapshot.get("finding") or {}).get("outcome") == "gone":
        return "refuted"
    return "recovered" if was_confirmed or snapshot["kind"] == "failure" else "passed"


def _ends(content: Json) -> Json:
    good, bad = content["good"], content["bad"]
    is_parent = good and good["position"] is not None and bad["position"] == good["position"] + 1
    return {
        "good": good and {"night": good["night"], "sha": good["sha"]},
        "bad": {"night": bad["night"], "sha": bad["sha"], "parent": good["sha"] if is_parent else ""},
    }


def _header(snapshot: Json) -> Json:
    kept = ("kind", "state", "opened_on", "scope", "confirmed_on", "closed_on", "note")
    is_over = snapshot["state"] in ("recovered", "dismissed")
    ending = _ending(snapshot, snapshot["state"] == "recovered") if is_over else None
    return {key: snapshot[key] for key in kept} | _ends(snapshot) | {"ending": ending}


def _member(member: Json, snapshot: Json) -> Json:
    kept = ("metric", "before", "after", "confirmed", "flaky", "reason", "ended_on", "differences")
    ending = (
        _ending(snapshot, member["confirmed"] or bool(snapshot["confirmed_on"]))
        if member["ended_on"]
        else None
    )
    nights = min(2, member["nights"]) if member["metric"] else member["nights"]
    return {key: member[key] for key in kept} | _ends(member) | {"nights": nights, "ending": ending}
