"""Values at the edge of what can be typed or printed end in a result or a message, never a traceback."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from helpers import light_suite, outcomes, tracker, values, write
from histories import imported, measured, noisy


def every_view():
    for words in (
        ["report"],
        ["incidents"],
        ["history", "*"],
        ["site", "site"],
        ["check", "--fail-on", "missing"],
    ):
        tracker(*words)
    for line in tracker("export", "--format", "jsonl").out.splitlines():
        json.loads(line, parse_constant=pytest.fail)


@pytest.mark.parametrize("value", ["1e308", "-1e308"])
def test_a_figure_too_large_to_compute_with_fails_its_case_and_spoils_no_later_night(value):
    light_suite(f'report("cosine", {value}); report("cosine", {value})', metrics="[cosine]")
    tracker("nightly", "--suite", "suite.yaml", "--date", "2026-01-01")
    assert outcomes()["toy"] == ("failed", f"reported an impossible value: cosine = {float(value):g}")
    light_suite('report("cosine", 1)', metrics="[cosine]")
    tracker("nightly", "--suite", "suite.yaml", "--date", "2026-01-02")
    every_view()


@pytest.mark.parametrize("value", ["9e999", "-1e308"])
def test_such_a_figure_that_an_earlier_release_stored_is_passed_over(value, monkeypatch):
    monkeypatch.setenv("TRACKER_DB", "tracker.db")
    measured(noisy((10, 6)))
    with closing(sqlite3.connect("tracker.db")) as connection, connection:
        connection.execute(f"UPDATE point SET value = {value} WHERE run_id = 5")
    every_view()
    assert tracker("report").out.startswith("### 🟢")


@pytest.mark.parametrize("values", [[1, -1e308, 1e308], [1e30, -1e30, 0, 5e-324], [5e-324] * 6 + [1e30] * 5])
def test_any_imported_figure_can_be_shown(values):
    rows = [f"2026-01-{day:02},{day:07},net,{value}" for day, value in enumerate(values, 1)]
    tracker("import", write("h.csv", "\n".join(["date,commit,case,score", *rows])), "--better", "lower")
    every_view()


def pattern_suite(pattern):
    suite = {
        "name": "t",
        "command": ["echo", "word " * 3 + "a" * 60 + "! took"],
        "metrics": {"latency": {"pattern": pattern}},
        "timeout_s": 1,
    }
    return write("suite.yaml", json.dumps(suite))


def test_a_pattern_that_backtracks_for_ever_fails_its_case():
    tracker("nightly", "--suite", pattern_suite(r"(?:\w+\s?)+took (\S+)"))
    status, reason = outcomes()["t"]
    assert status == "failed" and "the pattern for latency takes too long" in reason


@pytest.mark.parametrize("pattern", ["(.{99999999999})", "(" * 5000 + ")" * 5000])
def test_a_pattern_that_cannot_be_compiled_names_its_place(pattern):
    assert (
        "suite.yaml:1: metrics.latency.pattern"
        in tracker("plan", "--suite", pattern_suite(pattern), code=2).err
    )


@pytest.mark.parametrize("date", ["9999-12-31", "0001-01-01"])
def test_a_night_at_the_end_of_the_calendar_is_refused(date):
    light_suite()
    write("h.csv", "commit,case,latency_ms\nabcdef1,net,1")
    write("dated.csv", f"date,commit,case,latency_ms\n{date},abcdef1,net,1")
    for words in (["nightly", "--suite", "suite.yaml", "--date", date], ["import", "h.csv", "--date", date]):
        assert date in tracker(*words, code=2).err
    assert "dated.csv:2" in tracker("import", "dated.csv", code=2).err
    assert values("latency") == {}


def test_the_end_of_the_calendar_can_be_asked_about():
    imported(noisy((10, 10), (20, 5)))
    assert len(json.loads(tracker("incidents", "--date", "9999-12-31", "--format", "json").out)) == 1
    assert "9999-12-31" in tracker("report", "--date", "9999-12-31").out
    assert "has no results" in tracker("check", "--date", "9999-12-31", code=1).out


@pytest.mark.parametrize(
    "words",
    [
        ["report", "--db"],
        ["nightly", "--suite", "suite.yaml", "--db"],
        ["plan", "--suite"],
        ["plan", "--config"],
        ["import"],
        ["demo"],
    ],
)
def test_a_path_that_is_too_long_gets_a_message(words):
    light_suite()
    assert "too long" in tracker(*words, "x" * 300, code=2).err
    assert sorted(path.name for path in Path().iterdir()) == ["suite.yaml", "work.py"]
