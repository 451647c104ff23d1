"""A change in what a case computes."""

import re
import shlex

import pytest

from helpers import light_suite, tracker
from projects import Project

DIGESTING = 'report("latency", 5)\nemit(type="digest", value={})'


def project_with(output, extra=""):
    project = Project()
    light_suite(DIGESTING.format(output), extra, folder="project")
    project.shas[0] = project.commit()
    return project


def test_a_changed_output_is_reported_once_and_its_command_finds_the_commit():
    project = project_with('open("level").read()')
    project.quiet_nights()
    tracker("check", "--fail-on", "output")
    project.grow(6, at7={"level": "11"})
    report = project.night()
    assert report.startswith("### 🟡") and "the output of 1 case changed" in report.splitlines()[0]
    tracker("check")
    assert "the output of toy has changed" in tracker("check", "--fail-on", "output", code=1).out
    [command] = re.findall(r"`tracker (bisect .*?)`", report)
    assert f"{project.shas[7]}  changes the output" in tracker(*shlex.split(command)).out
    project.grow(1)
    assert "output" not in project.night()


def test_a_change_across_a_failed_night_is_still_seen():
    project = project_with('1 / float(open("level").read())')
    project.quiet_nights()
    project.grow(1, at4={"level": "0"})
    project.night("--budget-s", "0")
    project.grow(1, at5={"level": "11"})
    assert f"--good {project.shas[3][:7]} --bad {project.shas[5][:7]}" in project.night("--budget-s", "0")


@pytest.mark.slow
def test_an_output_that_always_differs_blames_no_commit_and_stops_marking_the_night():
    project = project_with("os.getpid()")
    reports = [project.night() for _ in range(6)]
    assert "though the commit is the same" in reports[1] and "bisect" not in reports[1]
    assert reports[-1].startswith("### 🟢") and "differs at every measurement" in reports[-1]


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
