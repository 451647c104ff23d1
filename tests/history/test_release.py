"""What each release stored still opens, whole. The make.py of each folder in releases says what is in it."""

import csv
import io
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from fake_github import REPO
from helpers import ROOT, exported, tracker, values, write
from histories import incidents
from tracker.domain.results import Case, Testbed
from tracker.domain.rules import AnalysisSettings, Floor
from tracker.domain.shards import shard_of
from tracker.measure.machine import this_machine
from tracker.store import backfill, conversation, cursor, reading, shards
from tracker.store.database import Database

RELEASE = ROOT / "tests/releases/adb0d69"
SECOND = ROOT / "tests/releases/1962942"


def unpack(name, hub=None, release=RELEASE):
    text = (release / name).read_text().replace("/home/team", str(Path.cwd()))
    return text.replace("http://hub.invalid", hub.url) if hub else text


def install(hub, release=RELEASE):
    """The user's folder and issue, as the release left them."""
    with closing(sqlite3.connect("tracker.db")) as connection:
        connection.executescript(unpack("tracker.sql", hub, release))
    subprocess.run(["git", "clone", "-q", "-b", "main", release / "project.bundle", "project"], check=True)
    write(
        "tracker.yaml",
        unpack("tracker.yaml", hub, release) + f"env: {{GO: {write('go', '').resolve()}, SPIKE: none}}",
    )
    posted = json.loads(unpack("posted.json", hub, release))
    hub.issues += posted["issues"]
    for comment in posted["comments"]:
        address, written = f"{hub.url}{REPO}/issues/{comment['issue']}", "2026-03-13T00:00:00Z"
        hub.comments.append(comment | {"issue_url": address, "created_at": written, "updated_at": written})
    while next(hub.ids) < max(each["id"] for each in hub.comments):
        pass


def move_to_this_machine():
    with closing(sqlite3.connect("tracker.db")) as connection, connection:
        here = this_machine().testbed("box").fingerprint
        connection.execute("UPDATE testbed SET fingerprint = ? WHERE name = 'box'", [here])


def check_that_it_opens_whole():
    old = json.loads(unpack("incidents.json"))
    old[4] |= {"state": "accepted", "closed_on": "2026-03-13", "note": "Accepted just before the upgrade"}
    # This one was noise. It is closed, and keeps its number.
    old[5] |= {"state": "dismissed", "closed_on": "2026-03-13"}
    fields = (
        "id",
        "kind",
        "state",
        "opened_on",
        "closed_on",
        "note",
        "culprit",
        "cause",
        "good_commit",
        "bad_commit",
    )
    new = incidents()
    assert all(now["summary"].endswith(then["summary"]) for now, then in zip(new, old, strict=True))
    assert [[each[key] for key in fields] for each in new] == [[each[key] for key in fields] for each in old]
    assert new[5]["closed_because"] == new[5]["events"][-1]["event"] == "withdrawn"
    assert [each["value"] for each in new[1]["search"]["trials"]] == [
        each["value"] for each in old[1]["search"]["trials"]
    ]
    assert [each["state"] for each in incidents("--date", "2026-03-05")] == ["suspected"]
    rows = list(csv.reader(io.StringIO(unpack("export.csv"))))
    assert [row[: len(rows[0])] for row in csv.reader(io.StringIO(tracker("export").out))] == rows


def check_that_nothing_is_posted_twice(hub):
    count = len(hub.comments)
    tracker("publish")
    assert (len(hub.issues), len(hub.comments)) == (1, count)
    assert "Retracted on 2026-03-13: incident 6" in hub.comments[-1]["body"]
    hub.requests.clear()
    tracker("publish")
    assert hub.writes() == []


def test_it_opens_whole_after_a_backup_and_posts_nothing_twice(hub):
    install(hub)
    check_that_it_opens_whole()
    check_that_nothing_is_posted_twice(hub)
    assert Path("tracker.db.format-0003.bak").is_file()


