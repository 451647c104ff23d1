import json
import random
import sqlite3
from contextlib import closing
from datetime import date, timedelta

import pytest

from helpers import light_suite, store_night, tracker, write
from tracker.analysis.incidents.lifecycle import Records
from tracker.config.settings import load
from tracker.domain.results import Testbed
from tracker.jobs import demo

URL = "https://git.example.invalid/team/models"
CASES = [
    f"{model}_{mode}_dlperf_b{b}_1n1g"
    for model in ("Net", "WDL")
    for mode in ("ddp", "graph")
    for b in (1, 2, 4)
]
DDP = [name for name in CASES if name.startswith("WDL_ddp")]
SLOW = dict.fromkeys(DDP, 1.5)
FAILED = ("failed", "exit code 1")


class Nights:
    """Twelve cases with 0.5% of noise, a night at a time from 1 May."""

    def __init__(self):
        self.count, self.noise = 0, random.Random(0)

    def add(self, changes=None, times=1, same_commit=False, without=(), **fields):
        for _ in range(times):
            self.count += 1
            number = self.count - same_commit
            given = dict.fromkeys(CASES, 1) | (changes or {})
            results = {
                name: each if isinstance(each, tuple | dict) else 100 * each * self.noise.gauss(1, 0.005)
                for name, each in given.items()
                if name not in without
            }
            store_night(
                self.date(), f"{number:02}" * 20, results, position=10 * number, repo_url=URL, **fields
            )

    def date(self):
        return date(2026, 4, 30) + timedelta(self.count)


@pytest.fixture
def nights():
    made = Nights()
    made.add(times=12)
    return made


def incidents(*args, kind="regression"):
    return [
        each
        for each in json.loads(tracker("incidents", "--format", "json", *args).out)
        if each["kind"] == kind
    ]


def states(**options):
    return [each["state"] for each in incidents(**options)]


def report(*args):
    return tracker("report", *args).out


def check(nights, *args, code):
    return tracker("check", "--date", nights.date(), *args, code=code).out


def test_quiet_nights_are_green_but_the_first_is_not(nights):
    nights.add(times=20)
    assert set(states()) <= {"dismissed"}
    assert report().startswith("### 🟢") and report("--date", "2026-05-01").startswith("### ⚪")
    check(nights, code=0)


def test_siblings_are_one_incident_the_same_night(nights):
    nights.add(SLOW)
    [incident] = incidents()
    assert (incident["state"], incident["good_commit"], incident["bad_commit"]) == (
        "open",
        "12" * 20,
        "13" * 20,
    )
    assert incident["summary"].startswith("Latency: runs are 49–51% slower in WDL_ddp_dlperf_b4_1n1g, ")
    assert incident["summary"].count("WDL_ddp") == len(incident["changes"]) == 3
    text = report()
    assert text.startswith("### 🔴") and f"{URL}/compare/{'12' * 20}...{'13' * 20}" in text
    command = text.split("Reproduce: `tracker ")[1].split("`")[0].replace("'", "").split()
    assert tracker(*command).out.count("worse") == 3
    assert "is open" in check(nights, code=1)
    check(nights, "--fail-on", "new_failure", code=0)


def test_the_baseline_is_frozen_until_it_recovers(nights):
    nights.add(SLOW, times=30)
    assert states() == ["open"] and "day 30" in report()
    assert incidents()[0]["changes"][0]["before"] == pytest.approx(100, rel=0.01)
    assert report().count("🔴 +") == 3
    nights.add()
    assert states() == ["recovered"] and "🟢 Recovered" in report()
    nights.add(times=8)
    assert states() == ["recovered"] and states(kind="improvement") == [] and report().startswith("### 🟢")
    nights.add(SLOW)
    assert states() == ["recovered", "open"]


@pytest.mark.parametrize("spike", [{DDP[0]: 1.5}, dict.fromkeys(CASES, 1.5)], ids=["one case", "a bad day"])
def test_a_suspicion_that_does_not_hold_is_dismissed_quietly(nights, spike):
    nights.add(spike)
    assert states() == ["suspected"] and report().startswith("### 🟡")
    check(nights, code=0)
    nights.add()
    assert states() == ["dismissed"] and "ncident" not in report()


def test_a_case_measured_less_often_joins_and_its_range_is_narrowed(nights):
    nights.add(times=2, without=DDP[1:])
    nights.add(SLOW, without=DDP[1:])
    nights.add(SLOW)
    [incident] = incidents()
    assert (incident["good_commit"], incident["bad_commit"], len(incident["changes"])) == (
        "14" * 20,
        "15" * 20,
        3,
    )


def test_two_causes_are_two_incidents(nights):
    nights.add(SLOW, times=4)
    nights.add(dict.fromkeys(DDP, 2.0), times=4)
    assert [(each["state"], each["bad_commit"][:2]) for each in incidents()] == [
        ("open", "13"),
        ("open", "17"),
    ]


