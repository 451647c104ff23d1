"""Counting a step's work, and what follows from a count that moved."""

import json
from pathlib import Path

import pytest

from helpers import exported, light_suite, outcomes, tracker, write
from histories import incidents
from projects import Project

SUITE = """
    name: mlp
    workload: mlp.py
    metrics: [latency, memory]
    timing: {warmup_s: 0, measure_s: 0.05, sample_s: 0.01}
"""
START = """
import os, perftrial, torch
trial, x = perftrial.start(), torch.ones(8)
"""
# The commit's `level`, with the count in its file `breaks`.
COUNTED = """
report("latency", float(open("level").read()))
emit(type="count", name="graph_breaks", value=int(open("breaks").read()))
"""


def counts():
    return {row["case"]: json.loads(row["counts"] or "{}") for row in exported()}


def test_a_steps_work_is_counted_unless_it_is_switched_off_and_never_spoils_the_figures():
    body = """
def step():
    how = trial.params["how"]
    if torch.autograd._profiler_enabled():
        if how == "crash":
            os._exit(1)
        if how == "raises":
            raise StopIteration
        if how == "hungry":
            torch.ones(100 << 20)
    (x + 1).mul(2).sum()

if trial.params["how"] == "reports":
    trial.report("latency", 5)
    trial.count(step)
else:
    trial.measure(step)
"""
    write("mlp.py", START + body)
    write("suite.yaml", SUITE + "    trials: 1\n    matrix: {how: [plain, reports, hungry, raises, crash]}")
    tracker("nightly", "--suite", "suite.yaml")
    found = counts()
    assert found["mlp_plain"]["operators"] == found["mlp_reports"]["operators"] == 3
    assert found["mlp_plain"]["kernels"] == 0 and found["mlp_hungry"]["operators"] == 4
    assert found["mlp_raises"] == found["mlp_crash"] == {}
    assert {status for status, _ in outcomes().values()} == {"ok"}
    memory = {row["case"]: row["value"] for row in exported() if row["metric"] == "memory"}
    assert abs(memory["mlp_hungry"] - memory["mlp_plain"]) < 50
    write("suite.yaml", SUITE + "    trials: 1\n    counts: false\n    matrix: {how: [plain]}")
    tracker("nightly", "--suite", "suite.yaml", "--db", "other.db")
    assert {(row["status"], row["counts"]) for row in exported("--db", "other.db")} == {("ok", None)}


@pytest.fixture
def project():
    project = Project()
    light_suite(COUNTED, folder="project")
    project.grow(1, at1={"breaks": "0"})
    project.quiet_nights()
    return project


def test_a_count_that_moved_alone_is_one_line_and_red_only_beyond_a_limit(project):
    project.grow(1, at5={"breaks": "2"})
    report = project.night()
    assert report.startswith("### 🟢") and "The work in a step of toy changed: graph breaks 0 → 2." in report
    assert "work in a step" not in project.night()
    light_suite(COUNTED, "limits: {graph_breaks: {max: 1}}", folder="project")
    project.grow(1)
    assert project.night().startswith("### 🔴")


def test_a_count_that_moved_with_the_time_finds_one_of_64_commits_in_14_trials(project):
    project.grow(64, at41={"level": "12", "breaks": "2"})
    assert "The work in a step changed: graph breaks 0 → 2." in project.night()
    [incident] = json.loads(tracker("incidents", "--format", "json").out)
    assert incident["culprit"] == project.shas[41] and len(incident["search"]["trials"]) <= 14
    project.grow(1, at69={"level": "10", "breaks": "0"})
    assert project.night().count("graph breaks 2 → 0") == 1


@pytest.fixture
def noisy_project():
    """Its nights differ by about 2%, as the file `machine` says."""
    project, machine = Project(), f"float(open({str(Path('machine').resolve())!r}).read())"
    light_suite(COUNTED.replace("float(", f"{machine} * float("), folder="project")
    project.grow(1, at1={"breaks": "2"})
    for factor in (1, 1.015, 0.985, 1.005, 1.025, 0.995, 0.98, 1):
        write("machine", str(factor))
        project.grow(1)
        project.night()
    return project


@pytest.mark.parametrize(("breaks", "is_found"), [("3", True), ("2", False), ("1", False)])
def test_a_slowdown_within_the_nights_noise_is_named_that_night_if_the_work_grew(
    noisy_project, breaks, is_found
):
    noisy_project.grow(3, at11={"level": "10.6", "breaks": breaks})
    assert noisy_project.night().startswith("### 🔴" if is_found else "### 🟢")
    assert [each["culprit"] for each in incidents()] == [noisy_project.shas[11]] * is_found


def test_a_slow_night_on_which_the_work_happened_to_grow_is_dismissed_and_not_suspected_again(noisy_project):
    noisy_project.grow(3, at11={"breaks": "3"})
    write("machine", "1.06")
    noisy_project.settings(search_budget_s=0)
    assert noisy_project.night().startswith("### 🟡")
    write("machine", "1")
    noisy_project.settings()
    tracker("bisect", 1)
    write("machine", "1.06")
    noisy_project.grow(1)
    assert noisy_project.night().startswith("### 🟢")
    assert [each["closed_because"] for each in incidents()] == ["refuted"]


def test_a_count_that_moved_at_another_commit_gets_that_one_no_blame(project):
    project.grow(12, at7={"breaks": "2"}, at12={"level": "12"})
    assert "graph breaks" not in project.night()
    [incident] = json.loads(tracker("incidents", "--format", "json").out)
    assert incident["search"]["culprits"] == [project.shas[12]]
