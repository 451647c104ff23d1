"""The commit of an improvement or a recovery, and commits that changed the benchmark itself."""

import json

import pytest

from helpers import light_suite, slow, tracker, write
from projects import Project


@pytest.fixture
def project():
    return Project()


def incidents():
    return json.loads(tracker("incidents", "--format", "json").out)


def test_an_improvement_gets_its_commit_that_night(project):
    project.quiet_nights()
    project.grow(8, at7={"level": "5"})
    report = project.night()
    assert report.startswith("### 🟢") and "Culprit" not in report
    assert f"/commit/{project.shas[7]}) `Change 7 (#107)` (" in report.partition("Improved")[2]
    assert [(each["kind"], each["culprit"]) for each in incidents()] == [("improvement", project.shas[7])]
    assert "Improved" not in project.night()


def test_a_faster_machine_earns_no_commit_any_thanks(project):
    project.quiet_nights()
    project.grow(4)
    write("machine", "0.5")
    report = project.night()
    assert "Thanks" not in report and "so the machine is the cause" in report.partition("Improved")[2]
    assert [(each["cause"], each["culprit"]) for each in incidents()] == [("machine", None)]


@pytest.mark.parametrize("level", ["15", slow("0")])
def test_a_recovery_gets_its_commit(project, level):
    project.quiet_nights()
    project.grow(2, at4={"level": level})
    project.night()
    project.night()
    project.grow(6, at9={"level": "10"})
    reports = [project.night() for _ in range(4)]
    [told] = [each for each in reports if "Recovered" in each]
    assert "Thanks to" in told and project.shas[9] in told
    [incident] = incidents()
    assert (incident["culprit"], incident["search"]["fix"]["culprit"]) == (project.shas[4], project.shas[9])
    assert project.shas[9] in tracker("bisect", "1", "--improvement").out
    exported = write("all.jsonl", tracker("export", "--format", "jsonl").out)
    tracker("import", exported, "--db", "copy.db")
    assert (
        json.loads(tracker("incidents", "--format", "json", "--db", "copy.db").out)[0]["search"]
        == incident["search"]
    )


def test_bisect_finds_a_gain_when_asked_and_else_says_how_to_ask(project):
    project.grow(9, at3={"level": "5"}, at6={"level": "0"}, at8={"level": "5"})
    ends = ["--good", project.shas[0], "--bad", project.shas[5]]
    assert "Add --improvement" in tracker("bisect", *ends).err
    found = json.loads(tracker("bisect", *ends, "--improvement", "--format", "json").out)
    assert (found["verdict"], found["culprit"], found["improvement"]) == ("culprit", project.shas[3], True)
    assert (found["steps"][0]["before"], found["steps"][0]["after"]) == (10, 5)
    shown = tracker("bisect", "--good", project.shas[6], "--bad", "main", "--improvement").out
    assert f"{project.shas[8]}  passes" in shown


@pytest.mark.parametrize(
    ("files", "named"),
    [
        slow({"model.py": "COST = 2"}, None),
        ({"model.py": "COST = 2", "README.md": "Hello", "notes.txt": "Hello"}, None),
        ({"prompts.txt": "a b c d"}, "prompts.txt"),
        slow(
            {"suite.yaml": "name: toy\nworkload: work.py\nmetrics: [latency]\nenv: {TIMES: '2'}"},
            "suite.yaml",
        ),
        slow(
            {"model.py": "COST = 2", "suite.yaml": "{name: toy, workload: work.py, metrics: [latency]}"}, None
        ),
    ],
)
def test_a_change_to_the_benchmark_itself_is_said(project, files, named):
    work = """
        import model
        report("latency", model.COST * len(open("prompts.txt").read().split()) * int(os.getenv("TIMES", 1)))
    """
    light_suite(work, folder="project")
    project.grow(1, at1={"model.py": "COST = 1", "prompts.txt": "a b"})
    project.quiet_nights()
    project.grow(3, at6=files)
    _, culprit, after_the_culprit = project.night().partition("**Culprit")
    compared = tracker("compare", project.shas[5], project.shas[6], "--measure").out
    assert culprit and ("The benchmark itself changed" in after_the_culprit) == bool(named)
    assert compared.startswith(f"The benchmark itself changed ({named})") == bool(named)
