"""torch's wheels, as PyPI and PyTorch's own indexes list them, with real pip."""

import hashlib
import json
from pathlib import Path

import pytest

from helpers import light_suite, tracker, write
from tracker.config.settings import load
from tracker.domain.progress import Progress
from tracker.jobs.parts import Parts
from tracker.measure.packages import index as pip_index
from tracker.measure.packages.sources import Sources, used_by
from tracker.measure.revisions.base import Unavailable
from wheels import Index, needs_old_pip, own_environment, pip, with_old_pip


@pytest.fixture
def index(monkeypatch):
    return Index(monkeypatch)


def torch(index, listed, calls_itself=None, **more):
    own = calls_itself or listed
    source = f"__version__ = '{own}'\ngit_version = '{hashlib.sha1(own.encode()).hexdigest()}'\n"
    index.release("torch", listed, files={"torch/version.py": source}, **more)


def box(*installed, **settings):
    python = own_environment()
    if installed:
        pip(python, "install", *installed)
    light_suite('import torch; report("latency", 10 + torch.COST)')
    write("tracker.yaml", json.dumps({"suites": "suite.yaml", "python": python, **settings}))
    return python


def packages_with(version):
    parts = Parts(load(), Progress())
    return parts.environments.installed(parts.source.fetch(version).workspace).packages


def index_of_the_box():
    parts = Parts(load(), Progress())
    return parts.environments.index(parts.recipe.workspace(None))


@pytest.mark.slow
def test_pypis_releases_are_bisected_though_it_lists_them_without_their_labels(index):
    labels = {"2.9.0": "cu128", "2.10.0": "cu128", "2.11.0": "cu130", "2.12.0": "cu130"}
    for number, (version, label) in enumerate(labels.items()):
        torch(index, version, f"{version}+{label}", cost=5 * (number >= 2))
    python = box("torch==2.9.0")
    for day in (1, 2, 3):
        tracker("nightly", "--date", f"2026-03-0{day}")
    pip(python, "install", "torch==2.12.0")
    report = tracker("nightly", "--date", "2026-03-04").out
    assert "tracker compare 2.10.0+cu128 2.11.0+cu130 --measure" in report
    assert "torch 2.12.0+cu130" in report  # Runs are stored under the labelled version, as they always were.


def test_another_build_of_a_release_does_not_stand_in_for_it(index):
    for version in ("2.10.0", "2.11.0"):
        torch(index, version, f"{version}+cu130")
    box("torch")
    assert packages_with("2.10.0+cu130")["torch"] == "2.10.0"
    with pytest.raises(Unavailable, match=r"no index has torch 2\.10\.0\+cpu"):
        packages_with("2.10.0+cpu")


@pytest.mark.slow
def test_a_nightly_companion_is_the_one_that_requires_that_torch(index):
    for day in (2, 3, 4, 5):
        torch(index, f"2.14.0.dev2026030{day}+cpu")
        index.release("torchcodec", f"0.17.0.dev2026030{day}+cpu")
        index.release(
            "torchvision", f"0.29.0.dev2026030{day + 1}+cpu", requires=[f"torch==2.14.0.dev2026030{day}"]
        )
    box("--pre", "torch", "torchvision", "torchcodec")
    assert packages_with("2.14.0.dev20260303+cpu") == {
        "torch": "2.14.0.dev20260303+cpu",
        "torchvision": "0.29.0.dev20260304+cpu",
        "torchcodec": "0.17.0.dev20260303+cpu",
    }


@pytest.mark.slow
def test_a_release_brings_the_companions_that_pin_it_and_leaves_the_others(index):
    for minor in (9, 10, 11):
        torch(index, f"2.{minor}.0", f"2.{minor}.0+cu130")
        index.release("torchvision", f"0.{minor + 15}.0", requires=[f"torch==2.{minor}.0"])
        index.release("timm", f"1.{minor}", requires=["torch>=2"])
    box("torch", "torchvision", "timm")
    assert packages_with("2.9.0") == {"torch": "2.9.0", "torchvision": "0.24.0", "timm": "1.11"}


def test_a_wheel_that_the_nightly_index_has_dropped_is_named_as_such(index):
    old, kept, new = (f"2.14.0.dev2026{day}+cpu" for day in ("0101", "0301", "0302"))
    for version in (kept, new):
        torch(index, version)
    box("--pre", "torch")
    said = tracker("bisect", "--only", "toy", "--good", old, "--bad", new, code=2).err
    assert f"has dropped torch {old}" in said and kept in said and "pip_options" not in said
    assert Parts(load(), Progress()).source.obstacle(old, new) == "expired"


