"""Nights with `sync`, on runners that keep nothing."""

import json
import os
import shlex
import signal
import sys
from pathlib import Path

import pytest

import tracker as package
from helpers import Repo, light_suite, slow, start, store_night, tracker, wait_for, write
from runners import REF, Team, environment_of
from stage import JOB_TOKEN, GitServer
from tracker.config.settings import load


@pytest.fixture
def team(hub):
    return Team(testbed="pool")


def with_a_regression(team):
    """Three quiet nights, and the commits of a slower one. Returns the culprit."""
    commits = [team.change() for _ in range(2)]
    rows = (
        f"2026-03-0{day},{sha},toy_{n},{10 * n}" for day, sha in enumerate(commits, 1) for n in team.cases
    )
    old = write("old.csv", "\n".join(["date,commit,case,latency_ms", *rows])).resolve()
    team.job("import", old, "--testbed", "pool")
    team.day = 2
    team.change()
    team.night("--post")
    team.change()
    culprit = team.change({"level": "15"})
    team.change()
    return culprit


def culprits(team):
    return [(each["id"], each["state"], each["culprit"]) for each in team.incidents()]


def reports(hub):
    return [each["body"] for each in hub.comments if "<!-- tracker:data" in each["body"]]


def test_an_acceptance_during_a_night_and_a_laptop_that_only_reads(hub):
    team = Team(testbed="pool", search_budget_s=0)
    with_a_regression(team)
    assert "taking them back" not in team.night("--post").err

    other = team.new_runner()
    variables = " ".join(f"{name}={value}" for name, value in environment_of(other).items())
    accept = f"{shlex.quote(sys.executable)} -m tracker accept 1 --note meant --by ann"
    team.during(2, f"cd {other}/clone && {variables} {accept}")
    team.night("--post")
    assert culprits(team) == [(1, "accepted", None)]
    assert len(team.figures()) == 10 and len(reports(hub)) == 3

    head = team.head()
    team.refuse_pushes().touch()
    with team.on() as laptop:
        assert REF not in team.git("-C", f"{laptop}/clone", "for-each-ref")
        assert "layout.json" not in team.git("-C", f"{laptop}/clone", "rev-list", "--objects", "--all")
        assert Path(tracker("site", "out").out.strip()).exists()
        with package.open_history() as history:
            assert len(history.points()) == 10 and len(history.samples()) == 6
        assert "not today" in tracker("accept", "--undo", "1", code=3).err
        tracker("backup", "backup.db")
        assert "accepted" in tracker("incidents").out
    assert team.head() == head


def test_a_killed_job_loses_only_the_case_that_it_was_measuring(hub):
    team = Team()
    team.during(2, f"touch {team.home}/reached; sleep 60")
    with team.on():
        job = start("nightly", "--date", "2026-03-01", "--post")
    wait_for(Path("reached").exists)
    job.send_signal(signal.SIGKILL)
    job.communicate()
    assert team.figures().items() >= {(("01", "toy_1"), 10), (("01", "toy_2"), None)}
    assert "1 to measure" in team.night("--post").err
    assert team.figures()["01", "toy_2"] == 20 and len(reports(hub)) == 1


def test_after_a_failed_fetch_nothing_is_measured_or_posted(team, hub):
    team.night("--post")
    runner, requests = team.new_runner(), len(hub.requests)
    team.bare.rename("away.git")
    for command in (["nightly", "--post"], ["respond"], ["check"], ["incidents"]):
        assert "could not be fetched" in team.job(*command, runner=runner, code=3).err
    assert len(hub.requests) == requests


@pytest.mark.parametrize("fails_from", ["the last case", slow("the search")])
def test_a_night_that_cannot_be_pushed_is_posted_and_then_taken_back(team, hub, fails_from):
    culprit, flag = with_a_regression(team), team.refuse_pushes()
    if fails_from == "the last case":
        team.during(2, f"touch {flag}")
    else:
        team.during(2, f"echo touch {flag} | tee {team.home}/then-1 {team.home}/then-2")
    runner = team.new_runner()
    assert "could not be pushed" in team.night("--post", runner=runner, code=3).err
    assert culprit[:7] in reports(hub)[-1] and "the only record" in reports(hub)[-1]
    team.job("check", runner=runner, code=1)  # The job's later steps see the night.

    flag.unlink()
    assert "taking them back" in team.night("--post", "--budget-s", "0").err
    assert culprits(team) == [(1, "open", culprit)]
    assert team.figures().items() >= {(("04", "toy_1"), 15), (("04", "toy_2"), 30)}
    assert len(reports(hub)) == 3 and culprit[:7] in reports(hub)[1] and "only record" not in reports(hub)[1]
    assert "taking them back" not in team.job("respond").err


