"""Run the shipped workflows with act. `.ci/rehearse` starts these tests, in a network namespace."""

import os
import re
import socket
import sqlite3
import venv
from contextlib import chdir, closing
from pathlib import Path

import pytest
import requests
import yaml

import gitea
from helpers import ROOT, Repo, light_suite, tracker, write
from stage import ACTION, JOB_TOKEN, WITH_ARTIFACTS, GitServer, Runner, copy_of_the_tracker
from tracker import bundled
from tracker.report import workflows
from wheels import Index, environment, packages_without_torch

SOURCE_TOKEN, CHECKOUT_TOKEN = "read-the-source-1234", "read-the-submodules-1234"
needs_act = pytest.mark.skipif("TEST_ACT" not in os.environ, reason="run .ci/rehearse")


@pytest.fixture
def runner(hub):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "act must have a network namespace"
    readers = {"project": [JOB_TOKEN, CHECKOUT_TOKEN], "library": [CHECKOUT_TOKEN], "source": [SOURCE_TOKEN]}
    server = GitServer(Path.cwd(), readers)
    copy_of_the_tracker(Repo("source"))
    project = Repo("project")
    project.git("remote", "add", "origin", f"{server.url}/team/models")
    made = Runner(project, server.url, hub)
    made.variables["TRACKER_SOURCE"] = f"git+{server.url}/source"
    made.secrets["TRACKER_SOURCE_TOKEN"] = SOURCE_TOKEN
    yield made
    server.shutdown()
    server.server_close()


def initialise(runner, *names, is_on_github=True):
    """On GitHub, `uses` names the tracker. Elsewhere the workflow fetches it from TRACKER_SOURCE."""
    runner.project.git(
        "remote", "set-url", "origin", f"{WITH_ARTIFACTS if is_on_github else runner.git_url}/team/models"
    )
    with chdir("project"):
        tracker("init", f"--source=git+{WITH_ARTIFACTS}/{ACTION}", *(f"--workflow={name}" for name in names))
    runner.project.commit()


def use(runner, *names, body='report("latency", float(open("level").read()))', extra="", is_on_github=True):
    light_suite(body, extra, folder="project")
    write("project/level", "10")
    initialise(runner, *names, is_on_github=is_on_github)


def index_for(runner, monkeypatch, *torches):
    index = Index(monkeypatch)
    for version in torches:
        index.release_models(version)
    runner.env |= {"PIP_NO_INDEX": "0", "PIP_INDEX_URL": index.path.as_uri()}
    return index.path.as_uri()


@pytest.mark.slow
@needs_act
def test_the_workflow_of_the_first_release_gets_a_torch_although_it_installs_none(runner, hub, monkeypatch):
    write("project/.github/workflows/nightly.yml", (ROOT / "tests/releases/1962942/nightly.yml").read_text())
    use(runner)
    venv.create(runner.home / ".tracker-venv", clear=True, symlinks=True, with_pip=True)
    environment(runner.home / ".tracker-venv", packages_without_torch("dependencies"))
    write(runner.programs / "python", f'#!/bin/sh\nexec {environment("system")} "$@"').chmod(0o755)
    index_for(runner, monkeypatch, "2.98")
    assert "Installing torch into" in runner.run("nightly.yml")
    assert "| 10 ms |" in hub.comments[0]["body"] and "`2.98`" in hub.comments[0]["body"]


@needs_act
def test_the_nightly_workflow_as_init_writes_it(runner, hub):
    runner.env["GITHUB_SERVER_URL"] = WITH_ARTIFACTS
    runner.variables["TRACKER_PAGES"] = "true"
    initialise(runner)
    later_step = """\
      - run: echo "seen $STATE $INCIDENTS $(head -c 3 "$REPORT") $(ls "$SITE"/*.html) $(tracker --version)"
        env:
          STATE: ${{ steps.tracker.outputs.state }}
          INCIDENTS: ${{ steps.tracker.outputs.incidents }}
          REPORT: ${{ steps.tracker.outputs.report }}
          SITE: ${{ steps.tracker.outputs.dashboard }}
  pages:  #"""
    workflow = Path("project/.github/workflows/nightly.yml")
    workflow.write_text(workflow.read_text().replace("  pages:  #", later_step))
    log = runner.run("nightly.yml")
    assert re.search(r"seen white \[\] ### \S+/index.html tracker \d", log), log
    [comment] = hub.comments
    assert "cases measured" in comment["body"] and "may write issues in team/models" in log
    with closing(sqlite3.connect(runner.artifacts / "1/tracker-db-1/tracker.db")) as backup:
        assert backup.execute("SELECT count(*) FROM point").fetchone()[0] > 0
    assert (runner.artifacts / "1/dashboard-1/index.html").exists()
    assert (runner.home / "pages/index.html").exists()


