"""Run the shipped workflows with act. `.ci/rehearse` starts these tests, in a network namespace."""

import ensurepip
import os
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from helpers import Repo, light_suite, tracker, write
from stage import JOB_TOKEN, WITH_ARTIFACTS, GitServer, Runner, copy_of_the_tracker
from tracker import bundled
from wheels import Index, needs_old_pip, pip, with_old_pip

SOURCE_TOKEN, CHECKOUT_TOKEN = "read-the-source-1234", "read-the-submodules-1234"
needs_act = pytest.mark.skipif("TEST_ACT" not in os.environ, reason="run .ci/rehearse")


@pytest.fixture
def runner(hub, monkeypatch):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "act must have a network namespace"
    readers = {"project": [JOB_TOKEN, CHECKOUT_TOKEN], "library": [CHECKOUT_TOKEN], "source": [SOURCE_TOKEN]}
    server = GitServer(Path.cwd(), readers)
    copy_of_the_tracker(Repo("source"))
    project = Repo("project")
    project.git("remote", "add", "origin", f"{server.url}/team/models")
    with monkeypatch.context() as inside:
        inside.chdir("project")
        tracker("init", "--source", "git+https://git.example.invalid/team/tracker@v1")
    project.commit()
    made = Runner(project, server.url, hub)
    made.variables["TRACKER_SOURCE"] = f"git+{server.url}/source"
    made.secrets["TRACKER_SOURCE_TOKEN"] = SOURCE_TOKEN
    yield made
    server.shutdown()
    server.server_close()


def use(runner, *workflows, body='report("latency", float(open("level").read()))', extra=""):
    for name in workflows:
        shutil.copy(bundled.WORKFLOWS / name, "project/.github/workflows")
    light_suite(body, extra, folder="project")
    runner.project.commit(files={"level": "10"})


def index_with_torch(version):
    wheel = write(f"index-{version}/torch/torch-{version}-py3-none-any.whl", "")
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("torch/__init__.py", "class cuda:\n is_available = init = lambda: False")
        archive.writestr("torch/version.py", f"__version__ = '{version}'")
        about = f"torch-{version}.dist-info"
        archive.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: torch\nVersion: {version}")
        archive.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any")
        archive.writestr(f"{about}/RECORD", "torch/__init__.py,,\ntorch/version.py,,\n")
    write(wheel.parent / "index.html", f'<!DOCTYPE html><a href="{wheel.name}">{wheel.name}</a>')
    return wheel.parents[1].resolve().as_uri()


@needs_act
def test_the_nightly_workflow_as_init_writes_it(runner, hub):
    runner.env["GITHUB_SERVER_URL"] = WITH_ARTIFACTS
    runner.variables["TRACKER_PAGES"] = "true"
    write(runner.home / ".gitconfig", "[credential]\nhelper = store")
    log = runner.run("nightly.yml")
    [comment] = hub.comments
    assert "cases measured" in comment["body"] and "may write issues in team/models" in log
    with closing(sqlite3.connect(runner.artifacts / "1/tracker-db-1/tracker.db")) as backup:
        assert backup.execute("SELECT count(*) FROM point").fetchone()[0] > 0
    assert (runner.artifacts / "1/dashboard-1/index.html").exists()
    assert (runner.home / "pages/index.html").exists()
    assert not (runner.home / ".git-credentials").exists()


@pytest.mark.slow
@needs_act
def test_a_night_on_gitea_with_a_chosen_torch_a_private_submodule_and_a_fault(runner, hub):
    library = Repo("library")
    library.commit(files={"level": "7"})
    runner.project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.path))
    runner.project.git("config", "-f", ".gitmodules", "submodule.library.url", f"{runner.git_url}/library")
    write("project/lacking.yaml", "{name: lacking, command: [no-such-program], metrics: [memory]}")
    write("project/tracker.yaml", "{repo: ., suites: [suite.yaml, lacking.yaml]}")
    use(runner, body='report("latency", float(open("library/level").read()))')
    runner.secrets["TRACKER_CHECKOUT_TOKEN"] = CHECKOUT_TOKEN
    runner.env["PIP_NO_INDEX"] = "0"
    runner.variables |= {
        "TRACKER_SUBMODULES": "true",
        "TRACKER_TORCH": "torch==2.98",
        "TRACKER_TORCH_INDEX": index_with_torch("2.98"),
    }
    log = runner.run("nightly.yml", passes=False)
    assert re.search(r"❗.*::error title=tracker doctor.*no-such-program", log), log
    [comment] = hub.comments
    assert "| 7 ms |" in comment["body"] and "`2.98`" in comment["body"]
    kept = runner.home / "tracker-artifacts/team/models"
    assert len(list(kept.glob("tracker-*.db"))) == 1 and (kept / "site/index.html").exists()
    assert log.count("Failure - Main") == 1 and not runner.artifacts.exists()


@needs_act
def test_a_failed_installation_names_its_fix_and_waits_for_no_password(runner, hub):
    runner.secrets.clear()
    log = runner.run("nightly.yml", passes=False)
    assert "::error::TRACKER_SOURCE could not be fetched" in log and log.count("Failure - Main") == 1
    write(runner.programs / "python3", '#!/bin/sh\n[ "$2" != venv ]')
    assert "::error::python3 cannot make an environment" in runner.run("nightly.yml", passes=False)
    assert hub.requests == []


