"""Nights that are too short for their cases. The clock moves only by what the scripts say they took."""

import json
import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

import short_nights
from helpers import ROOT, exported, light_suite, store_night, tracker, write
from histories import incidents
from projects import Project
from tracker.domain import reasons
from tracker.domain.shards import shard_of

TAKING = """
open(HOME + "/clock", "a").write(f"{params.get('cost', 100)} ")
open(HOME + "/order", "a").write(f"{params['n']} ")
"""


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    file = write("clock", "").resolve()
    monkeypatch.setattr(time, "monotonic", lambda: sum(map(float, file.read_text().split())))


def suite(extra, body='report("latency", 5)', metrics="[latency]", **settings):
    light_suite((TAKING + body).replace("HOME", repr(str(Path.cwd()))), extra, metrics=metrics)
    write("tracker.yaml", json.dumps({"suites": "suite.yaml", "search_budget_s": 0} | settings))


def night(day, *flags):
    """What it printed, and the cases in the order in which they ran."""
    write("order", "")
    return tracker("nightly", "--date", f"2026-01-{day:02}", *flags), Path("order").read_text().split()


def test_cases_take_turns_and_one_that_is_put_off_is_neither_missing_nor_fine():
    suite("matrix: {n: [a, b, c, d]}\noverrides: [{when: {n: c}, priority: 1}]", night_budget_s=250)
    done, order = night(1)
    assert order == ["c", "a"] and "[2/2] toy_a ... (about 2 min left)" in done.err
    assert [night(day)[1] for day in (2, 3)] == [["c", "b"], ["d", "c"]]
    done, _ = night(4)
    headline = done.out.splitlines()[0]
    assert "2 cases measured" in headline and "2 cases put off" in headline and "missing" not in done.out
    tracker("check", "--date", "2026-01-04", "--fail-on", "missing")
    rows = [row for row in exported() if row["date"] == "2026-01-04" and row["status"] != "ok"]
    assert [(row["status"], json.loads(row["reason_data"])) for row in rows] == [
        ("skipped", {"key": "put_off"})
    ] * 2


def test_the_plan_says_what_tonight_will_measure_and_for_how_long():
    suite("matrix: {n: [a], cost: [40, 100, 200]}")
    assert "about" not in tracker("plan").err
    tracker("nightly")
    assert "Tonight measures 3 in about 6 min." in tracker("plan").err
    suite("matrix: {n: [a], cost: [40, 100, 200]}", night_budget_s=250)
    planned = json.loads(tracker("plan", "--format", "json").out)
    assert [each["expected_s"] for each in planned] == [40, 100, 200]
    assert [(each["runnable"], each["rounds"]) for each in planned] == [(True, 1), (True, 1), (True, 0)]
    assert "wait  toy_a_200  3 min  put off" in tracker("plan").out


def test_the_plan_upgrades_no_database():
    suite("matrix: {n: [a]}")
    with closing(sqlite3.connect("old.db")) as connection:
        connection.executescript((ROOT / "tests/releases/1962942/tracker.sql").read_text())
    before = Path("old.db").read_bytes()
    assert tracker("plan", "--db", "old.db").err == "1 of 1 cases can run here.\n"
    assert Path("old.db").read_bytes() == before


def test_time_that_is_left_goes_to_rounds_of_the_noisy_case_that_each_start_cold():
    body = """
number = open(HOME + "/clock").read().count(" ")
report("latency", 10 + (number % 3 - 1 if params["n"] == "noisy" else 0))
report("memory", 100 if os.path.exists(os.environ["TORCHINDUCTOR_CACHE_DIR"]) else 900)
os.makedirs(os.environ["TORCHINDUCTOR_CACHE_DIR"], exist_ok=True)
"""
    options = {"extra": "matrix: {n: [noisy, calm]}", "body": body, "metrics": "[latency, memory]"}
    suite(**options)
    for day in range(1, 6):
        assert night(day)[1] == ["noisy", "calm"]
    suite(**options, night_budget_s=450)
    assert night(6)[1] == ["noisy"] * 3 + ["calm"]
    tonight = {
        (row["case"], row["metric"]): row["value"] for row in exported() if row["date"] == "2026-01-06"
    }
    assert (tonight["toy_noisy", "latency"], tonight["toy_noisy", "memory"]) == (10, 900)
    assert night(7)[1] == ["noisy"] * 3 + ["calm"]  # Its cost is still that of one round.


