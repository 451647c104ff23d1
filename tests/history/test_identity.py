"""A number that was shown keeps its meaning, and an acceptance or a culprit is never lost."""

import csv
import io
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from helpers import exported, light_suite, slow, store_night, tracker, write
from histories import imported, incidents, measured, night, noisy, regressions, report, sha
from projects import Project
from tracker.config.settings import load
from tracker.investigate import runner


def identities(*flags):
    return [(each["id"], each["state"], each["note"], each["culprit"]) for each in incidents(*flags)]


@pytest.fixture
def bisected():
    """A regression with a culprit, which is accepted, and a later one that is open."""
    project = Project()
    project.quiet_nights()
    project.grow(3, at5={"level": "12"})
    project.night()
    project.night()
    tracker("accept", "1", "--note", "Meant")
    project.grow(3, at8={"memory": "2"})
    project.night()
    project.known = [(1, "accepted", "Meant", project.shas[5]), (2, "open", None, project.shas[8])]
    assert identities() == project.known
    return project


@pytest.mark.slow
def test_an_alias_another_floor_a_late_night_and_a_second_attempt_change_no_number(bisected):
    bisected.settings(aliases={"toy": "renamed"})
    assert identities() == bisected.known and "renamed" in incidents()[1]["summary"]
    bisected.settings(floors={"latency": {"relative": 0.5}, "throughput": {"relative": 0.001}})
    assert identities() == bisected.known
    tracker("nightly", "--date", "2026-02-27", "--ref", bisected.shas[0])
    assert identities() == bisected.known
    tracker("nightly", "--date", "2026-03-06", "--again")
    assert identities() == bisected.known


def test_a_late_night_at_the_step_moves_the_incident_and_keeps_its_acceptance():
    values = noisy((100, 10), (130, 5))
    imported(values[:10])
    imported(values[11:], 11)
    assert regressions()[0]["bad_commit"] == sha(11)
    imported(values[10:11], 10)
    assert [(each["id"], each["bad_commit"]) for each in incidents()] == [(1, sha(10))]
    assert not report("--date", night(10)).startswith("### 🟢")
    tracker("accept", "1", "--note", "Meant")
    imported([100, 100], -2)
    assert identities() == [(1, "accepted", "Meant", None)]


def test_a_floor_withdraws_an_incident_and_the_same_one_comes_back():
    imported(noisy((100, 10), (110, 5)))
    assert identities() == [(1, "open", None, None)]
    write("tracker.yaml", "floors: {latency: {relative: 0.2}}")
    assert [(each["state"], each["closed_because"]) for each in incidents()] == [("dismissed", "withdrawn")]
    assert regressions("--date", night(13))[0]["state"] == "open"
    imported([110], 15)  # Only a command that stores makes the floor the database's own.
    assert regressions() == []
    write("tracker.yaml", "lang: en")
    [incident] = incidents()
    assert [each["event"] for each in incident["events"] if each["event"] != "joined"] == [
        "suspected",
        "opened",
        "withdrawn",
        "reopened",
    ]


def test_an_alias_brings_an_incident_back_under_its_new_name():
    imported(noisy((100, 10), (130, 4)), case="old")
    imported(noisy((130, 9)), 14, case="new")
    assert incidents()[0]["closed_because"] == "unmeasured"
    write("tracker.yaml", "aliases: {old: new}")
    assert [(each["id"], each["state"], each["changes"][0]["case"]) for each in incidents()] == [
        (1, "open", "new")
    ]


def test_with_no_settings_file_the_databases_own_floors_and_aliases_hold():
    write("mine.yaml", "{floors: {latency: {relative: 0.2}}, aliases: {old: new}}")
    imported(noisy((100, 10), (110, 5)), 0, "old", "--config", "mine.yaml")
    assert incidents() == [] and "| new |" in report()


@pytest.mark.parametrize("late", [False, True], ids=["in the day's comment", "in a comment of its own"])
def test_what_was_announced_is_retracted_there(hub, late):
    measured(noisy((100, 10), (130, 1)))
    if late:
        store_night(night(11), sha(11), {"other": 1})
        tracker("publish")
    measured([130], 11)
    tracker("publish")
    measured([130], 12)
    tracker("publish")
    count = len(hub.comments)
    write("tracker.yaml", "floors: {latency: {relative: 0.5}}")
    tracker("publish")
    said = [each for each in hub.comments if "% slower" in each["body"]]
    assert len(hub.comments) == count and len(said) == 3 + late
    assert all(f"Retracted on {night(12)}: incident 1" in each["body"] for each in said)
    assert "Retracted" not in report("--date", night(11)) and "Nothing is open" in hub.issues[0]["body"]


