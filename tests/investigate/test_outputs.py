"""A change in what a case computes."""

import pytest

from helpers import exported, light_suite, tracker, write
from projects import Project
from teams import only_incident

DIGESTING = 'report("latency", 5)\nemit(type="digest", value={})'


def project_with(output, extra=""):
    project = Project()
    light_suite(DIGESTING.format(output), extra, folder="project")
    project.shas[0] = project.commit()
    return project


def test_a_changed_output_is_an_incident_with_its_commit_and_is_kept_in_exports():
    project = project_with('open("level").read()')
    project.quiet_nights()
    tracker("check", "--fail-on", "output")
    project.grow(6, at7={"level": "11"})
    report = project.night()
    assert report.startswith("### 🔴") and "**The output of toy changed.**" in report
    found = only_incident()
    assert found["culprit"] == project.shas[7] and found["narrowed"]["hunks"][0]["path"] == "level"
    assert "the output of toy has changed" in tracker("check", "--fail-on", "output", code=1).out
    assert project.night().startswith("### 🟠")
    ends = ["--good", project.shas[3], "--bad", project.shas[9]]
    said = tracker("bisect", "--only", "toy", "--metric", "output_digest", *ends).out
    assert f"{project.shas[7]}  changes the output" in said
    tracker("accept", 1, "--note", "meant")
    assert project.night().startswith("### 🟢")
    digests = [row["digest"] for row in exported()]
    tracker("import", write("export.csv", tracker("export").out), "--db", "new.db")
    assert len(set(digests)) == 2 and [row["digest"] for row in exported("--db", "new.db")] == digests


def test_a_change_across_a_failed_night_is_still_seen():
    project = project_with('1 / float(open("level").read())')
    project.quiet_nights()
    project.grow(1, at4={"level": "0"})
    project.night("--budget-s", "0")
    project.grow(1, at5={"level": "11"})
    assert f"`{project.shas[3][:7]}...{project.shas[5][:7]}`" in project.night("--budget-s", "0")


@pytest.mark.slow
def test_an_output_that_always_differs_blames_nothing_and_is_said_to():
    project = project_with("time.time_ns()")
    reports = [project.night() for _ in range(4)]
    assert all(each.split()[1] in "⚪🟢" and "differs at every measurement" in each for each in reports[1:])


def test_a_search_for_an_output_that_is_not_repeatable_names_nobody():
    project = project_with("os.getpid()")
    project.grow(4)
    ends = ["--good", project.shas[0], "--bad", project.shas[4]]
    said = tracker("bisect", "--only", "toy", "--metric", "output_digest", *ends).out
    assert "changes the output" not in said


def test_a_search_for_a_digest_that_is_not_reported_is_refused():
    project = Project()
    project.grow(1)
    ends = ["--good", project.shas[0], "--bad", project.shas[1]]
    assert "no digest" in tracker("bisect", "--only", "toy", "--metric", "output_digest", *ends, code=2).err
