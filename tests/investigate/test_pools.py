"""Hosts that take turns as one testbed: their own speeds pass for no change, and hide none."""

import json
import random
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from helpers import exported, tracker, write
from histories import incidents, percent
from teams import Team, only_incident
from tracker.jobs import parts
from tracker.measure import cpu, machine
from tracker.measure.launchers.local import Local

SCRIPT = """
import os
open(os.environ["TRIALS"], "a").write(".")
print("took", float(open("ms").read()) * float(os.environ["SPEED"]))
"""
DISTURBED_BY = cpu.DISTURBED_BY  # Other tests switch it off.
SPEEDS = [1, 1.05, 0.96, 1.02, 0.95]


class Pool(Team):
    def __init__(self, monkeypatch, **settings):
        super().__init__({"train.py": SCRIPT, "ms": "100"}, **settings)
        self.monkeypatch = monkeypatch
        monkeypatch.setenv("TRIALS", str(Path.cwd() / "trials"))

    def on(self, speed, name=None):
        host = replace(machine.this_machine(), name=name or f"pod-{random.getrandbits(32)}")
        self.monkeypatch.setattr(parts, "Local", lambda: Local(host))
        self.monkeypatch.setenv("SPEED", str(speed))

    def night_on(self, speed, name=None, *flags):
        """Returns the count of trials."""
        self.on(speed, name)
        self.commit()
        write("trials", "")
        self.report = self.night(*flags)
        return Path("trials").stat().st_size


def latencies():
    return [round(row["value"], 3) for row in exported() if row["metric"] == "latency"]


def test_a_slow_host_is_no_change_and_a_fast_one_hides_none(monkeypatch):
    pool = Pool(monkeypatch)
    assert [pool.night_on(speed) for speed in SPEEDS] == [1, 2, 2, 2, 2]
    assert latencies() == [100] * 5 and incidents() == []
    assert pool.report.startswith("### 🟢") and "Tonight's host is 5.0% faster" in pool.report
    culprit = pool.slow_down({"ms": "103"})
    pool.night_on(0.95)
    assert (only_incident()["culprit"], round(percent(only_incident()))) == (culprit, 3)


def test_hosts_that_are_alike_cost_no_time_and_one_odd_host_opens_nothing(monkeypatch):
    pool = Pool(monkeypatch)
    assert [pool.night_on(1) for _ in range(7)] == [1, 2, 2, 2, 2, 1, 1]
    pool.night_on(1.08)
    assert only_incident()["closed_because"] == "refuted"


def test_a_step_of_the_code_is_no_sign_that_hosts_differ(monkeypatch):
    pool = Pool(monkeypatch, search_budget_s=0)
    for _ in range(6):
        pool.night_on(1)
    pool.slow_down({"ms": "110"})
    assert [pool.night_on(1) for _ in range(3)] == [1, 1, 1]


def test_a_host_that_keeps_coming_back_is_known(monkeypatch):
    monkeypatch.setattr("tracker.analysis.pool.TO_KNOW", 2)
    pool = Pool(monkeypatch, testbed="pool")
    trials = [pool.night_on(*host) for host in [(1, "a"), (1.05, "b")] * 4]
    assert trials == [1, 2, 2, 2, 2, 1, 1, 1] and set(latencies()) == {100}
    pool.night_on(1.3, "b")
    assert (only_incident()["cause"], round(percent(only_incident()))) == ("machine", 24)


def test_a_search_that_goes_on_on_another_host_names_the_right_commit(monkeypatch):
    pool = Pool(monkeypatch)
    for speed in SPEEDS[:3]:
        pool.night_on(speed)
    culprit = pool.slow_down({"ms": "104"})
    pool.night_on(1.05, None, "--budget-s", "0")
    pool.on(0.95)
    found = json.loads(tracker("bisect", "1", "--format", "json").out)
    assert found["culprit"] == culprit and round(percent(only_incident())) == 4


def test_a_slowdown_of_the_whole_pool_is_not_taken_out(monkeypatch):
    pool = Pool(monkeypatch)
    for speed in [1, 1.01, 0.98, 1.02, 0.99] * 2:
        pool.night_on(speed)
    pool.night_on(1.6)
    assert pool.report.startswith("### 🟡") and "more than its hosts differ by" in pool.report
    for speed in (1.62, 1.58, 1.6):
        pool.night_on(speed)
    found = only_incident()
    assert (found["state"], found["cause"], found["culprit"]) == ("open", "machine", None)
    assert percent(found) == pytest.approx(60, abs=3)


def test_a_reference_that_no_longer_runs_gives_way_to_another(monkeypatch):
    pool = Pool(monkeypatch)
    pool.commit(files={"train.py": "import os; assert float(os.environ['SPEED']) < 1.1\n" + SCRIPT})
    pool.night_on(1)
    pool.commit(files={"train.py": SCRIPT})
    for speed in (1.05, 1.2, 0.95):
        pool.night_on(speed)
    assert latencies() == [100] * 4


def test_waiting_that_a_trial_brings_on_itself_is_not_lost_to_the_host():
    def lost(**after):
        start = cpu.Reading(0, 0, 0, 0, {7: 0}, 0, 0)
        return cpu.summary([start, start._replace(at=10, **after)], cores=4)["cpu_lost"]

    assert lost(busy=40, own=40, waits={7: 6}, over_quota=5) == "0.00"
    assert lost(busy=40, own=10, waits={7: 0}) == "0.00"
    assert lost(busy=40, own=5, waits={7: 5}) == "0.50"
    assert lost(stolen=8, hot=1) == "0.30"


def test_the_kernels_counts_are_read_for_the_trackers_children_too():
    watch = cpu.CpuWatch(is_local=True)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
        reading = cpu._read(watch.cores)
    assert child.pid in reading.waits and 0 < reading.own <= reading.busy


def test_a_contended_host_is_a_disturbance_unless_that_cannot_explain_the_figure(monkeypatch):
    def night(speed, lost):
        details = {"cpu_lost": str(lost), "cpu_waited": str(lost), "cpu_stolen": "0", "cpu_too_hot": "0"}
        monkeypatch.setattr(cpu.CpuWatch, "details", lambda *_: details)
        return pool.night_on(speed, "box")

    monkeypatch.setattr(cpu, "DISTURBED_BY", DISTURBED_BY)
    pool = Pool(monkeypatch)
    assert [night(1, lost) for lost in (0, 0.02, 0, 0.4)] == [1] * 4 and pool.report.startswith("### 🟢")
    assert night(1.6, 0.4) == 3 and incidents() == []
    assert pool.report.startswith("### 🟡") and "the CPU was busy with other work" in pool.report
    culprit = pool.slow_down({"ms": "300"})
    night(1.2, 0.15)
    assert only_incident()["culprit"] == culprit
