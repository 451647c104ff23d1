"""From a suspicion to a commit, with real repositories and processes."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from helpers import Repo, exported, light_suite, slow, tracker, write
from projects import Project
from tracker.config.settings import load
from tracker.investigate import runner


@pytest.fixture
def project():
    return Project()


def incidents(*flags):
    return json.loads(tracker("incidents", "--format", "json", *flags).out)


def bisect(project, *flags, good=0):
    done = tracker("bisect", "--good", project.shas[good], "--bad", "main", "--format", "json", *flags)
    return json.loads(done.out)


@pytest.mark.slow
def test_a_slowdown_in_a_real_workload_is_named_and_explained_in_that_nights_comment(hub):
    repo = Repo("project")
    repo.git("remote", "add", "origin", "https://git.example.invalid/team/models.git")
    workload = """
        import perftrial, torch
        torch.set_num_threads(1)
        trial, model, x = perftrial.start(), torch.nn.Linear(256, 256), torch.randn(256, 256)
        trial.measure(lambda: model(x)%s.sum().backward(), batch_size=256)
    """
    suite = """
        name: mlp
        workload: mlp.py
        metrics: {latency: {floor: {relative: 1}}}
        timing: {warmup_s: 0, measure_s: 0.1, sample_s: 0.02}
    """
    write("tracker.yaml", "{repo: project, suites: project/suite.yaml}")
    shas = [repo.commit(files={"mlp.py": workload % "", "suite.yaml": suite})]
    for number in range(1, 30):
        slower = {"mlp.py": workload % (".sort(0).values.sort(1).values" * 4)} if number == 23 else {}
        shas.append(repo.commit(f"Change {number} (#{100 + number})", slower))
    for day, number in enumerate([4, 11, 18, 29], 1):
        tracker("nightly", "--ref", shas[number], "--date", f"2026-03-0{day}", "--post")
    [comment] = [each["body"] for each in hub.comments if "tracker:comment 2026-03-04 part" in each["body"]]
    assert f"/commit/{shas[23]})** `Change 23 (#123)`" in comment and "/pull/123)" in comment
    assert "grew most in: `aten::sort`" in comment
    assert "(`aten::sort`" in comment.partition("Why: ")[2] and "from `mlp.py:4`" in comment
    [incident] = incidents()
    assert (incident["state"], incident["cause"], incident["culprit"]) == ("open", "code", shas[23])
    traces = incident["search"]["traces"]
    assert len(traces) == 2 and all((Path(load().db).parent / trace).stat().st_size for trace in traces)
    assert {row["commit"] for row in exported()} == {shas[n] for n in (4, 11, 18, 29)}


def test_the_tables_are_posted_before_the_search_and_the_working_tree_is_left_alone(
    hub, project, monkeypatch
):
    project.quiet_nights()
    project.grow(9, at6={"level": "11"}, at10={"level": "14"})
    write("project/level", "edited")
    posted, measure = [], runner.CommitRunner.measure
    monkeypatch.setattr(
        runner.CommitRunner, "measure", lambda *a, **k: posted.append(len(hub.comments)) or measure(*a, **k)
    )
    before = project.git("for-each-ref"), project.git("status", "--porcelain")
    report = project.night("--post")
    assert posted[0] == 4 and report.count("Culprit") == 2
    assert incidents()[0]["search"]["culprits"] == [project.shas[10], project.shas[6]]
    assert before == (project.git("for-each-ref"), project.git("status", "--porcelain"))
    made = Path("trials").stat().st_size
    assert "Culprit" in project.night() and Path("trials").stat().st_size == made + 1


def test_a_slower_machine_blames_no_commit(project):
    project.quiet_nights()
    project.grow(5)
    write("machine", "1.5")
    report = project.night()
    assert "the machine is the cause" in report and "Culprit" not in report
    assert [(i["state"], i["cause"], i["culprit"]) for i in incidents()] == [("open", "machine", None)]


@pytest.mark.parametrize(
    ("commits", "factor", "state"),
    [(1, 1, "suspected"), (0, 1, "dismissed"), (1, 1.5, "open"), (0, 1.5, "open")],
)
def test_a_baseline_that_lies_within_the_trials_scatter_blames_no_machine(project, commits, factor, state):
    """These are a real script's times on a shared CPU, where two nights happened to agree."""
    for _ in range(2):
        project.grow(1)
        project.night()
    project.grow(commits)
    times = [23.7, 25.5, 23.9, 24.5, 22.2, 21.2, 21.8, 22.4, 23.6, 23.6, 22.9, 21.1, 22.0]
    times += [23.2, 31.5, 24.5, 23.1, 23.8, 24.0, 19.9, 22.0, 25.7, 23.9, 26.0, 26.1]
    write("machine", " ".join(str(factor * each / (22.75 if commits else 22)) for each in times))
    assert project.night().startswith("### 🔴") == (state == "open")
    assert [each["state"] for each in incidents()] == [state]