def test_with_no_budget_the_cases_share_the_time_that_the_job_has():
    suite("matrix: {n: [a, b, c]}")
    assert [night(day, "--time-limit-s", 250)[1] for day in (1, 2)] == [["a", "b"], ["c", "a"]]
    assert night(3, "--time-limit-s", 9000)[1] == ["a", "b", "c"]


def test_a_trial_that_outlasts_the_job_is_ended_and_the_night_is_posted(hub):
    hanging = f"if params['n'] == 'b':\n    os.kill({os.getpid()}, signal.SIGALRM)\n    time.sleep(600)\n"
    suite("matrix: {n: [a, b, c]}", hanging + 'report("latency", 5)', time_limit_s=9000)
    done, order = night(1, "--post")
    assert order == ["a", "b"] and len(hub.comments) == 1
    assert "1 missing: the job's time limit came" in done.out and "1 skipped: put off" in done.out
    assert night(2, "--time-limit-s", 150)[1] == ["c"]


def test_an_incident_stays_open_for_as_long_as_its_case_is_put_off():
    store_night("2026-01-01", "0000001", {"broken": ("failed", "it broke"), "fine": 5})
    for day in range(2, 12):
        store_night(
            f"2026-01-{day:02}", f"{day:07}", {"broken": ("skipped", reasons.say("put_off")), "fine": 5}
        )
    assert [each["state"] for each in incidents()] == ["open"]


def test_a_case_that_waited_is_searched_over_all_the_commits_since_its_last_turn():
    project = Project()
    body = 'report("latency", float(open(params["n"]).read()))'
    light_suite(body, "matrix: {n: [a, b]}", folder="project")
    project.shas.append(project.commit(files={"a": "10", "b": "10"}))
    project.quiet_nights()
    project.grow(2, at5={"a": "20"})
    project.night("--only", "toy_b")
    project.grow(2, at8={"b": "15"})
    project.night()
    found = {each["changes"][0]["case"]: each["culprit"] for each in incidents() if each["state"] == "open"}
    assert found == {"toy_a": project.shas[5], "toy_b": project.shas[8]}
    first = next(each for each in incidents() if each["culprit"] == project.shas[5])
    assert first["good_commit"] == project.shas[4]


def test_shards_even_out_by_a_copy_of_the_main_database_on_runners_that_keep_nothing():
    costs = [101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112]
    costs = [cost for cost in costs if shard_of(f"toy_a_{cost}", 2) == 1][:4]
    suite(f"matrix: {{n: [a], cost: {costs}}}")

    tracker("backup", "--or-empty", "main.db")

    def both(day, *flags):
        sizes = [
            len(night(day, "--shard", f"{n}/2", "--testbed", f"box{n}", "--db", f"{day}-{n}.db", *flags)[1])
            for n in (1, 2)
        ]
        report = tracker("merge", f"{day}-1.db", f"{day}-2.db").out
        tracker("backup", "main.db")
        assert "4 cases measured" in report and "missing" not in report
        return sizes

    assert [
        both(1, "--history", "main.db"),
        both(2, "--history", "main.db"),
        both(3, "--history", "main.db"),
    ] == [
        [4, 0],
        [2, 2],
        [2, 2],
    ]
    second, third = (
        {(row["case"], row["testbed"]) for row in exported() if row["date"][-1] == day} for day in "23"
    )
    assert second == third
    assert "no such file" in tracker("nightly", "--shard", "1/2", "--history", "absent.db", code=2).err
    assert "only for a shard" in tracker("nightly", "--history", "main.db", code=2).err


def test_a_shard_that_knows_no_earlier_night_does_not_measure_the_same_cases_every_time():
    suite("matrix: {n: [a, b, c]}", night_budget_s=250)
    orders = [night(day, "--shard", "1/1", "--db", f"{day}.db")[1] for day in (1, 2, 3)]
    assert list(map(len, orders)) == [2, 2, 2] and set().union(*orders) == {"a", "b", "c"}


def test_a_small_matrix_in_short_nights_has_every_step_found(tmp_path):
    outcome = short_nights.simulate(tmp_path / "simulation", cases=9, fit=7, nights=10, steps=3)
    assert outcome.longest_wait <= 2 * outcome.fair_turn and outcome.overruns[-1] < 0.05
    assert (outcome.found, outcome.innocents, outcome.false_alarms) == (outcome.planted, 0, 0)