@pytest.mark.parametrize("has_moved", [False, True])
def test_a_runner_that_is_kept_pushes_what_it_could_not(team, has_moved):
    team.night()
    flag, runner = team.refuse_pushes(), team.new_runner()
    flag.touch()
    team.night(runner=runner, code=3)
    flag.unlink()
    if has_moved:
        team.job("exclude", "--date", "2026-03-01", "--note", "hot")
    assert "2026-03-02" in team.job("report", runner=runner).out and len(team.figures()) == 2
    team.night(runner=runner)
    with team.on(), package.open_history() as history:
        assert len(history.samples(excluded=True)) == 6 and len(history.points()) == (4 if has_moved else 6)
    assert not list(runner.rglob("unsent-*"))


def test_a_command_that_cannot_be_pushed_is_not_answered_until_it_is(team, hub):
    team.night("--post")
    hub.permissions["ann"], flag = "write", team.refuse_pushes()
    hub.add_comment(hub.issues[0]["number"], "/tracker exclude 2026-03-01 too hot", "ann")
    hook = team.bare / "hooks/update"  # The turn can be taken, and nothing after that.
    hook.write_text(hook.read_text() + f'[ "$1" != {REF} ] || touch {flag}\n')
    team.job("respond", code=3)
    assert len(hub.comments) == 2 and not hub.reactions
    hook.unlink()
    with pytest.MonkeyPatch.context() as later:
        later.setattr("tracker.store.sync.remote.Lease.is_over", True)
        team.job("respond")
    team.job("respond")
    assert len(hub.comments) == 3 and "too hot" in team.job("exclude", "--list").out


def test_shards_that_run_at_once_post_one_comment_and_bisect(hub, sync="origin"):
    team = Team(cases=(1, 5), sync=sync, testbed="pool")
    culprit, jobs = with_a_regression(team), []
    for shard in ("1/2", "2/2"):
        with team.on():
            jobs.append(start("nightly", "--date", "2026-03-04", "--shard", shard, "--post"))
    for job in jobs:
        said = job.communicate()[1]
        assert job.returncode == 0 and "1 to measure" in said, said
    assert culprits(team) == [(1, "open", culprit)]
    assert len(reports(hub)) == 2 and culprit[:7] in reports(hub)[1]
    assert team.figures().items() >= {(("04", f"toy_{n}"), 15 * n) for n in team.cases}


def test_shards_that_start_together_on_new_hosts_are_one_testbed_from_the_first_night(hub):
    team = Team(cases=(1, 5))
    other = team.new_runner()
    variables = " ".join(f"{name}={value}" for name, value in environment_of(other).items())
    second = f"{shlex.quote(sys.executable)} -m tracker nightly --date 2026-03-01 --shard 2/2"
    # The first has looked at the database, and has not yet written to it, when the second runs.
    setup = (
        f"[ -e {team.home}/once ] || {{ touch {team.home}/once; cd {other}/clone; {variables} {second}; }}"
    )
    settings = json.loads(Path("team/tracker.yaml").read_text()) | {"setup": setup}
    team.change({"tracker.yaml": json.dumps(settings)})
    team.night("--shard", "1/2")
    rows = [json.loads(line) for line in team.job("export", "--format", "jsonl").out.splitlines()]
    assert sorted(row["value"] for row in rows) == [10, 50] and len({row["testbed"] for row in rows}) == 1


def test_a_training_whose_checkpoint_is_gone_is_reported_and_a_finished_one_is_not_due(team, hub):
    pause = f"""
        if not os.path.exists("{team.home}/go"):
            emit(type="error", status="missing", reason="paused")
            sys.exit()
        report("latency", 5)
    """
    light_suite(pause, "long: true", "team")
    team.change()
    same = ("train", "--post")
    assert "is paused" in team.job(*same).err and not hub.comments
    assert "`train_budget_s`" in team.job(*same).err
    assert "🔴" in reports(hub)[0] and "kept no checkpoint" in reports(hub)[0]
    write("go", "")
    team.job(*same)
    assert "| 5 ms |" in reports(hub)[0] and "is not due" in team.job(*same).err


def test_only_git_gets_the_token_and_only_for_its_own_server(team, monkeypatch):
    runner = team.new_runner()
    server = GitServer(team.home, {"origin.git": [JOB_TOKEN]})
    team.git("-C", str(team.bare), "config", "http.receivepack", "true")
    team.git("-C", f"{runner}/clone", "remote", "set-url", "origin", f"{server.url}/origin.git")
    write(runner / ".gitconfig", "[credential]\nhelper = store")
    monkeypatch.delenv("GIT_CONFIG_GLOBAL")
    try:
        assert "could not be fetched" in team.night(runner=runner, code=3).err
        monkeypatch.setenv("GITHUB_SERVER_URL", server.url)
        team.during(1, f"env > {team.home}/seen")
        team.night(runner=runner)
        monkeypatch.delenv("GITHUB_SERVER_URL")
        monkeypatch.setenv("TRACKER_SYNC_TOKEN", JOB_TOKEN)
        assert "2026-03-02" in team.job("report", runner=runner).out
    finally:
        server.shutdown()
        server.server_close()
    for path in (Path("seen"), *runner.rglob("*")):
        if path.is_file():
            assert not any(word in path.read_bytes() for word in (JOB_TOKEN.encode(), b"Authorization"))