def test_a_spike_is_dismissed_that_night_and_a_real_step_after_it_is_still_found(project):
    project.quiet_nights()
    project.grow(2)
    write("machine", "1.5 1")
    assert project.night().startswith("### 🟢")
    assert [each["state"] for each in incidents()] == ["dismissed"]
    assert re.search(r"can detect: .*latency [2-5]\.\d%", tracker("history", "toy").out)
    project.grow(3, at7={"level": "15"})
    assert "Culprit" in project.night()
    assert [each["culprit"] for each in incidents() if each["state"] == "open"] == [project.shas[7]]


def test_a_noisy_night_just_before_a_step_does_not_hide_its_commit(project):
    project.quiet_nights()
    project.grow(2)
    write("machine", "1.5 1")
    project.night("--budget-s", "0")
    project.grow(4, at8={"level": "15"})
    assert "Culprit" in project.night()
    [incident] = incidents()
    assert (incident["culprit"], incident["bad_commit"]) == (project.shas[8], project.shas[9])


def test_a_new_failure_is_told_from_a_flake_and_bisected(project):
    project.quiet_nights()
    project.grow(1)
    write("machine", "0 1")
    assert "is flaky" in project.night()
    project.day += 10
    project.quiet_nights()
    project.day += 10
    project.grow(6, at10={"level": "0"})
    project.night()
    assert [(i["cause"], i["culprit"]) for i in incidents()] == [(None, None), ("code", project.shas[10])]


@pytest.mark.slow
def test_a_search_that_runs_out_of_budget_goes_on_the_next_night(project, monkeypatch):
    project.quiet_nights()
    project.grow(16, at9={"level": "12"})

    def eight_trials(self):
        if self.trials >= 8:
            raise runner.OutOfBudget

    monkeypatch.setattr(runner.CommitRunner, "check_budget", eight_trials)
    report = project.night()
    assert "next run goes on" in report and "Narrowed to" in report and "Culprit" not in report
    report = project.night()
    assert "Culprit" in report and "next run goes on" not in report
    assert incidents("--date", "2026-03-04")[0]["culprit"] is None


@pytest.mark.parametrize("metric", [slow("latency"), "throughput", slow("memory")])
def test_bisect_follows_each_metrics_direction_and_can_find_nothing(project, metric):
    project.grow(10, at3={"level": "8", "memory": "0.5"}, at7={"level": "12", "memory": "2"})
    found = bisect(project, "--only", "toy", "--metric", metric)
    assert (found["verdict"], found["culprit"], found["culprits"]) == (
        "culprit",
        project.shas[7],
        [project.shas[7]],
    )
    found = bisect(project, "--metric", metric, good=7)
    assert (found["verdict"], found["culprit"], found["culprits"]) == ("no_change", None, [])


@pytest.mark.slow
def test_commits_that_do_not_build_are_stepped_round_and_each_is_built_once(project):
    project.settings(build=f"git rev-parse HEAD >> {Path.cwd()}/builds; test ! -s broken", shared_build=False)
    project.grow(12, at4={"broken": "x"}, at8={"broken": ""}, at10={"level": "12"})
    assert bisect(project)["culprit"] == project.shas[10]
    builds = Path("builds").read_text().split()
    assert len(builds) == len(set(builds))
    project.grow(4, at13={"broken": "x"}, at14={"level": "20"}, at15={"broken": ""})
    found = bisect(project, good=12)
    assert (found["verdict"], found["range"]) == (
        "inconclusive",
        {"good": project.shas[12], "bad": project.shas[15]},
    )


@pytest.mark.slow
def test_a_build_that_installs_outside_its_checkout_is_run_again_and_old_builds_make_room(project):
    project.settings(
        build="mkdir -p {cache}/site; cp level {cache}/site", env={"SITE": "{cache}/site"}, build_cache_gb=0
    )
    light_suite('report("latency", float(open(os.environ["SITE"] + "/level").read()))', folder="project")
    project.grow(6, at4={"level": "12"})
    assert bisect(project, good=1)["culprit"] == project.shas[4]
    assert len(list(load().cache.glob("checkouts/*/level"))) == 1
    project.settings(build="mkdir -p {cache}/site; cp level {cache}/site", env={"SITE": "{cache}/site"})
    assert bisect(project, good=1)["culprit"] == project.shas[4]


@pytest.mark.parametrize("how", ["rewritten", slow("vanished"), "shallow"])
def test_a_history_that_cannot_be_searched_is_said_so(project, how):
    project.quiet_nights()
    if how != "shallow":
        project.git("commit", "-q", "--amend", "--allow-empty", "-m", "Rewritten")
    project.grow(3, at5={"level": "15"})
    if how == "vanished":
        project.git("reflog", "expire", "--expire=now", "--all")
        project.git("gc", "-q", "--prune=now")
    if how == "shallow":
        subprocess.run(["git", "clone", "-q", "--depth=1", project.path.as_uri(), "clone"], check=True)
        project.settings(repo="clone", suites="clone/suite.yaml")
    project.night()
    [incident] = incidents()
    assert (incident["state"], incident["culprit"], incident["search"]["obstacle"]) == ("open", None, how)
    tracker("bisect", "--good", project.shas[3], "--bad", "main", code=2)