def test_it_needs_neither_the_settings_nor_the_repository(hub, monkeypatch):
    install(hub)
    Path("tracker.yaml").unlink()
    monkeypatch.setenv("TRACKER_DB", "tracker.db")
    check_that_it_opens_whole()


def test_the_next_night_goes_on_with_its_incidents(hub):
    install(hub)
    move_to_this_machine()
    before = [(each["id"], each["state"], each["note"]) for each in incidents()]
    text = tracker("nightly", "--date", "2026-03-14", "--post", "--budget-s", "0").out
    assert [(each["id"], each["state"], each["note"]) for each in incidents()] == before
    assert (
        "failing for 6 nights" in text and "Culprit" in text and "@model-team" not in hub.comments[-1]["body"]
    )


def test_its_paused_training_goes_on(hub):
    install(hub)
    shutil.copytree(RELEASE / "checkpoints", "checkpoints")
    record = "checkpoints/tracker/box/toy/record.json"
    write(record, unpack(record))
    tracker("train", "--suite", Path("project/long/suite.yaml").resolve())
    assert values("latency")["toy"] == 2


def test_its_comments_still_import(hub):
    install(hub)
    tracker("import", "--issue", "1", "--db", "rebuilt.db")
    keys = ("date", "commit", "case", "status", "value")
    own, rebuilt = (
        sorted(repr([row[key] for key in keys]) for row in exported(*flags) if row["testbed"] == "box")
        for flags in ((), ("--db", "rebuilt.db"))
    )
    assert rebuilt == own and len(incidents("--db", "rebuilt.db")) == 5


@pytest.mark.parametrize(
    ("version", "tables"),
    [("0002", ["finding"]), ("0001", ["finding", "acceptance", "incident_state", "incident"])],
)
def test_the_formats_before_it_open_too(hub, version, tables):
    install(hub)
    with closing(sqlite3.connect("tracker.db")) as connection:
        connection.executescript("".join(f"DROP TABLE {name};" for name in tables))
        if version == "0001":
            connection.executescript("DELETE FROM memo WHERE key LIKE 'analyse%'")
        connection.executescript(f"UPDATE alembic_version SET version_num = '{version}'")
    assert "Latency: toy_open is 20% slower." in [each["summary"] for each in incidents()]
    assert Path(f"tracker.db.format-{version}.bak").is_file()


def records(listed):
    keys = (
        "id",
        "kind",
        "state",
        "closed_because",
        "note",
        "closed_by",
        "culprit",
        "cause",
        "summary",
        "changes",
    )
    return [{key: each[key] for key in keys} for each in listed]


def test_the_second_release_opens_whole_and_posts_nothing_anew(hub):
    install(hub, SECOND)
    old = json.loads(unpack("incidents.json", release=SECOND))
    assert records(incidents()) == records(old)
    assert [each["search"]["trials"] for each in incidents()] == [each["search"]["trials"] for each in old]
    header, *rows = csv.reader(unpack("export.csv", release=SECOND).splitlines())
    assert [row[: len(header)] for row in csv.reader(tracker("export").out.splitlines())] == [header, *rows]
    tracker("publish")
    assert hub.writes() == []


def test_the_second_releases_comments_give_its_incidents_back(hub):
    install(hub, SECOND)
    tracker("import", "--issue", "1", "--db", "rebuilt.db")
    assert records(incidents("--db", "rebuilt.db")) == records(incidents())


def test_the_night_after_the_second_release_has_no_news(hub):
    install(hub, SECOND)
    move_to_this_machine()
    before = [(each["id"], each["state"], each["culprit"]) for each in incidents()]
    assert "nothing new" in tracker("nightly", "--date", "2026-03-14", "--post").out
    assert [(each["id"], each["state"], each["culprit"]) for each in incidents()] == before


