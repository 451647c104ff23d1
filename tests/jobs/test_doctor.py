"""Each fault is found, and comes with its fix."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from fake_github import Fault
from helpers import Repo, store_night, tracker, write

SUITE = "{name: a, command: [echo], metrics: [memory]}"


def found(name, *flags, code=0):
    """The status and message of the checks of this name."""
    if not Path("suite.yaml").exists():
        write("suite.yaml", SUITE)
    checks = json.loads(tracker("doctor", "--suite", "suite.yaml", "--format", "json", *flags, code=code).out)
    return " ".join(f"{each['status']}: {each['message']}" for each in checks if each["name"] == name)


def test_a_sound_machine_passes_and_nothing_is_made(tmp_path_factory):
    write("suite.yaml", SUITE)
    before = set(tmp_path_factory.getbasetemp().glob("home*/*"))
    lines = tracker("doctor", "--suite", "suite.yaml").out.splitlines()
    names = "settings git gpus torch decoder data suites disk database permissions token"
    assert list(dict.fromkeys(line.split()[1] for line in lines)) == names.split()
    assert set(tmp_path_factory.getbasetemp().glob("home*/*")) == before


@pytest.mark.parametrize(
    ("settings", "name", "message"),
    [
        ("lnag: zh", "settings", "Did you mean 'lang'"),
        ("python: ./absent", "torch", "Check `python`"),
        ("repo: absent", "git", "at a clone"),
        ("cache: suite.yaml/cache", "permissions", "is no folder"),
        ("db: suite.yaml", "database", "Restore a backup"),
    ],
)
def test_a_wrong_setting_is_a_fault(settings, name, message):
    write("tracker.yaml", settings)
    assert (said := found(name, code=1)).startswith("fault") and message in said


def test_a_shallow_clone_is_a_fault():
    repo = Repo("whole")
    repo.commit(), repo.commit()
    subprocess.run(["git", "clone", "-q", "--depth=1", repo.path.as_uri(), "shallow"], check=True)
    assert "git fetch --unshallow" in found("git", "--repo", "shallow", code=1)
    assert "whole history" in found("git", "--repo", "whole")


@pytest.mark.parametrize("how", ["raise ImportError('no libcudnn')", "import os; os.abort()"])
def test_a_torch_or_decoder_that_is_installed_but_does_not_import_is_a_fault(how):
    write("suite.yaml", "{name: a, workload: suite.yaml, metrics: [latency], needs: [{module: torchcodec}]}")
    write("site/torch/__init__.py", how)
    write("site/torch/version.py", "__version__ = '2.99'")
    write("tracker.yaml", f"env: {{PYTHONPATH: {Path('site').resolve()}}}")
    assert "fault: torch 2.99 does not import" in found("torch", code=1)
    write("suite.yaml", "{name: a, command: [echo], metrics: [memory], needs: [{module: torchcodec}]}")
    write("site/torchcodec.py", how)
    assert "fault: No GPU decoder imports. torchcodec: " in found("decoder", code=1)


def test_what_the_cases_lack_is_named():
    write(
        "suite.yaml",
        """
        name: a
        command: [no-such-program]
        metrics: [memory]
        matrix: {topology: [1n1c, 1n1g]}
        """,
    )
    assert "1 case is skipped. Check that `nvidia-smi`" in found("gpus", code=1)
    assert "runs 'no-such-program', which is not found" in found("suites", code=1)
    write("suite.yaml", "{name: a, workload: suite.yaml, metrics: [latency], data: {name: images}}")
    write("tracker.yaml", "{data: {images: absent, imagse: .}, python: ./none}")
    assert "absent is no folder" in (data := found("data", code=1)) and "Did you mean 'images'" in data


def test_a_full_disk_is_a_fault(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2e8))
    assert "fault: Only 0.2 GB is free" in found("disk", code=1)


def test_an_older_database_is_not_upgraded():
    write("tracker.yaml", "db: t.db")
    store_night("2026-03-01", "abcdef0", {"a": 1})
    assert "holds 1 night, up to 2026-03-01" in found("database")
    with closing(sqlite3.connect("t.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '0002'")
    before = Path("t.db").read_bytes()
    assert "has format 0002" in found("database") and Path("t.db").read_bytes() == before


def test_the_token_is_tried_without_posting(hub):
    assert found("token").startswith("ok: may write issues in team/models") and not hub.issues
    for verb, status, fix in (
        ("POST", 403, "issues: write"),
        ("GET", 401, "has expired"),
        ("GET", 404, "the API is at"),
    ):
        hub.faults = [Fault(verb, "/repos/", status)]
        assert fix in found("token", code=1)


def test_a_script_that_is_not_committed_is_a_fault():
    repo = Repo(".")
    repo.commit(files={"suite.yaml": "{name: a, command: [sh, perf/b.sh], metrics: [memory]}"})
    write("perf/b.sh", "")
    assert "perf/b.sh, which is not in HEAD" in found("suites", "--repo", ".", code=1)
    repo.commit()
    assert found("suites", "--repo", ".") == "ok: 1 of 1 cases can run here"


def test_another_projects_database_and_settings_that_are_not_read_are_found(monkeypatch):
    store_night("2026-03-01", "abcdef0", {"a": 1}, position=1)
    write("tracker.yaml", "project: Other")
    assert "holds another project, Models" in found("database", code=1)
    monkeypatch.setenv("TRACKER_DB", "other.db")
    monkeypatch.chdir(write("below/x", "").parent)
    assert "is not read from here" in found("settings")