@pytest.mark.slow
@needs_act
def test_a_night_on_gitea_with_a_chosen_torch_a_private_submodule_and_a_fault(runner, hub, monkeypatch):
    library = Repo("library")
    library.commit(files={"level": "7"})
    runner.project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.path))
    runner.project.git("config", "-f", ".gitmodules", "submodule.library.url", f"{runner.git_url}/library")
    write("project/lacking.yaml", "{name: lacking, command: [no-such-program], metrics: [memory]}")
    write("project/tracker.yaml", "{repo: ., suites: [suite.yaml, lacking.yaml]}")
    body = """
        assert not (seen := [name for name in os.environ if "INPUT_" in name or "TOKEN" in name]), seen
        report("latency", float(open("library/level").read()))
    """
    use(runner, body=body, is_on_github=False)
    write(runner.home / ".gitconfig", "[credential]\nhelper = store")
    runner.secrets["TRACKER_CHECKOUT_TOKEN"] = CHECKOUT_TOKEN
    index = index_for(runner, monkeypatch, "2.98", "2.99")
    runner.variables |= {
        "TRACKER_SUBMODULES": "true",
        "TRACKER_TORCH": "torch==2.98",
        "TRACKER_TORCH_INDEX": index,
    }
    log = runner.run("nightly.yml", passes=False)
    assert re.search(r"❗.*::error title=tracker doctor.*no-such-program", log), log
    [comment] = hub.comments
    assert "| 7 ms |" in comment["body"] and "`2.98`" in comment["body"]
    kept = runner.home / "tracker-artifacts/team/models"
    assert len(list(kept.glob("tracker-*.db"))) == 1 and (kept / "site/index.html").exists()
    assert failed_steps(log) == ["Check the set-up"] and not runner.artifacts.exists()
    assert not (runner.home / ".git-credentials").exists()


def failed_steps(log):
    """The action as a whole has no name, and fails with any of its steps."""
    return re.findall(r"Failure - Main ([A-Z][^\[]*) \[", log)


@needs_act
def test_a_failed_installation_names_its_fix_and_waits_for_no_password(runner, hub):
    initialise(runner, is_on_github=False)
    token = runner.secrets.pop("TRACKER_SOURCE_TOKEN")
    log = runner.run("nightly.yml", passes=False)
    assert "::error::TRACKER_SOURCE could not be fetched" in log and failed_steps(log) == [
        "Fetch the tracker"
    ]
    runner.secrets["TRACKER_SOURCE_TOKEN"] = token
    write(runner.programs / "python3", '#!/bin/sh\n[ "$2" != venv ]')
    (runner.home / ".tracker-venv/bin/python").unlink()
    assert "::error::python3 cannot make an environment" in runner.run("nightly.yml", passes=False)
    workflow = Path("project/.github/workflows/nightly.yml")
    workflow.write_text(workflow.read_text().replace("persist-credentials: false", ""))
    log = runner.run("nightly.yml", passes=False)
    assert "::error::The code under test could read the checkout's token" in log
    assert hub.requests == []