PLACE, SHA = "https://hub.invalid/team/other", "c" * 40
# The release's own database has only some of the keys that `memo` could hold.
MORE_OF_MEMO = {
    "settings": {
        "floors": {"latency": {"relative": 0.03}},
        "aliases": {"old name": "new name"},
        "case_floors": {"z*": {"*": {"absolute": 2.0}}, "a*": {"memory": {}}},
    },
    "analyse from release/1": "2026-03-05",
    "analysed up to release/1": "2026-03-04",
    "first commit": SHA,
    "shard plan": [[2, 3], [{"name": "net", "identity": "1f", "params": {"batch": 4}}]],
    f"backfill box net batch=4 {SHA} abcdef1": {"case": "net batch=4"},
    f"author {PLACE}": "bot",
    f"comments read {PLACE}": "2026-03-13T09:00:00+08:00",
    f"issue {PLACE} March, on main": 12,
    f"announced {PLACE} 2026-03-08 0a1b2c3d": [4, 5],
    f"told {PLACE} author 4 {SHA}": "ada",
    "sent to chat 1": "2026-03-07",
    "due in chat 1": "2026-03-07",
    "due in chat 2": "2026-03-07",
    "sent to chat 2 0badcafe": "2026-03-07",
    "format 0003: acceptances and findings of no incident": [{"note": "Meant"}],
}


def install_with_every_kind_of_fact(hub):
    install(hub, SECOND)
    with closing(sqlite3.connect("tracker.db")) as connection, connection:
        for key, value in MORE_OF_MEMO.items():
            text = value if isinstance(value, str) else json.dumps(value)
            connection.execute("INSERT OR REPLACE INTO memo VALUES (?, ?)", [key, text])
        for run, stat in ((2, "min"), (3, "mean")):
            rules = json.dumps({"stats": {"latency": stat}})
            connection.execute(
                "UPDATE result SET rules = ? WHERE run_id = ? AND bench_case_id = 1", [rules, run]
            )
        connection.execute("""UPDATE run SET environment = '{"host": "pod-7"}' WHERE id = 2""")


def check_that_every_fact_has_moved(db):
    with Database.open(db) as database, database.read() as connection:
        by_case = {"z*": {"*": Floor(absolute=2)}, "a*": {"memory": Floor()}}
        rules = AnalysisSettings({"latency": Floor(0.03)}, {"old name": "new name"}, by_case)
        assert cursor.settings(connection) == rules and cursor.has_settings(connection, rules)
        assert cursor.read(connection).first_left == date(2026, 3, 14)
        assert cursor.read(connection, "release/1") == cursor.Cursor(
            date(2026, 3, 5), date(2026, 3, 4), True, 0
        )
        assert reading.first_commit(connection) == SHA
        assert list(reading.first_stats(connection).values()) == [{"latency": "min"}]
        assert reading.nights_by_testbed(connection)[Testbed("box", "AMD EPYC")][1]
        plan = shards.plan(connection)
        assert plan == shards.Plan((2, 3), {Case("net", "1f"): {}}, {"net": shard_of("net", 3)})
        assert [case.params for case in plan.cases] == [{"batch": 4}]
        step = backfill.Step("box", "net batch=4", SHA, "abcdef1")
        assert json.loads(backfill.search(connection, step)) == {"case": "net batch=4"}
        assert conversation.author(connection, PLACE) == "bot"
        assert conversation.read_to(connection, PLACE) == datetime(2026, 3, 13, 1, tzinfo=UTC)
        assert conversation.issues(connection, PLACE) == {"March, on main": 12}
        assert conversation.in_first_post(connection, PLACE, "2026-03-08 0a1b2c3d", []) == [4, 5]
        assert conversation.was_told(connection, PLACE, 4, SHA)
        assert conversation.chat_messages(connection) == {
            (1, ""): True,
            (2, ""): False,
            (2, "0badcafe"): True,
        }
        assert "Meant" in connection.exec_driver_sql("SELECT content FROM unplaced").scalar()


def test_every_fact_of_the_second_release_moves_to_its_table(hub):
    install_with_every_kind_of_fact(hub)
    check_that_every_fact_has_moved("tracker.db")
    assert Path("tracker.db.format-0007.bak").is_file()
