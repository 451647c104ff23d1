"""Release branches, release notes, and history on the first day."""

import json
import re

import pytest

from helpers import LIGHT, Repo, exported, slow, tracker, write
from histories import dashboard_file
from projects import Project


@pytest.fixture
def project():
    return Project()


def incidents(*flags):
    return json.loads(tracker("incidents", "--format", "json", *flags).out)


@pytest.mark.parametrize("how", ["--ref", slow("TRACKER_BRANCH")])
def test_a_release_branch_starts_from_the_baseline_at_its_fork(hub, project, monkeypatch, how):
    project.quiet_nights()
    project.git("branch", "release")
    project.grow(1, at4={"level": "5"})
    for _ in range(3):
        project.night("--post")
    project.git("switch", "-q", "release")
    project.commit("A harmless backport")
    with monkeypatch.context() as patch:
        if how == "TRACKER_BRANCH":
            patch.setenv(how, "release")
        assert project.night("--ref", "release", "--post").startswith("### 🟢")
        culprit = project.commit("A slow backport", {"level": "18"})
        project.commit()
        report = project.night("--ref", "release", "--post")
        assert report.startswith("### 🔴") and "80% slower" in report and culprit in report
    assert [(each["culprit"], each["branch"]) for each in incidents("--branch", "release")] == [
        (culprit, "release")
    ]
    assert [each["kind"] for each in incidents()] == ["improvement"]
    tracker("check", "--branch", "release", code=1)
    tracker("site", "site")
    main, release = dashboard_file("site")["branches"]
    assert (main["fork"], release["fork"], release["verdicts"]["en"][0]) == (0, 3, "🔴")
    assert [each["culprit"] for each in dashboard_file("1-index")["incidents"]] == [culprit]
    assert not project.night("--ref", "main", "--post").startswith("### 🔴")
    bodies = {each["title"].rpartition("_")[2]: each["body"] for each in hub.issues}
    assert "80% slower" in bodies["release"] and "Nothing is open" in bodies["main"]
    tracker("accept", "2", "--note", "It mends a race")
    tracker("check", "--branch", "release")


def test_a_branch_does_not_raise_again_what_was_accepted_before_its_fork(project):
    project.quiet_nights()
    project.grow(1, at4={"level": "15"})
    for _ in range(3):
        project.night()
    tracker("accept", "1", "--note", "meant")
    project.git("switch", "-qc", "release")
    for _ in range(2):
        project.commit()
        assert project.night().startswith("### 🟢")
    assert incidents("--branch", "release") == []


def test_a_renamed_main_branch_keeps_its_series(project):
    project.quiet_nights()
    project.git("branch", "-m", "trunk")
    project.settings(branch="trunk")
    project.grow(1)
    assert project.night().startswith("### 🟢") and {row["tracked"] for row in exported()} == {True}


def test_a_summary_gives_net_changes_with_their_commits_and_notes(project):
    project.quiet_nights()
    project.git("tag", "v1.0")
    project.grow(4, at5={"level": "15"})
    project.night()
    tracker("accept", "1", "--note", "the price of determinism")
    project.grow(2)
    project.git("tag", "v1.1")
    text = tracker("summary", "v1.0", "v1.1").out
    assert (
        "10 ms | 15 ms | 🔴 +50%" in text and "the price of determinism" in text and project.shas[5] in text
    )
    assert re.search(rf"`v1.1` is stood in for by \S+{project.shas[7]}\), 2 commits before it", text)
    assert "backfill" in tracker("summary", project.shas[8], "v1.1", code=2).err


def test_a_branch_that_lags_is_compared_from_its_merge_base(project):
    project.git("branch", "topic")
    project.grow(1, at1={"level": "5"})
    project.git("switch", "-q", "topic")
    project.commit(files={"README": "Hello"})
    plain = tracker("compare", "main", "topic", "--measure", "--fail-if-slower", code=1)
    assert "main...topic" in plain.err and "+100%" in plain.out
    assert "slower" not in tracker("compare", "main...topic", "--measure", "--fail-if-slower").out


@pytest.mark.parametrize(("step", "same_day"), [(23, False), slow(23, True), slow(2, False)])
def test_a_backfill_finds_a_step_among_commits_that_lack_the_benchmark(hub, monkeypatch, step, same_day):
    repo, shas = Repo("project"), []
    for number in range(36):
        if not same_day:
            monkeypatch.setenv(
                "GIT_COMMITTER_DATE", f"2023-{1 + number // 6:02}-{1 + number % 6:02}T12:00:00Z"
            )
        shas.append(repo.commit(f"Change {number}", {"model.py": f"COST = {15 if number >= step else 10}"}))
    monkeypatch.delenv("GIT_COMMITTER_DATE", raising=False)
    work = LIGHT + 'import model\nreport("latency", model.COST)'
    repo.commit(files={"bench.py": work, "suite.yaml": "{name: toy, workload: bench.py, metrics: [latency]}"})
    write("tracker.yaml", "{repo: project, suites: project/suite.yaml}")
    command = ("backfill", "--from", shas[0], "--points", "10", "--post")
    assert shas[step][:7] not in tracker(*command, "--budget-s", "0").out
    done = tracker(*command)
    assert (
        f"Culprit: `{shas[step][:7]}`" in done.out and "10 ms | 15 ms" in done.out and "[10/10]" in done.err
    )
    assert len(exported()) == 10 and (len(hub.issues), len(hub.comments)) == (1, 1)
    assert repo.git("status", "--porcelain") == ""
    repo.commit()
    report = tracker("nightly", "--post").out
    assert "No results for" not in report and report.count("\n| toy |") == 1
    assert (len(hub.issues), len(hub.comments)) == (1, 2)