def test_a_forks_code_is_not_run_whatever_the_settings_allow(hub, monkeypatch):
    team = Team(github={"allow_forks": True, "max_wait_s": 0})
    hub.permissions["ann"] = "write"
    hub.add_comment(hub.add_pull(team.change(), "stranger/models"), "/tracker compare", "ann")
    team.job("respond")
    assert "not run in a job that may push" in hub.comments[-1]["body"] and hub.statuses == []

    event = {"pull_request": {"head": {"repo": {"full_name": "stranger/models"}}}}
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(write("event.json", json.dumps(event)).resolve()))
    monkeypatch.setenv("GITHUB_EVENT_NAME", "pull_request_target")
    assert "A fork has started this job" in team.job("compare", "HEAD~", "HEAD", "--measure", code=2).err


def test_a_database_that_was_there_is_taken_over_once_and_a_named_file_is_only_itself(team):
    with team.on():
        store_night("2026-02-01", "a" * 40, {"secret": 1.0}, project="another", position=1)
        assert "holds another project" in tracker("respond", code=2).err and not team.head()
    runner = team.new_runner()
    with team.on(runner):
        store_night("2026-02-01", team.git("rev-parse", "HEAD"), {"old": 1.0}, project="models")
    team.night(runner=runner)
    assert ("01", "old") in team.figures()
    with team.on():
        store_night("2026-02-02", "b" * 40, {"private": 1.0})
        assert "private" not in tracker("export").out
        own = Path(os.environ["XDG_DATA_HOME"], "tracker/tracker.db")
        assert "private" in tracker("export", "--db", own).out
        assert "has 1 night that the remote lacks" in tracker("doctor", code=1).out
        head = team.head()
        tracker("nightly", "--shard", "1/1", "--db", "shard.db")
        assert team.head() == head and "2 cases measured" in tracker("merge", "shard.db").out
    assert len(team.figures()) == 5


def test_a_wrong_remote_is_explained(team, monkeypatch):
    monkeypatch.setenv("TRACKER_SYNC", "orign")
    assert "no git remote 'orign'. Did you mean 'origin'?" in team.job("incidents", code=2).err
    monkeypatch.setenv("TRACKER_SYNC", "--upload-pack=x")
    assert "must be the name of a git remote" in team.job("incidents", code=2).err
    monkeypatch.setenv("TRACKER_SYNC", "http://me:s3cretword@127.0.0.1:9/x.git")
    assert "s3cretword" not in team.job("incidents", code=3).err
    monkeypatch.setenv("TRACKER_DB", "postgresql://127.0.0.1:9/x")
    assert "Set only one" in team.job("incidents", code=2).err


@pytest.mark.parametrize("sign", ["none", "flag", "pod", "workflow"])
def test_init_sets_sync_up_for_a_runner_that_keeps_nothing(monkeypatch, sign):
    repo = Repo(".")
    assert "git remote add origin" in tracker("init", "--sync", code=2).err
    repo.git("remote", "add", "origin", "http://127.0.0.1:9/team/models.git")
    label = "arc-h100-set" if sign == "workflow" else "[self-hosted, search, x64]  # no arc"
    write(".github/workflows/tests.yml", f"jobs:\n  test:\n    runs-on: {label}\n")
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    if sign == "pod":
        monkeypatch.setenv("GITHUB_ACTIONS", "true")
    tracker("init", *(["--sync"] if sign == "flag" else []))
    tracker("init", "--workflow", "train")
    assert load().sync == (None if sign == "none" else "origin")
    for name in ("nightly.yml", "tracker-train.yml"):
        assert ("contents: write" in Path(".github/workflows", name).read_text()) == (sign != "none")


def test_doctor_knows_a_runner_that_keeps_nothing_and_tries_the_remote(team, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    team.night()
    head, said = team.head(), team.job("doctor", code=1).out  # Its Python has no torch.
    assert f"({REF}) holds 1 night" in said and "may push to" in said and team.head() == head

    write("suite.yaml", "{name: toy, command: ['true'], metrics: [memory]}")
    assert "keeps no database" not in tracker("doctor", "--suite", "suite.yaml").out
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("ACTIONS_RUNNER_POD_NAME", "gpu-x7k2p")
    assert "since it is a pod. Add `sync: origin`" in tracker("doctor", "--suite", "suite.yaml").out