@pytest.mark.slow
@needs_act
def test_training_comparisons_and_comments_use_what_the_night_installed(runner, hub):
    extra = "matrix: {kind: [short, long]}\noverrides: [{when: {kind: long}, long: true}]\n"
    use(runner, "nightly", "train", "compare", "respond", extra=extra)
    runner.run("nightly.yml")
    assert "toy_long" not in hub.comments[0]["body"].partition("<details>")[0]
    installed = (runner.home / ".tracker-venv/installed").stat().st_mtime_ns
    runner.run("tracker-train.yml")
    assert (runner.home / ".tracker-venv/installed").stat().st_mtime_ns == installed
    [comment] = hub.comments
    assert "2 cases measured" in comment["body"]

    runner.project.git("switch", "-qc", "slower")
    runner.project.commit(files={"level": "15"})
    runner.project.git("switch", "-q", "main")
    request = hub.add_issue("Make it slower", login="someone", pull_request={"url": ""})
    inputs = {"head": "slower", "base": "HEAD", "pull_request": str(request["number"]), "only": "*short"}
    runner.run("tracker-compare.yml", "workflow_dispatch", {"inputs": inputs})
    assert hub.comments[-1]["issue"] == request["number"] and "+50" in hub.comments[-1]["body"]
    log = runner.run(
        "tracker-compare.yml", "workflow_dispatch", {"inputs": inputs | {"head": "$(id)"}}, passes=False
    )
    assert "::error::Both commits must be on a branch" in log

    # On the event `pull_request` the action needs no input, and a fork's commit is refused.
    workflow = Path("project/.github/workflows/tracker-compare.yml")
    without_inputs = re.sub(r"(?m)^ {10}(base|head|pull_request): .*\n", "", workflow.read_text())
    workflow.write_text(
        without_inputs.replace("on:\n", "on:\n  pull_request:\n", 1).replace("${{ inputs.only }}", "*short")
    )
    number = hub.add_issue("Once more", login="someone", pull_request={"url": ""})["number"]
    ends = {
        end: {"sha": runner.project.git("rev-parse", ref)}
        for end, ref in (("base", "main"), ("head", "slower"))
    }
    runner.run("tracker-compare.yml", "pull_request", {"pull_request": ends | {"number": number}})
    assert hub.comments[-1]["issue"] == number and "+50" in hub.comments[-1]["body"]
    fork = ends | {
        "head": {"sha": runner.project.git("commit-tree", "-m", "A fork's", "-p", "main", "main^{tree}")}
    }
    log = runner.run("tracker-compare.yml", "pull_request", {"pull_request": fork}, passes=False)
    assert "::error::Both commits must be on a branch" in log

    hub.permissions["writer"], head = "write", runner.project.git("rev-parse", "slower")
    comment = hub.add_comment(hub.add_pull(head), "/tracker compare *short", "writer")
    # This is how a private member of the organisation can show.
    runner.run(
        "tracker-respond.yml",
        "issue_comment",
        {"action": "created", "comment": comment | {"author_association": "NONE"}},
    )
    assert hub.statuses[0] == (head, "pending")
    # A long case is never compared, so the pattern covers the whole too.
    assert hub.contexts == {"tracker/compare": "failure", "tracker/compare (*short)": "failure"}

    comment = hub.add_comment(hub.comments[0]["issue"], "/tracker patch 9", "writer")
    log = runner.run("tracker-respond.yml", "issue_comment", {"action": "created", "comment": comment})
    assert "[respond/patch" in log and "[respond/respond" not in log
    assert (comment["id"], "confused") in hub.reactions and "9" in hub.comments[-1]["body"]


@pytest.mark.slow
@needs_act
def test_shards_are_reported_at_the_deadline_and_a_late_one_fills_its_gap(runner, hub):
    use(runner, "sharded", extra="matrix: {size: [1, 2, 3, 4, 5, 6]}\ntrials: 1")
    runner.env["GITHUB_SERVER_URL"] = WITH_ARTIFACTS
    nightly, deadline = ({"schedule": each["cron"]} for each in triggers("sharded.yml")["schedule"])
    # The second shard's runner is offline, so this run gets no further.
    runner.run("nightly.yml", payload=nightly, more=["--job=shard", "--matrix=shard:1"])
    assert hub.comments == []
    runner.env["REHEARSAL_QUEUED"] = runner.run_id
    runner.run("nightly.yml", payload=deadline)
    assert "shard 2 sent no results" in hub.comments[0]["body"]

    runner.run("nightly.yml", payload=nightly)
    [comment] = hub.comments
    assert "6 cases measured" in comment["body"] and "sent no results" not in comment["body"]
    assert (runner.artifacts / f"{runner.run_id}/tracker-history/history.db").exists()