def test_a_wheel_that_did_not_change_is_measured_again(project):
    Path("tracker.yaml").write_text("suites: project/suite.yaml")
    project.night()
    project.night()
    project.night()
    write("machine", "1.5")
    assert "did not change, so the code is not the cause" in project.night()
    assert incidents()[0]["search"]["outcome"] == "machine"
    assert "add --repo" in tracker("bisect", "--good", "a", "--bad", "b", code=2).err


def test_bisect_takes_an_incident_and_keeps_the_answer(project):
    project.settings(search_budget_s=0)
    project.quiet_nights()
    project.grow(4, at5={"level": "13"})
    assert "Suspected" in project.night()
    assert project.shas[5] in tracker("bisect", "1", "--budget-s", "600").out
    assert "Culprit" in tracker("report").out
    assert "There is no incident 9" in tracker("bisect", "9", code=2).err


def test_compare_measures_in_turns_and_keeps_one_comment_on_the_pull_request(hub, project):
    project.grow(2, at1={"level": "12"}, at2={"level": "0"})
    hub.add_issue("A pull request", pull_request={})
    flags = ["--measure", "--post-to", "1", "--format", "json"]
    rows = json.loads(tracker("compare", *project.shas[:2], *flags).out)
    assert {row["metric"]: row["verdict"] for row in rows} == {
        "memory": "same",
        "latency": "slower",
        "throughput": "slower",
    }
    low, high = rows[1]["interval"]
    assert 0.19 < low <= 0.2 <= high < 0.21
    assert "2 slower, 1 the same" in hub.comments[0]["body"]
    assert "faster" in tracker("compare", project.shas[1], project.shas[0], "--measure").out
    tracker("compare", project.shas[0], "main", *flags)
    assert len(hub.comments) == 1 and "1 failing" in hub.comments[0]["body"]
    write("machine", " ".join(["1", "1.3", "0.8", "1.1", "0.7"] * 4))
    assert "unsure" in tracker("compare", project.shas[0], project.shas[0], "--measure").out


@pytest.fixture
def two_cases(project):
    body = f"""
        machine = json.load(open("{Path.cwd()}/speeds")).get(params["k"], 1)
        level = float(open(params["k"]).read())
        assert level
        report("latency", level * machine)
    """
    light_suite(body, "matrix: {k: [a, b]}", folder="project")
    write("speeds", "{}")
    project.grow(1, at1={"a": "10", "b": "10"})
    project.quiet_nights()
    return project


def causes():
    return {tuple(c["case"] for c in i["changes"]): (i["cause"], i["culprit"]) for i in incidents()}


@pytest.mark.parametrize("levels", [("12", "13"), slow(("0", "0"))])
def test_two_causes_in_one_night_become_two_incidents(two_cases, levels):
    two_cases.grow(6, at6={"a": levels[0]}, at9={"b": levels[1]})
    two_cases.night()
    expected = {("toy_a",): ("code", two_cases.shas[6]), ("toy_b",): ("code", two_cases.shas[9])}
    assert causes() == expected
    two_cases.night()
    assert causes() == expected


@pytest.mark.slow
def test_one_cause_stays_one_incident(two_cases):
    two_cases.grow(6, at6={"a": "12", "b": "15"})
    two_cases.night()
    assert causes() == {("toy_a", "toy_b"): ("code", two_cases.shas[6])}


@pytest.mark.parametrize("slow_machine", ["a", slow("b")])
def test_a_slower_machine_hides_no_commit(two_cases, slow_machine):
    two_cases.grow(6, at7={"b": "12"})
    write("speeds", json.dumps({slow_machine: 1.5}))
    report = two_cases.night()
    assert causes() == {("toy_b",): ("code", two_cases.shas[7])} | (
        {("toy_a",): ("machine", None)} if slow_machine == "a" else {}
    )
    assert ("the rest is the machine" in report) == (slow_machine == "b")


@pytest.mark.slow
@pytest.mark.parametrize("gap", [0, 1, 3])
def test_a_second_slowdown_soon_after_the_first_gets_its_own_culprit_that_night(project, gap):
    project.quiet_nights()
    project.grow(2, at4={"level": "12"})
    for _ in range(1 + gap):
        project.night()
    project.grow(3, at7={"level": "20"})
    for _ in range(5):
        project.night()
        assert [(i["culprit"], i["changes"][0]["after"]) for i in incidents()] == [
            (project.shas[4], 12),
            (project.shas[7], 20),
        ]
    tracker("bisect", "1", "--again", "--budget-s", "0")
    assert incidents()[0]["culprit"] == project.shas[4]


def test_a_comparison_with_no_time_says_so(project):
    assert "--budget-s" in tracker("compare", "main", "main", "--measure", "--budget-s", "0", code=2).err
