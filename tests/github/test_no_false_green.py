"""The gate and the issue cannot be turned green by accident."""

import json
import os
import shutil
from datetime import date, timedelta
from pathlib import Path

import pytest

from fake_github import Fault
from helpers import exported, tracker, write
from histories import incidents, measured
from teams import Team, only_incident

TWO_CASES = {
    "train.py": "import sys, model\nprint('took', model.MS[sys.argv[1]])",
    "model.py": "MS = {'a': 10, 'b': 10}",
    "suite.yaml": """
        name: gpt
        matrix: {size: [a, b]}
        command: ["{python}", train.py, "{size}"]
        metrics: {latency: {pattern: 'took ([0-9.]+)'}}
    """,
}


def lose_the_database():
    shutil.rmtree(os.environ["XDG_DATA_HOME"])


def pull_request(hub, files):
    team = Team(TWO_CASES)
    team.git("checkout", "-qb", "topic")
    number = hub.add_pull(team.commit(files=files))
    team.git("checkout", "-q", "main")
    hub.permissions["writer"] = "write"

    def ask(text):
        hub.add_comment(number, text, "writer")
        tracker("respond")
        return dict(hub.contexts)

    return ask


def test_a_part_of_the_cases_gets_a_status_and_a_table_of_its_own(hub):
    ask = pull_request(hub, {"model.py": "MS = {'a': 10, 'b': 20}"})
    assert ask("/tracker compare") == {"tracker/compare": "failure"}  # There is no database yet.
    assert ask("/tracker compare gpt_a") == {
        "tracker/compare": "failure",
        "tracker/compare (gpt_a)": "success",
    }
    tracker("compare", "main...topic", "--measure", "--only", "gpt_a", "--post-to", "1")
    whole, part = (each["body"] for each in hub.comments if "tracker:comment comparison" in each["body"])
    assert "🔴" in whole and "gpt_b" in whole and "says nothing of the other cases" in part


def test_a_case_that_only_the_base_can_run_is_no_pass(hub):
    needs = "    needs: [{when: {size: b}, module: not_installed}]"
    ask = pull_request(hub, {"suite.yaml": TWO_CASES["suite.yaml"] + needs})
    assert ask("/tracker compare gpt_*") == {"tracker/compare": "error"}
    done = tracker("compare", "main...topic", "--measure", "--fail-if-slower", code=2)
    assert "gpt_b could not be compared" in done.err and "not_installed" in done.out


@pytest.fixture
def open_incident(hub):
    """It opened yesterday."""
    team = Team(
        {"train.py": "import net\nprint('took', net.MS)", "net.py": "MS = 100"}, github={"max_wait_s": 0}
    )
    for days_ago in (4, 3, 2, 1):
        team.culprit = team.commit(files={"net.py": "MS = 150"} if days_ago == 1 else None)
        tracker("nightly", "--post", "--date", date.today() - timedelta(days_ago))
    team.commit()
    return team


@pytest.mark.parametrize("days_ahead", [0, 28])
def test_a_night_with_an_empty_database_takes_the_incident_back_from_the_issue(
    hub, open_incident, days_ahead
):
    earlier = [each["body"] for each in hub.comments]
    lose_the_database()
    done = tracker("nightly", "--post", "--date", date.today() + timedelta(days_ahead))
    assert done.out.startswith("### 🟠") and "lacks 4 nights" in done.err
    assert (only_incident()["state"], only_incident()["culprit"]) == ("open", open_incident.culprit)
    assert "50% slower" in hub.issues[-1]["body"]
    assert [each["body"] for each in hub.comments[:-1]] == earlier


def test_a_night_that_cannot_read_the_issue_does_not_post_over_it(hub, open_incident):
    lose_the_database()
    hub.requests.clear()
    hub.faults.append(Fault("GET", r"/issues/\d+/comments", 502, times=1000))
    tracker("nightly", "--post", code=3)
    assert hub.writes() == [] and len(exported()) == 1
    hub.faults.clear()
    tracker("publish")
    assert "50% slower" in hub.issues[-1]["body"] and only_incident()["culprit"] == open_incident.culprit


def test_an_acceptance_outlasts_runners_that_keep_nothing(hub, open_incident):
    hub.permissions["writer"] = "write"
    hub.add_comment(hub.issues[-1]["number"], "/tracker accept 1 it is meant", "writer")
    lose_the_database()
    assert "Answered 1 comment" in tracker("respond").err
    lose_the_database()
    assert tracker("nightly", "--post").out.startswith("### 🟢")
    assert (only_incident()["state"], only_incident()["note"]) == ("accepted", "it is meant")


@pytest.mark.parametrize(
    "command", [["report"], ["check"], ["incidents"], ["history", "net"], ["export"], ["site", "site"]]
)
def test_a_look_with_other_floors_changes_nothing(command):
    measured([100] * 5 + [130] * 2)
    before = incidents()
    tracker(*command, "--config", write("try.yaml", "floors: {latency: {relative: 0.6}}"))
    assert before[0]["state"] == "open" and incidents() == before
    assert incidents("--config", "try.yaml")[0]["closed_because"] == "withdrawn"


def test_a_comparison_with_no_settings_file_uses_the_floors_of_the_nights():
    team = Team(TWO_CASES, floors={"latency": {"relative": 0.6}})
    team.night()
    team.commit(files={"model.py": "MS = {'a': 13, 'b': 10}"})
    Path("tracker.yaml").unlink()
    flags = ("--measure", "--repo", "repo", "--suite", "repo/suite.yaml", "--format", "json")
    assert {row["verdict"] for row in json.loads(tracker("compare", "HEAD~1", "HEAD", *flags).out)} == {
        "same"
    }