@pytest.mark.slow
@needs_act
def test_training_comparisons_and_comments_use_what_the_night_installed(runner, hub):
    extra = "matrix: {kind: [short, long]}\noverrides: [{when: {kind: long}, long: true}]\n"
    use(runner, "train.yml", "compare.yml", "respond.yml", extra=extra)
    runner.run("nightly.yml")
    assert "toy_long" not in hub.comments[0]["body"].partition("<details>")[0]
    runner.run("train.yml")
    [comment] = hub.comments
    assert "2 cases measured" in comment["body"]

    runner.project.git("switch", "-qc", "slower")
    runner.project.commit(files={"level": "15"})
    runner.project.git("switch", "-q", "main")
    request = hub.add_issue("Make it slower", login="someone", pull_request={"url": ""})
    inputs = {"head": "slower", "base": "HEAD", "pull_request": str(request["number"]), "only": "*short"}
    runner.run("compare.yml", "workflow_dispatch", {"inputs": inputs})
    assert hub.comments[-1]["issue"] == request["number"] and "+50" in hub.comments[-1]["body"]
    log = runner.run("compare.yml", "workflow_dispatch", {"inputs": inputs | {"head": "$(id)"}}, passes=False)
    assert "| Both commits must be on a branch" in log

    hub.permissions["writer"], head = "write", runner.project.git("rev-parse", "slower")
    comment = hub.add_comment(hub.add_pull(head), "/tracker compare *short", "writer")
    # This is how a private member of the organisation can show.
    runner.run(
        "respond.yml",
        "issue_comment",
        {"action": "created", "comment": comment | {"author_association": "NONE"}},
    )
    assert hub.statuses[0] == (head, "pending")
    # A long case is never compared, so the pattern covers the whole too.
    assert hub.contexts == {"tracker/compare": "failure", "tracker/compare (*short)": "failure"}


@pytest.mark.slow
@needs_act
def test_shards_are_reported_at_the_deadline_and_a_late_one_fills_its_gap(runner, hub):
    use(runner, "sharded.yml", extra="matrix: {size: [1, 2, 3, 4, 5, 6]}\ntrials: 1")
    runner.env["GITHUB_SERVER_URL"] = WITH_ARTIFACTS
    nightly, deadline = ({"schedule": each["cron"]} for each in triggers("sharded.yml")["schedule"])
    # The second shard's runner is offline, so this run gets no further.
    runner.run("sharded.yml", payload=nightly, more=["--job=shard", "--matrix=shard:1"])
    assert hub.comments == []
    runner.env["REHEARSAL_QUEUED"] = runner.run_id
    runner.run("sharded.yml", payload=deadline)
    assert "shard 2 sent no results" in hub.comments[0]["body"]

    runner.run("sharded.yml", payload=nightly)
    [comment] = hub.comments
    assert "6 cases measured" in comment["body"] and "sent no results" not in comment["body"]


def triggers(name):
    return yaml.safe_load((bundled.WORKFLOWS / name).read_text())[True]  # YAML 1.1 reads `on` as true.


def test_both_nightly_workflows_install_in_the_same_way():
    nightly, sharded = (
        yaml.safe_load((bundled.WORKFLOWS / name).read_text()) for name in ("nightly.yml", "sharded.yml")
    )
    assert nightly["jobs"]["nightly"]["steps"][1]["run"] == sharded["env"]["INSTALL"]


@pytest.mark.slow
@needs_old_pip
def test_torch_is_installed_from_its_own_index_where_python_brings_debians_pip(monkeypatch):
    pytorchs = Index(monkeypatch)
    pytorchs.release("Jinja2", "3.1")
    pytorchs.release("torch", "2.11.0+cu126", requires=["jinja2"])
    python = str(Path(".tracker-venv/bin/python").absolute())
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".tracker-venv"], check=True)
    with_old_pip(python)
    write("bin/python3", "#!/bin/sh").chmod(0o755)  # The environment is made already.
    env = os.environ | {
        "PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}",
        "PIP_FIND_LINKS": str(Path(ensurepip.__file__).with_name("_bundled")),  # for a newer pip
        "TORCH_INDEX": pytorchs.path.as_uri(),
        "SOURCE": "./absent",
        **dict.fromkeys(("HOME", "RUNNER_TEMP"), str(Path.cwd())),
    }
    script = yaml.safe_load((bundled.WORKFLOWS / "sharded.yml").read_text())["env"]["INSTALL"]
    done = subprocess.run(["bash", "-ec", script], env=env, capture_output=True, text=True)
    assert "torch==2.11.0+cu126" in pip(python, "freeze"), done.stdout + done.stderr


@pytest.mark.parametrize("name", ["nightly.yml", "sharded.yml"])
def test_no_artifact_is_kept_for_more_than_three_days(name):
    jobs = yaml.safe_load((bundled.WORKFLOWS / name).read_text())["jobs"].values()
    uploads = [step for job in jobs for step in job["steps"] if "/upload-artifact@" in step.get("uses", "")]
    assert {step["with"].get("retention-days", 90) for step in uploads} == {3}
