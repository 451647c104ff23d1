"""What format 0007 kept in `memo`, or only inside JSON, gets tables and columns of its own.

A key of `memo` was a few fixed words and then its fields, with spaces between them.
"""

import json
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

Row = dict[str, Any]
Memo = dict[str, str]


def upgrade() -> None:
    connection = op.get_bind()
    memo: Memo = {row.key: row.value for row in connection.execute(sa.text("SELECT * FROM memo"))}
    _move_analysis(memo)
    _move_conversation(memo)
    _move_measuring(memo, list(connection.scalars(sa.text("SELECT name FROM testbed"))))
    op.drop_table("memo")
    _add_first_stats(connection)
    _add_hosts(connection)


def _create(name: str, rows: list[Row], *columns: sa.Column[Any]) -> None:
    op.bulk_insert(op.create_table(name, *columns), rows)


def _key(name: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _matching(memo: Memo, pattern: str) -> Iterator[tuple[Any, ...]]:
    """The fields of each key that matches, and then its value."""
    for key, value in memo.items():
        if match := re.fullmatch(pattern, key):
            yield (*match.groups(""), value)


def _move_analysis(memo: Memo) -> None:
    settings = json.loads(memo.get("settings", "{}"))
    by_cases = [(None, settings.get("floors", {})), *settings.get("case_floors", {}).items()]
    floors = [
        {"cases": cases, "metric": metric, "relative": each.get("relative"), "absolute": each.get("absolute")}
        for cases, by_metric in by_cases
        for metric, each in by_metric.items()
    ]
    _create(
        "floor",
        [floor | {"number": number} for number, floor in enumerate(floors)],
        _key("number", sa.Integer),
        sa.Column("cases", sa.Text),
        _required("metric"),
        sa.Column("relative", sa.Double),
        sa.Column("absolute", sa.Double),
    )
    aliases = [{"old_name": old, "new_name": new} for old, new in settings.get("aliases", {}).items()]
    _create("alias", aliases, _key("old_name"), _required("new_name"))

    firsts, lasts, methods = (
        dict(_matching(memo, f"{words}(?: (.+))?"))
        for words in ("analyse from", "analysed up to", "analysed with")
    )
    cursors = [
        {
            "line": line,
            "first_left": date.fromisoformat(first),
            "last_done": date.fromisoformat(lasts[line]) if line in lasts else None,
            "method": methods.get(line, ""),
        }
        for line, first in firsts.items()
    ]
    _create(
        "analysis",
        cursors,
        _key("line"),
        _required("first_left", sa.Date),
        sa.Column("last_done", sa.Date),
        _required("method"),
    )
    unplaced = json.loads(memo.get("format 0003: acceptances and findings of no incident", "[]"))
    _create(
        "unplaced",
        [{"number": number, "content": json.dumps(each)} for number, each in enumerate(unplaced)],
        _key("number", sa.Integer),
        _required("content"),
    )


def _move_conversation(memo: Memo) -> None:
    authors, times = dict(_matching(memo, r"author (\S+)")), dict(_matching(memo, r"comments read (\S+)"))
    read_to = {
        place: datetime.fromisoformat(text).astimezone(UTC).replace(tzinfo=None)
        for place, text in times.items()
    }
    _create(
        "repository",
        [{"place": p, "author": authors.get(p), "read_to": read_to.get(p)} for p in {*authors, *read_to}],
        _key("place"),
        sa.Column("author", sa.Text),
        sa.Column("read_to", sa.DateTime),
    )
    issues = [
        {"place": place, "title": title, "number": int(number)}
        for place, title, number in _matching(memo, r"(?s)issue (\S+) (.*)")
    ]
    _create("issue", issues, _key("place"), _key("title"), _required("number", sa.Integer))
    posts = [
        {"place": place, "comment": comment, "incidents": incidents}
        for place, comment, incidents in _matching(memo, r"announced (\S+) (.+)")
    ]
    _create("first_post", posts, _key("place"), _key("comment"), _required("incidents"))
    told = [
        {"place": place, "incident_id": int(number), "sha": sha, "login": login}
        for place, number, sha, login in _matching(memo, r"told (\S+) author (\d+) (.+)")
    ]
    _create(
        "told_author", told, _key("place"), _key("incident_id", sa.Integer), _key("sha"), _required("login")
    )
    is_sent = {(number, ""): False for number, _ in _matching(memo, r"due in chat (\d+)")}
    is_sent |= {(number, chat): True for number, chat, _ in _matching(memo, r"sent to chat (\d+)(?: (.+))?")}
    _create(
        "chat_message",
        [{"incident_id": int(n), "chat": chat, "is_sent": sent} for (n, chat), sent in is_sent.items()],
        _key("incident_id", sa.Integer),
        _key("chat"),
        _required("is_sent", sa.Boolean),
    )


def _move_measuring(memo: Memo, testbeds: list[str]) -> None:
    _create(
        "project",
        [{"id": 1, "first_commit": memo.get("first commit"), "results_stamp": 0}],
        _key("id", sa.Integer),
        sa.Column("first_commit", sa.Text),
        _required("results_stamp", sa.BigInteger),
    )
    plans = []
    if "shard plan" in memo:
        (number, count), cases = json.loads(memo["shard plan"])
        plans.append({"number": number, "shards": count, "cases": json.dumps(cases)})
    _create(
        "shard_plan", plans, _key("number", sa.Integer), _required("shards", sa.Integer), _required("cases")
    )
    # The names of a testbed and of a case may both hold spaces, so the known testbeds show where one ends.
    names = "|".join([*map(re.escape, sorted(testbeds, key=len, reverse=True)), r"\S+"])
    searches = [
        {"testbed": testbed, "case_name": case, "good": good, "bad": bad, "content": content}
        for testbed, case, good, bad, content in _matching(memo, rf"backfill ({names}) (.+) (\S+) (\S+)")
    ]
    _create(
        "backfill_search", searches, *map(_key, ("testbed", "case_name", "good", "bad")), _required("content")
    )


def _add_first_stats(connection: sa.Connection) -> None:
    query = sa.text(
        "SELECT bench_case_id, rules FROM result WHERE status = 'ok' AND rules != '' "
        "GROUP BY bench_case_id, rules ORDER BY min(run_id)"
    )
    first: dict[tuple[int, str], str] = {}
    for case_id, rules in connection.execute(query):
        for metric, stat in json.loads(rules).get("stats", {}).items():
            first.setdefault((case_id, metric), stat)
    link = sa.ForeignKey("bench_case.id", name="fk_first_stat_bench_case_id")
    _create(
        "first_stat",
        [{"bench_case_id": case, "metric": metric, "stat": stat} for (case, metric), stat in first.items()],
        sa.Column("bench_case_id", sa.Integer, link, primary_key=True),
        _key("metric"),
        _required("stat"),
    )


def _add_hosts(connection: sa.Connection) -> None:
    op.add_column("run", sa.Column("host", sa.Text, nullable=False, server_default=""))
    hosts = []
    for run_id, text in connection.execute(sa.text("SELECT id, environment FROM run")):
        environment = json.loads(text)
        if host := environment.get("host") or environment.get("machine"):
            hosts.append({"id": run_id, "host": host})
    if hosts:
        connection.execute(sa.text("UPDATE run SET host = :host WHERE id = :id"), hosts)
