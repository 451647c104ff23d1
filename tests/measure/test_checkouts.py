"""Repositories whose files are not all in git itself: Git LFS and submodules."""

import shutil
from pathlib import Path

import pytest

from helpers import Repo, light_suite, outcomes, tracker, values, write

needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs; .ci/run installs it")


def project(level_file):
    light_suite(f'report("latency", float(open("{level_file}").read()))', folder="project")
    write("tracker.yaml", "{repo: project, suites: project/suite.yaml}")
    return Repo("project")


@pytest.fixture
def with_lfs(monkeypatch):
    """As on a machine where `git lfs install` has been run."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(write("gitconfig", "").resolve()))
    repo = project("level")
    repo.git("lfs", "install", "--skip-repo")
    repo.git("lfs", "track", "level", "*.png")
    repo.commit(files={"level": "7", "picture.png": "not needed"})
    repo.git("remote", "add", "origin", str(Path("gone").resolve()))
    return repo


@needs_lfs
def test_lfs_files_come_from_the_users_clone(with_lfs):
    said = tracker("nightly").err
    assert values("latency") == {"toy": 7} and "pointers" not in said


@needs_lfs
def test_lfs_files_that_the_clone_lacks_come_from_its_origin(with_lfs):
    with_lfs.git("clone", "-q", "--bare", ".", "../gone")
    shutil.move("project/.git/lfs", "gone/lfs")
    Path("project/level").unlink()  # Otherwise `git status` may put it back into the clone's store.
    tracker("nightly")
    assert values("latency") == {"toy": 7}


@needs_lfs
def test_lfs_files_that_nobody_has_still_give_a_report(with_lfs):
    shutil.rmtree("project/.git/lfs")
    for name in ("level", "picture.png"):  # as actions/checkout leaves them
        write(f"project/{name}", with_lfs.git("show", f"HEAD:{name}") + "\n")
    done = tracker("nightly")
    assert "stay pointers: level, picture.png" in done.err and "lfs: true" in done.err
    assert done.out.startswith("### 🔴") and outcomes()["toy"][0] == "failed"


def test_submodules_whose_remote_is_out_of_reach_come_from_the_users_clone(monkeypatch):
    monkeypatch.setenv(
        "GIT_CONFIG_GLOBAL", str(write("gitconfig", '[protocol "file"]\nallow = always').resolve())
    )
    inner, library, repo = Repo("inner"), Repo("library"), project("my library/inner/level")
    inner.commit(files={"level": "7"})
    library.git("submodule", "add", "-q", str(inner.path), "inner")
    library.commit()
    repo.git("submodule", "add", "-q", str(library.path), "my library")
    repo.git("submodule", "update", "--init", "--recursive")
    repo.commit()
    for remote in (inner, library):
        remote.path.rename(f"{remote.path}-private")
    tracker("nightly")
    assert values("latency") == {"toy": 7}
