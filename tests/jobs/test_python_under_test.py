"""A tracker that has no torch of its own: which Python it measures with, and the one that it makes."""

import os
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml

from helpers import ROOT, Repo, light_suite, tracker, values, write
from tracker.config.settings import load
from tracker.jobs.python_under_test import choose
from tracker.measure.packages import own_torch, pythons
from wheels import Index, environment, packages_without_torch, pip, torch_files

TORCH_VERSION = 'import torch.version; report("latency", float(torch.version.__version__.split(".")[1]))'
PRINTS = "metrics: {latency: {unit: ms, better: lower, pattern: '(.+)'}}"
SCRIPT = f"name: s\ncommand: ['{{python}}', bench.py]\n{PRINTS}"


@pytest.fixture
def light(monkeypatch):
    """Runs the tracker from an environment without torch. The shell's Python has none either."""
    python = environment("light", packages_without_torch("dependencies"))
    monkeypatch.setenv("PATH", f"{Path(environment('system')).parent}:{os.environ['PATH']}")

    def run(*args, code=0):
        done = subprocess.run([python, "-m", "tracker", *args], capture_output=True, text=True)
        assert done.returncode == code, done.stderr + done.stdout
        return done

    return run


def activate(monkeypatch, torch=None, others=()):
    """The team's environment, first on the PATH."""
    for name, text in torch_files(torch).items() if torch else ():
        write(Path("packages", name), text)
    for name in others:
        write(f"packages/{name}-1.dist-info/METADATA", f"Name: {name}\nVersion: 1")
    python = environment("team", Path("packages").resolve())
    monkeypatch.setenv("PATH", f"{Path(python).parent}:{os.environ['PATH']}")
    return python


def test_with_no_torch_anywhere_the_first_night_installs_one_which_then_stays(light, monkeypatch):
    index = Index(monkeypatch)
    index.release_models("2.12.0")
    light_suite(TORCH_VERSION, "trials: 1\nneeds: [{module: torch}]")
    write("tracker.yaml", "suites: [suite.yaml]")
    assert "the first night installs torch into" in light("doctor").stdout
    assert light("plan").stdout.startswith("run") and not (load().cache / "pythons").exists()
    assert "Installing torch into" in light("nightly").stderr
    index.release_models("2.13.0")
    again = light("nightly", "--again").stderr
    assert "Installing" not in again and "Measuring with the tracker's own torch" in again
    assert values("latency") == {"toy": 12}


def test_a_chosen_torch_comes_from_its_own_index_and_a_failure_names_the_settings(monkeypatch):
    pytorchs = Index(monkeypatch, "pytorchs")
    pytorchs.release("Jinja2", "3.1")
    pytorchs.release("torch", "2.11.0+cu126", requires=["jinja2"], files=torch_files("2.11.0+cu126"))
    Index(monkeypatch).release_models("2.13.0")
    light_suite(TORCH_VERSION, "trials: 1")
    write("tracker.yaml", f"{{suites: [suite.yaml], torch_index: '{pytorchs.path.as_uri()}'}}")
    monkeypatch.setenv("TRACKER_TORCH", "torch==2.10")
    failure = tracker("nightly", code=2).err
    assert "torch could not be installed" in failure and "`torch_index`" in failure
    monkeypatch.setenv("TRACKER_TORCH", "torch==2.11.0")
    tracker("nightly")
    assert values("latency") == {"toy": 11}
    assert "torchcodec==" in pip(choose(load()).python, "freeze")


def test_a_tool_measures_with_the_shells_python_and_init_writes_that_down(light, monkeypatch):
    write("light/uv-receipt.toml", "")
    python = activate(monkeypatch, torch="2.4.0")
    monkeypatch.setenv("PATH", f"{Path('light/bin').resolve()}:{os.environ['PATH']}")  # as uvx does
    files = {"suite.yaml": f"{SCRIPT}\ntrials: 1\ncounts: false", "bench.py": "import torch\nprint(4)"}
    Repo("project").commit(files=files)
    monkeypatch.chdir("project")
    assert f"Measuring with {python}." in light("nightly", "--repo=.", "--suite=suite.yaml").stderr
    assert values("latency") == {"s": 4}
    for command in ((), ("--", "python", "bench.py")):
        light("init", *command)
        assert yaml.safe_load(Path("tracker.yaml").read_text())["python"] == python
        Path("tracker.yaml").unlink()


@pytest.mark.parametrize(
    ("settings", "script", "shell", "is_a_tool", "chosen"),
    [
        ("suites: [s.yaml]", "import torch", ("2.4.0",), False, "team"),
        ("suites: [s.yaml]", "import torch", (), True, "cache"),
        ("suites: [s.yaml]", "import jax", (), True, "team"),
        ("suites: [s.yaml]", "import jax", ("2.4.0",), False, "own"),
        ("suites: [s.yaml]\nbuild: '{python} -m pip install .'", "import torch", ("2.4.0",), True, "cache"),
        ("suites: [s.yaml]\nbuild: '{python} setup.py build_ext'", "import torch", ("2.4.0",), True, "team"),
        ("suites: [wdl]", "", ("2.11.0+cpu", ("numpy", "pillow")), False, "team"),
        ("suites: [wdl]", "", ("2.11.0", ("numpy",)), False, "cache"),
        ("suites: [wdl]", "", ("2.4.0", ("numpy", "pillow")), False, "cache"),
    ],
)
def test_the_choice_where_the_tracker_has_no_torch(settings, script, shell, is_a_tool, chosen, monkeypatch):
    monkeypatch.setattr(pythons, "own_has_torch", lambda *_, **__: False)
    monkeypatch.setattr(pythons, "is_a_tool", lambda: is_a_tool)
    team = activate(monkeypatch, *shell)
    Repo("project").commit(
        files={"s.yaml": SCRIPT, "bench.py": script, "tracker.yaml": f"repo: .\n{settings}"}
    )
    found = load(Path("project/tracker.yaml"))
    expected = {"team": team, "own": None, "cache": own_torch.OwnTorch(found.cache).python}
    assert choose(found).python == expected[chosen]


def test_a_mistyped_suite_is_refused_before_torch_is_installed(light):
    assert "Did you mean 'resnet50'" in light("nightly", "--suite", "resnet5", code=2).stderr


def test_only_the_extra_brings_torch_and_it_brings_what_the_tracker_would_install():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert not [each for each in project["dependencies"] if "torch" in each]
    assert project["optional-dependencies"]["models"] == [own_torch.TORCH, own_torch.DECODER]