@pytest.mark.parametrize(
    ("setup", "day", "is_told"),
    [("true", 8, False), ("true", 9, True), (None, 9, False), ("true torch==2.14.0.dev20260301", 9, False)],
)
def test_the_report_says_when_the_set_up_brings_no_new_wheel(index, setup, day, is_told):
    index.release(
        "torch", "2.14.0.dev20260301", files={"torch/version.py": "__version__ = '2.14.0.dev20260301'"}
    )
    box("--pre", "torch", **({"setup": setup} if setup else {}))
    report = tracker("nightly", "--date", f"2026-03-0{day}").out
    assert (report.startswith("### 🟡") and "torch has stopped moving" in report.splitlines()[0]) == is_told
    assert ("is still that of 2026-03-01" in report) == is_told


@needs_old_pip
def test_a_python_with_debians_pip_is_searched_with_a_newer_one(index):
    index.release("Jinja2", "3.1")
    torch(index, "2.10.0", requires=["jinja2"])
    with_old_pip(box())
    assert index_of_the_box().resolve({"torch": "2.10.0"}) == {"torch": "2.10.0", "jinja2": "3.1"}


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (
            "{python} -m pip install -i A --find-links='B C' x",
            Sources(["--index-url", "A", "--find-links", "B C"], []),
        ),
        (["sh", "-ec", "cd a && pip3 install --no-index x"], Sources(["--no-index"], [])),
        ("PIP_INDEX_URL=A pip install x", Sources(["--index-url", "A"], [])),
        ("PIP_INDEX_URL=A pip install x -i B", Sources(["--index-url", "B"], [])),
        ("PIP_INDEX_URL=A make; pip install x # -i B", Sources([], [])),
        (
            "export PIP_EXTRA_INDEX_URL='A B'\npip install x",
            Sources(["--extra-index-url", "A", "--extra-index-url", "B"], []),
        ),
        (
            "pip install -i A x\npip install \\\n -i B y",
            Sources(["--index-url", "A", "--extra-index-url", "B"], []),
        ),
        (
            "uv pip install 'x; os_name' --index torch=A --default-index B",
            Sources(["--index-url", "B"], ["A"]),
        ),
        ("UV_INDEX='A own=B' UV_DEFAULT_INDEX=C uv sync", Sources(["--index-url", "C"], ["A", "B"])),
        ("uv pip install torch --torch-backend=cu128", Sources([], [], "cu128")),
        ("UV_INDEX=A pip install -i $B x; rm -f y", Sources([], [])),
    ],
)
def test_the_indexes_of_a_build_are_read_from_its_calls_of_pip_and_uv(script, expected):
    assert used_by([None, script], {}) == expected


def test_a_package_comes_from_uvs_first_index_that_has_it(index, monkeypatch):
    index.release("ours", "1.5")
    index.release("public", "1.0")
    private = Index(monkeypatch, "private")
    for version in ("1.0", "2.0"):
        private.release("ours", version)
    box(setup="uv pip install ours public", env={"UV_INDEX": f"team={private.path.as_uri()}"})
    monkeypatch.setenv("PIP_INDEX_URL", index.path.as_uri())
    found = index_of_the_box()
    assert (found.versions("ours"), found.versions("public")) == (["1.0", "2.0"], ["1.0"])
    found.fetch("ours", "1.0", Path("fetched").resolve())
    assert Path("fetched/ours-1.0.dist-info").exists()


@pytest.mark.parametrize("backend", ["cu128", "auto"])
def test_uvs_torch_backend_is_searched(index, backend, monkeypatch):
    pytorchs = Index(monkeypatch, "cu128")
    for version in ("2.10.0+cu128", "2.11.0+cu128"):
        torch(pytorchs, version)
    box("torch", setup=f"uv pip install torch --torch-backend {backend}")
    monkeypatch.setenv("PIP_INDEX_URL", index.path.as_uri())
    monkeypatch.setattr(pip_index, "TORCH_INDEXES", Path.cwd().as_uri())
    assert index_of_the_box().versions("torch") == ["2.10.0+cu128", "2.11.0+cu128"]
