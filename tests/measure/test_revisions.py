"""The three recipes of docs/revisions.md, run as they are written there."""

import os
import re
import zipfile
from pathlib import Path

import pytest

from helpers import LIGHT, ROOT, Repo, exported, light_suite, outcomes, tracker, write


def recipe(heading):
    section = (ROOT / "docs/revisions.md").read_text().split(f"## {heading}\n")[1]
    return re.search(r"```yaml\n(.*?)```", section, re.DOTALL)[1]


def model(latency):
    return {"bench/work.py": f"{LIGHT}\nreport('latency', {latency})"}


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture
def repo():
    repo = Repo("models")
    light_suite(folder="models/bench")
    write("models/tracker.yaml", recipe("Your own model code"))
    return repo


def night(repo, *args, code=0):
    return tracker("nightly", "--config", repo.path / "tracker.yaml", *args, code=code)


def test_each_revision_runs_its_own_copy_and_the_working_tree_is_untouched(repo):
    repo.git("remote", "add", "origin", "https://user:hunter2@git.example.invalid/team/nets.git")
    old, new = repo.commit("Old", model(10)), repo.commit("New", model(15))
    write(repo.path / "bench/work.py", "an uncommitted edit")
    before = snapshot(repo.path)
    night(repo, "--ref", "HEAD~1", "--date", "2026-06-01")
    done = night(repo, "--date", "2026-06-02")
    assert [(row["commit"], row["value"]) for row in exported()] == [(old, 10), (new, 15)]
    assert "15 ms (+50%)" in done.out and "Uncommitted changes" in done.err
    assert f"https://git.example.invalid/team/nets/commit/{new}" in done.out and "hunter2" not in done.out
    assert snapshot(repo.path) == before


def test_commits_are_compared_in_gits_order_not_the_order_of_measuring(repo):
    shas = [repo.commit(files=model(latency)) for latency in (10, 20, 40)]
    for sha, day in zip((shas[1], shas[0], shas[2]), "123", strict=True):
        report = night(repo, "--ref", sha, "--date", f"2026-06-0{day}").out
    assert "40 ms (+100%)" in report


def test_another_branch_is_compared_with_the_tracked_one_but_never_moves_it(repo):
    repo.commit(files=model(10))
    night(repo, "--date", "2026-06-01")
    repo.git("checkout", "-qb", "idea")
    repo.commit(files=model(30))
    report = night(repo, "--date", "2026-06-02").out
    assert "30 ms (+200%)" in report and "`idea` has baselines of its own" in report
    repo.git("checkout", "-q", "main")
    repo.commit(files=model(11))
    assert "11 ms (+10%)" in night(repo, "--date", "2026-06-03").out


def test_a_shallow_clone_is_measured(repo):
    repo.commit(files=model(1))
    sha = repo.commit(files=model(2))
    repo.git("clone", "-q", "--depth=1", f"file://{repo.path}", "../shallow")
    tracker("nightly", "--repo", "shallow", "--suite", "bench/suite.yaml")
    assert [(row["commit"], row["value"]) for row in exported()] == [(sha, 2)]


def test_a_failed_build_is_the_nights_report_and_is_tried_again(repo):
    repo.commit()
    with (repo.path / "tracker.yaml").open("a") as file:
        file.write(
            f"build: |\n  test -e {Path('fixed').resolve()} || {{ echo 'conv.cu:3: error: no'; exit 2; }}\n"
        )
    report = night(repo).out
    assert "the build failed" in report.splitlines()[0] and "conv.cu:3: error: no" in report
    assert outcomes() == {"toy": ("missing", "the build failed")}
    Path("fixed").touch()
    assert "build" not in night(repo).out
    assert outcomes() == {"toy": ("ok", None)}


@pytest.mark.parametrize(
    ("args", "expected"), [(["--ref", "nope"], "no commit 'nope'"), (["--repo", "."], "a clone")]
)
def test_a_wrong_ref_or_folder_changes_nothing(repo, args, expected):
    repo.commit()
    assert expected in night(repo, *args, code=2).err
    assert not Path(os.environ["XDG_DATA_HOME"]).exists()


SETUP = """
[project]
name = "framework"
version = "1"
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""

# A build back end that needs nothing from an index. Its wheel holds whatever is in the `site` folder.
BACKEND = """
import pathlib, zipfile
def build_wheel(folder, *_, **__):
    with zipfile.ZipFile(f"{folder}/framework-1-py3-none-any.whl", "w") as wheel:
        for path in pathlib.Path("site").iterdir():
            wheel.write(path, path.name)
        metadata = "Metadata-Version: 2.1\\nName: framework\\nVersion: 1\\n"
        wheel.writestr("framework-1.dist-info/METADATA", metadata)
        wheel.writestr("framework-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("framework-1.dist-info/RECORD", "")
    return "framework-1-py3-none-any.whl"
"""


@pytest.mark.slow
def test_a_built_in_suite_runs_on_top_of_the_framework_built_from_the_commit(monkeypatch):
    """The framework here adds the installed torch to its environment, and refuses every DDP model."""
    import torch

    monkeypatch.setenv("PIP_NO_INDEX", "1")
    patch = """
        import os
        if "RANK" in os.environ:
            import torch
            def refuse(*args, **kwargs):
                raise RuntimeError("from the build")
            torch.nn.parallel.DistributedDataParallel = refuse
        """
    repo = Repo("framework")
    files = {"pyproject.toml": SETUP, "backend.py": BACKEND, "site/patch.py": patch}
    repo.commit(files=files | {"site/patch.pth": f"{Path(torch.__file__).parents[1]}\nimport patch\n"})
    write("framework/tracker.yaml", recipe("A framework built from the repository"))
    night(repo, "--only", "WDL_ddp*1n1c")
    assert list(outcomes().values()) == [("failed", "RuntimeError: from the build")]


def publish_torch(version, sha):
    index = Path("index/torch")
    index.mkdir(parents=True, exist_ok=True)
    name = f"torch-{version}-py3-none-any.whl"
    with zipfile.ZipFile(index / name, "w") as wheel:
        wheel.writestr("torch/__init__.py", "raise RuntimeError('naming a revision must not import torch')")
        wheel.writestr("torch/version.py", f"__version__ = {version!r}\ngit_version = {sha!r}")
        info = f"torch-{version}.dist-info"
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: torch\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")
    write(index / "index.html", f'<a href="{name}">{name}</a>')


@pytest.mark.slow
def test_nightly_wheels_are_upgraded_in_their_own_environment_and_named_by_torchs_commit(monkeypatch):
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", Path("index").resolve().as_uri())
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    settings = re.sub(r"https://\S+", Path("index").resolve().as_uri(), recipe("PyTorch's nightly wheels"))
    write("tracker.yaml", re.sub(r" (numpy|pillow|torchcodec)\b", "", settings))
    light_suite()
    for day, sha in (("01", "a" * 40), ("02", "b" * 40)):
        publish_torch(f"3.0.0.dev202606{day}", sha)
        report = tracker("nightly", "--suite", "suite.yaml", "--date", f"2026-06-{day}").out
    assert [(row["commit"], row["status"]) for row in exported()] == [("a" * 40, "ok"), ("b" * 40, "ok")]
    assert f"github.com/pytorch/pytorch/commit/{'b' * 40}" in report and "3.0.0.dev20260602" in report


def test_a_failed_set_up_is_reported_even_with_no_torch_to_name():
    write("tracker.yaml", "python: /no/python\nsetup: echo 'index is down' && false")
    light_suite()
    assert "index is down" in tracker("nightly", "--suite", "suite.yaml").out