def test_a_second_attempt_that_is_fast_withdraws_the_suspicion():
    light_suite('report("latency", float(open(os.environ["LEVEL"]).read()))')
    write(
        "tracker.yaml",
        f"{{suites: suite.yaml, search_budget_s: 0, env: {{LEVEL: {Path('level').resolve()}}}}}",
    )
    for day, level in enumerate([10, 10, 10, 15], 1):
        write("level", str(level))
        tracker("nightly", "--date", night(day))
    for level, expected in ((10, "dismissed"), (15, "suspected")):
        write("level", str(level))
        tracker("nightly", "--date", night(4), "--again")
        assert identities() == [(1, expected, None, None)]


@pytest.mark.parametrize("way", ["comments", slow("csv"), slow("jsonl")])
def test_a_lost_database_comes_back_with_the_same_incidents(hub, bisected, way):
    if way == "comments":
        tracker("publish")
        source = ["--issue", "1"]
    else:
        source = [write("export", tracker("export", "--format", way).out)]
    told = [[each | {"events": None} for each in incidents("--date", f"2026-03-0{day}")] for day in (4, 5, 6)]
    for _ in range(2):
        tracker("import", *source, "--db", "rebuilt.db")
        rebuilt = [incidents("--date", f"2026-03-0{day}", "--db", "rebuilt.db") for day in (4, 5, 6)]
        assert [[each | {"events": None} for each in listed] for listed in rebuilt] == told
    assert exported("--db", "rebuilt.db") == exported()
    bisected.night("--db", "rebuilt.db")
    assert identities("--db", "rebuilt.db") == bisected.known


def test_one_months_issue_brings_the_incidents_that_it_began_with(hub):
    measured(noisy((100, 8), (130, 4), (100, 8), (150, 15)))
    tracker("publish")
    tracker("import", "--issue", hub.issues[1]["number"], "--db", "rebuilt.db")
    assert identities("--db", "rebuilt.db") == identities()[1:] == [(2, "open", None, None)]


def test_an_imported_incident_takes_a_new_number_if_its_own_is_taken():
    imported(noisy((100, 10), (130, 4)), 0, "theirs", "--db", "theirs.db", "--testbed", "theirs")
    tracker("accept", "1", "--note", "Meant", "--db", "theirs.db")
    imported(noisy((100, 10), (130, 4)))
    incidents()
    said = tracker("import", write("theirs.csv", tracker("export", "--db", "theirs.db").out)).err
    assert "Incident 1 of the imported results is incident 2" in said
    assert identities() == [(1, "open", None, None), (2, "accepted", "Meant", None)]


def test_damaged_incidents_in_an_export_are_refused_with_a_way_out():
    imported(noisy((100, 10), (130, 4)))
    text = tracker("export").out
    assert max(len(cell) for row in csv.reader(io.StringIO(text)) for cell in row) < 2000
    write("bad.csv", text.replace('""open""', '""ajar""'))
    assert "--ignore-column incidents" in tracker("import", "bad.csv", "--db", "new.db", code=2).err
    tracker("import", "bad.csv", "--db", "new.db", "--ignore-column", "incidents")
    assert identities("--db", "new.db") == identities()


def test_merging_an_older_shard_file_again_adds_nothing():
    flags = ["nightly", "--suite", "suite.yaml", "--shard", "1/1", "--date", night(0), "--db"]
    for name, value in (("first.db", 5), ("second.db", 7)):
        light_suite(f'report("latency", {value})')
        tracker(*flags, name)
        tracker("merge", name)
    rows = exported()
    assert "| 7 ms |" in tracker("merge", "first.db").out and exported() == rows


@pytest.mark.slow
def test_a_search_that_resumes_after_its_series_has_gone_starts_over_with_another(monkeypatch):
    project = Project()
    project.quiet_nights()
    project.grow(16, at9={"level": "12"})
    with monkeypatch.context() as patch:

        def eight_trials(self):
            if self.trials >= 8:
                raise runner.OutOfBudget

        patch.setattr(runner.CommitRunner, "check_budget", eight_trials)
        project.night()
    first = incidents()[0]["search"]["metric"]
    project.settings(floors={first: {"relative": 0.9}})
    project.night()
    [incident] = incidents()
    search = incident["search"]
    assert incident["culprit"] == project.shas[9] and search["metric"] != first
    assert {each["metric"] for each in search["trials"]} == {search["metric"]}


def test_events_are_only_ever_added():
    def events():
        incidents()
        with closing(sqlite3.connect(load().db)) as connection:
            return connection.execute("SELECT * FROM incident_event ORDER BY id").fetchall()

    imported(noisy((100, 10), (130, 4), (100, 5), (110, 6)))
    before = events()
    write("tracker.yaml", "floors: {latency: {relative: 0.2}}")
    imported([100], 11)
    after = events()
    assert len(after) > len(before) and after[: len(before)] == before