def test_a_shift_on_an_unchanged_commit_is_not_blamed_on_code_and_says_what_changed():
    nights = Nights()
    nights.add(times=12, environment={"driver": "570"})
    nights.add(SLOW, same_commit=True, environment={"driver": "580"})
    assert incidents()[0]["cause"] == "machine"
    assert "the code is not the cause.\n- Also changed: Driver `570` → `580`." in report()


def test_accepting_moves_the_baseline_and_outlives_a_replay(nights):
    nights.add(SLOW, times=2)
    number = incidents()[0]["id"]
    tracker("accept", number, "--note", "Meant, @all")
    check(nights, code=0)
    assert "Note: `Meant, @all`" in report()
    assert "already accepted" in tracker("accept", number, "--note", "x", code=2).err
    nights.add(SLOW, times=6)
    write("tracker.yaml", "floors: {latency: {relative: 0.03}}")
    assert [(each["id"], each["state"]) for each in incidents()] == [(number, "accepted")]
    assert incidents("--date", "2026-05-13")[0]["state"] == "open" and report().startswith("### 🟢")


def test_an_improvement_gets_one_line(nights):
    nights.add(dict.fromkeys(DDP, 0.7))
    assert report().count("🟢 Improved. ") == 1 and states() == []
    check(nights, code=0)
    nights.add(dict.fromkeys(DDP, 0.7))
    assert "Improved" not in report()


def test_real_but_small_is_not_worth_reading_unless_the_floor_says_so():
    for day in range(1, 21):
        store_night(f"2026-05-{day:02}", f"{day:02}" * 20, {"net": {"memory": 5000 + 20 * (day > 12)}})
    assert states() == []
    write("tracker.yaml", "floors: {memory: {absolute: 10}}")
    assert states() == ["open"]


def test_a_suite_overrides_a_floor():
    for day, value in enumerate([10, 10, 10, 14], 1):
        extra = "metrics: {latency: {floor: {absolute: 5}}, other: {unit: ms, better: lower}}"
        light_suite(f"report('latency', {value}); report('other', {value})")
        write("suite.yaml", f"name: toy\nworkload: work.py\n{extra}")
        tracker("nightly", "--suite", "suite.yaml", "--date", f"2026-05-0{day}")
    assert [change["metric"] for change in incidents()[0]["changes"]] == ["other"]


def test_a_failure_is_new_then_lasting_then_recovered_then_flaky(nights):
    broken = {DDP[0]: FAILED}
    nights.add(broken)
    assert "is newly failing" in report() and "newly failing" in check(nights, code=1)
    nights.add(broken, times=2)
    assert "has been failing for 3 nights" in report()
    check(nights, code=0)
    check(nights, "--fail-on", "failure", code=1)
    nights.add()
    assert "🟢 Recovered" in report() and states(kind="failure") == ["recovered"]
    nights.add(broken)
    nights.add()
    assert "is flaky" in report() and states(kind="failure") == ["open"]
    nights.add(times=2)
    assert states(kind="failure") == ["recovered"]


def test_what_is_absent_is_said_aloud(nights):
    nights.count += 2
    assert "no results" in check(nights, code=1)
    nights.add(without=DDP[:1])
    assert report().startswith("### 🟡") and "2026-05-13 and 2026-05-14" in report()
    assert f"{DDP[0]} usually runs, and is missing" in report()
    nights.add(SLOW, testbed=Testbed("box", "a new GPU"))
    assert "12 baselines lost" in report() and states() == []


def test_check_without_a_date_notices_that_the_nights_stopped(nights):
    tracker("check", code=0)
    with closing(sqlite3.connect(load().db)) as connection, connection:
        connection.execute("UPDATE run SET started_at = '2026-05-12 00:00:00.000000'")
    assert "has no results" in tracker("check", code=1).out
    tracker("check", "--db", "none.db", code=1)
    tracker("check", "--db", "none.db", "--fail-on", "regression", code=2)


def test_derived_checks():
    light_suite(
        "report('latency', {'eager': 12, 'graph': 4}[params['mode']] / params['ranks'] ** 0.5)",
        """
        matrix: {mode: [eager, graph], ranks: [1, 4]}
        derived:
          - {name: scaling, metric: latency, of: {ranks: 4}, over: {ranks: 1}, min: 3}
          - {name: gain, metric: latency, baseline: toy_eager_1}
        """,
    )
    text = tracker("nightly", "--suite", "suite.yaml").out
    assert (
        "| toy_graph_4 | 6.00× | 🟡 2.00× |" in text and "scaling is 2.00×, below its limit of 3.00×" in text
    )
    tracker("check", code=0)
    tracker("check", "--fail-on", "derived", code=1)
    light_suite(extra="derived: [{name: gain, metric: latency, baseline: tooy}]")
    assert "Did you mean 'toy'?" in tracker("plan", "--suite", "suite.yaml", code=2).err


