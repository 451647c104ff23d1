"""`tracker watch`: silence, and the badge. tests/workflows runs it through the action, against Gitea."""

import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path
from xml.etree import ElementTree

import pytest

from fake_github import Fault
from helpers import Repo, store_night, tracker, write
from tracker.conversation import chat
from tracker.report import badge

TODAY = datetime.now(UTC).date()


@pytest.fixture(autouse=True)
def project(hub):
    Repo(".").commit(
        files={"tracker.yaml": "{project: Models, repo: ., owners: [ann], github: {max_wait_s: 0}}"}
    )
    subprocess.run(["git", "init", "-q", "--bare", "remote"], check=True)
    subprocess.run(["git", "remote", "add", "origin", "remote"], check=True)


def post(hub, days_ago, results=None, hours_ago=0):
    """Returns the night."""
    night = TODAY - timedelta(days_ago)
    store_night(night, f"{days_ago + 100:07}", results or {"net": 1.0})
    tracker("publish")
    report = next(each for each in hub.comments if f"tracker:comment {night} part 1" in each["body"])
    report["created_at"] = f"{datetime.now(UTC) - timedelta(hours=hours_ago):%Y-%m-%dT%H:%M:%SZ}"
    return night


def watch(*flags, code=0):
    """Returns the words and the fill of the badge in the remote."""
    tracker("watch", "--badge", *flags, code=code)
    image = ElementTree.fromstring(in_remote("show", "tracker-badge:badge.svg"))
    return image.findall("{*}text")[1].text, image.findall("{*}rect")[1].get("fill")


def in_remote(*words):
    return subprocess.check_output(["git", "-C", "remote", *words], text=True).strip()


def alarms(hub):
    return [each for each in hub.comments if "No report has come" in each["body"]]


def test_each_silence_is_told_once_and_the_badge_follows(hub, monkeypatch):
    told = []
    monkeypatch.setenv("TRACKER_NOTIFY", "json://127.0.0.1:9")
    monkeypatch.setattr(chat.Chat, "send", lambda _, title, text: told.append(title) or True)
    assert watch() == ("no report", badge.FILLS["white"])
    for days_ago in range(8, 4, -1):
        post(hub, days_ago, hours_ago=100)
    night = post(hub, 4, hours_ago=35)
    assert watch() == (f"fine on {night}", badge.FILLS["green"]) and alarms(hub) == []

    hub.comments[-1]["created_at"] = f"{datetime.now(UTC) - timedelta(hours=37):%Y-%m-%dT%H:%M:%SZ}"
    assert watch("--after-hours", "84")[0] == f"fine on {night}"
    assert watch() == (f"no report since {night}", badge.FILLS["red"])
    pushed, hub.requests = in_remote("rev-parse", "tracker-badge"), []
    watch()
    [alarm] = alarms(hub)
    assert "@ann" in alarm["body"] and told == ["Models main"] and hub.writes() == []
    assert in_remote("rev-list", "tracker-badge") == pushed

    night = post(hub, 1, {"net": ("failed", "exit code 1")})
    assert watch() == (f"worse on {night}", badge.FILLS["red"])
    assert watch("--after-hours", "0")[0] == f"no report since {night}" and len(alarms(hub)) == 2


def test_the_alarm_goes_to_an_earlier_months_issue_and_needs_no_database(hub, monkeypatch):
    night = post(hub, 35, hours_ago=35 * 24)
    monkeypatch.setenv("TRACKER_DB", "absent.db")
    assert watch("--lang", "zh")[0] == f"{night} 之后没有报告"
    assert len(hub.issues) == 1 and len(hub.comments) == 2 and not Path("absent.db").exists()


def test_a_report_counts_if_a_writer_posted_it_and_not_if_a_stranger_did(hub):
    hub.login = hub.user = "cron"
    hub.permissions["cron"] = "write"
    night = post(hub, 0, hours_ago=40)
    hub.login, hub.user = "github-actions[bot]", None
    for key in (TODAY + timedelta(1), f"silence {night}"):
        hub.add_comment(
            hub.issues[0]["number"], f"### 🟢\n\n<!-- tracker:comment {key} part 1 -->", "stranger"
        )
    assert watch()[0] == f"no report since {night}" and len(alarms(hub)) == 1


def test_a_locked_issue_still_turns_the_badge_and_a_lost_answer_makes_no_second_alarm(hub):
    night = post(hub, 0, hours_ago=40)
    hub.issues[0]["locked"] = True
    assert watch(code=3)[0] == f"no report since {night}"
    hub.issues[0]["locked"] = False
    hub.faults.append(Fault("POST", "comments", 502, stored=True))
    watch()
    assert len(alarms(hub)) == 1


def test_broken_settings_or_an_unreadable_issue_leave_no_state_on_the_badge(hub):
    night = post(hub, 0)
    hub.faults.append(Fault("GET", "comments", 403))
    assert watch(code=3)[0] == "unknown"
    write("tracker.yaml", "{project: Models, suites: [absent.yaml], cache: /dev/null/cache}")
    assert watch()[0] == f"not judged on {night}"
    write("tracker.yaml", "trails: 3")
    assert watch(code=2)[0] == "unknown"
    subprocess.run(["git", "remote", "remove", "origin"], check=True)
    Path("tracker.yaml").unlink()
    assert "--badge pushes to `origin`" in tracker("watch", "--badge", code=2).err


def test_a_phrase_of_the_teams_stays_text_in_the_badge():
    write("words/phrases/en.toml", '[watch]\nno_report = "<none> & \\"nothing\\""')
    write("tracker.yaml", "{repo: ., templates: words}")
    assert watch()[0] == '<none> & "nothing"'
