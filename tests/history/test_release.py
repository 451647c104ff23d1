"""What each release stored still opens, whole. The make.py of each folder in releases says what is in it."""

import csv
import io
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from fake_github import REPO
from helpers import ROOT, exported, tracker, values, write
from histories import incidents
from tracker.measure.machine import this_machine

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