def test_owners_hear_once_and_a_late_incident_gets_its_own_comment(nights, hub):
    write("tracker.yaml", "owners: {'WDL_*': [wdl-team], 'Net_*': net-team}")
    nights.add({CASES[0]: FAILED}, without=DDP)
    tracker("publish")
    before = len(hub.comments)
    nights.count -= 1
    nights.add(SLOW, without=set(CASES) - set(DDP))
    for _ in range(2):
        tracker("publish", "--date", nights.date())
    day, late = (comment["body"] for comment in hub.comments[before - 1 :])
    assert "slower in WDL_ddp" in day and "@net-team" in day and "@wdl-team" not in day
    assert "New incident" in late and "@wdl-team" in late
    assert "slower in WDL_ddp" in hub.issues[0]["body"] and "@" not in hub.issues[0]["body"]
    nights.add()
    tracker("publish")
    assert "@" not in hub.comments[-1]["body"] and "Nothing is open" in hub.issues[0]["body"]


def test_night_by_night_gives_what_one_replay_gives_and_is_kept(nights, monkeypatch):
    for changes in (SLOW, SLOW | {CASES[0]: FAILED}, {}, {DDP[0]: 1.3}, {CASES[0]: FAILED}, SLOW):
        nights.add(changes)
        stepwise = tracker("incidents", "--format", "json").out
    with closing(sqlite3.connect(load().db)) as connection, connection:
        connection.execute("DELETE FROM analysis")
    assert tracker("incidents", "--format", "json").out == stepwise
    monkeypatch.delattr(Records, "advance")
    assert tracker("incidents", "--format", "json").out == stepwise


def test_oneflows_june():
    tracker("import", demo.FIGURES)

    def touching(metric, day, word=""):
        return [
            each
            for each in incidents("--date", f"2022-06-{day}")
            if each["state"] != "dismissed"
            and any(c["metric"] == metric and word in c["case"] for c in each["changes"])
        ]

    assert touching("latency", 23, "WDL_ddp") == []
    seen = [
        (each["state"], len(each["changes"]))
        for day in (24, 25, 30)
        for each in touching("latency", day, "WDL_ddp")
    ]
    assert seen == [("open", 3), ("open", 6), ("open", 6)]
    assert [(each["opened_on"], each["cause"]) for each in touching("top1", 27)] == [
        ("2022-06-27", "machine")
    ]
    [shift] = touching("memory", 28, "_ddp_dlperf")
    assert shift["opened_on"] == "2022-06-22" and touching("memory", 28, "ResNet50") == [shift]
    sixty = [
        i
        for i in incidents()
        if any(c["metric"] == "memory" and 55 < c["after"] - c["before"] < 63 for c in i["changes"])
    ]
    assert [each["id"] for each in sixty if each["opened_on"] >= "2022-06-22"] == [shift["id"]]
    assert all(touching("throughput", f"{day:02}") == [] for day in range(7, 31))
    assert len([each for each in incidents() if each["state"] != "dismissed"]) <= 8
    assert "Recovered: WDL_graph_dlperf_vs2322444_devs16_hun2_b512_1n1g" in report("--date", "2022-06-18")
    assert "b65536_1n1g has been failing for 6 nights" in report("--date", "2022-06-25")
    assert "flaky" in report("--date", "2022-06-28") and "2022-06-20 and 2022-06-21" in report(
        "--date", "2022-06-22"
    )


def test_a_case_too_new_to_judge_alone_joins_its_siblings(nights):
    nights.add({"WDL_ddp_new": 1}, times=2)
    nights.add(dict.fromkeys([*DDP, "WDL_ddp_new"], 1.1), times=2)
    assert [len(each["changes"]) for each in incidents()] == [4]


@pytest.mark.parametrize("peak", [1, 5])
def test_part_of_the_way_back_is_still_open_at_its_present_size(nights, peak):
    nights.add({DDP[0]: 10}, times=peak)
    for _ in range(10):
        nights.add({DDP[0]: 1.5})
        assert states() == ["open"] and states(kind="improvement") == []
    [incident] = incidents()
    assert incident["good_commit"] == "12" * 20
    assert incident["changes"][0]["after"] == pytest.approx(150, rel=0.02)


def test_creep_is_one_incident(nights):
    for night in range(60):
        nights.add({DDP[0]: 1.004**night})
    [incident] = [each for each in incidents() if each["state"] != "dismissed"]
    assert incident["state"] == "open" and incident["changes"][0]["after"] > 120


def test_a_few_unrelated_cases_are_named_also_once_it_is_over(nights):
    nights.add({CASES[0]: 1.5, DDP[2]: 1.5}, times=2)
    nights.add({CASES[0]: 1.5})
    nights.add()
    named = incidents()[0]["summary"].removesuffix(".").split(" slower in ")[1]
    assert sorted(named.split(" and ")) == [CASES[0], DDP[2]]


def test_an_error_that_returns_to_exactly_zero_recovers():
    for day, error in enumerate([0.0] * 12 + [0.5] * 4 + [0.0] * 6, 1):
        store_night(f"2026-05-{day:02}", f"{day:02}" * 20, {"net": {"max_abs_diff": error}})
    assert states() == ["recovered"] and states(kind="improvement") == []