@pytest.mark.slow
@needs_act
def test_silence_is_told_once_on_gitea_and_its_badge_turns_red(runner, monkeypatch):
    with gitea.running(gitea.find_program()) as server:
        server.call("POST", "/user/repos", {"name": "models"})
        site, token = server.url.removesuffix("/api/v1"), server.tokens["bot"]
        place = {"GITHUB_API_URL": server.url, "GITHUB_SERVER_URL": site, "GITHUB_REPOSITORY": "bot/models"}
        runner.env |= place | {"REHEARSAL_PROJECT": f"{site}/bot/models"}
        runner.secrets["GITHUB_TOKEN"] = token
        use(runner)
        runner.project.git("push", "-q", f"{site}/bot/models".replace("://", f"://bot:{token}@"), "main")
        for name, value in (place | {"GITHUB_TOKEN": token}).items():
            monkeypatch.setenv(name, value)
        with chdir("project"):
            tracker("nightly", "--post")
        badge = f"{site}/bot/models/raw/tracker-badge/badge.svg"
        runner.run("tracker-watch.yml", "workflow_run")
        shown = requests.get(badge, timeout=30)
        assert "not judged on" in shown.text and shown.headers["Content-Type"] == "image/svg+xml"

        # Gitea dates each comment itself, so here the wait is cut short.
        workflow = Path("project/.github/workflows/tracker-watch.yml")
        workflow.write_text(workflow.read_text().replace("args: --badge", "args: --badge --after-hours 0"))
        for _ in range(2):
            assert "::warning title=tracker watch::no report since" in runner.run("tracker-watch.yml")
        _, alarm = server.call("GET", "/repos/bot/models/issues/1/comments")
        assert "No report has come" in alarm["body"]
        assert "no report since" in requests.get(badge, timeout=30).text
        assert not (runner.home / ".local/share/tracker").exists()


def triggers(name):
    return yaml.safe_load((bundled.WORKFLOWS / name).read_text())[True]  # YAML 1.1 reads `on` as true.


@pytest.mark.parametrize(("name", "job_name"), [("nightly", "nightly"), ("sharded", "shard")])
def test_a_job_that_measures_a_night_tells_the_action_its_time_limit(name, job_name):
    job = yaml.safe_load((bundled.WORKFLOWS / f"{name}.yml").read_text())["jobs"][job_name]
    assert job["steps"][-1]["with"]["timeout_minutes"] == job["timeout-minutes"]


def test_no_artifact_is_kept_for_more_than_three_days():
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    uploads = [step for step in steps if "/upload-artifact@" in step.get("uses", "")]
    assert {step["with"].get("retention-days", 90) for step in uploads} == {3}


@pytest.mark.parametrize("name", sorted(path.stem for path in bundled.WORKFLOWS.glob("*.yml")))
def test_a_workflow_keeps_no_token_and_may_push_only_where_the_database_changes(name):
    inputs = yaml.safe_load((ROOT / "action.yml").read_text())["inputs"]
    for may_push in (False, True):
        jobs = yaml.safe_load(
            workflows.text(name, f"git+https://github.com/{ACTION}", "github.com", may_push)
        )
        for job_name, job in jobs["jobs"].items():
            steps = {step.get("uses", "").partition("@")[0]: step.get("with", {}) for step in job["steps"]}
            if "team/tracker" in steps:
                assert steps["actions/checkout"]["persist-credentials"] is False
                assert set(steps["team/tracker"]) <= set(inputs)
                command = steps["team/tracker"].get("command", "nightly")
                changes_database = command in ("nightly", "train", "respond", "merge")
                pushes = job_name in ("patch", "watch") or (may_push and changes_database)
                assert job["permissions"]["contents"] == ("write" if pushes else "read")
                if command in ("nightly", "shard"):
                    assert steps["team/tracker"]["timeout_minutes"] == job["timeout-minutes"]


@pytest.mark.parametrize(
    ("source", "server", "name"),
    [
        ("git+https://github.com/team/tracker.git@v1", "github.com", "team/tracker@v1"),
        (
            "git+ssh://git@github.com/team/all@a/b#subdirectory=tools/perf",
            "github.com",
            "team/all/tools/perf@a/b",
        ),
        (f"git+https://github.example.invalid/{ACTION}", "github.example.invalid", ACTION),
        (
            "git+https://git.example.invalid/team/tracker@v1",
            "github.com",
            "",
        ),  # That name is a stranger's there.
        ("git+https://gitea.example.invalid/team/tracker@v1", "gitea.example.invalid", ""),
        ("git+https://github.com/team/tracker@abc1234", "github.com", ""),
        ("git+https://github.com/team/tracker", "github.com", ""),
        ("", "github.com", ""),
    ],
)
def test_uses_names_the_tracker_only_where_that_leads_to_it(source, server, name):
    steps = yaml.safe_load(workflows.text("nightly", source, server))["jobs"]["nightly"]["steps"]
    assert steps[-1]["uses"] == (name or "./.git/tracker") and len(steps) == (2 if name else 3)
