import functools
import math
import os

import pytest
import typer
from hypothesis import HealthCheck, settings

from fake_github import FakeGitHub
from helpers import write
from tracker.measure import cpu
from tracker.measure.gpu.devices import visible_gpus

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# The tests run thousands of commands in one process, and each would build the same parser again.
typer.main.get_command = functools.cache(typer.main.get_command)


def pytest_collection_modifyitems(items):
    if not visible_gpus():
        for item in items:
            if item.get_closest_marker("gpu"):
                item.add_marker(pytest.mark.skip(reason="needs an NVIDIA GPU"))


@pytest.fixture(autouse=True)
def isolated(request, tmp_path, tmp_path_factory, monkeypatch):
    """No test sees the user's settings, data or token, and none can reach GitHub or a package index."""
    for name in list(os.environ):
        if name.startswith(("TRACKER_", "GITHUB_", "GH_", "GIT_")):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    monkeypatch.setenv("TRACKER_LOCK", str(home / "lock"))
    monkeypatch.setenv("GITHUB_API_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file:http")
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    if not request.node.get_closest_marker("gpu"):
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr(cpu, "DISTURBED_BY", math.inf)  # Tests run side by side, and contend for the CPU.
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def hub(monkeypatch):
    server = FakeGitHub()
    monkeypatch.setenv("GITHUB_API_URL", server.url)
    monkeypatch.setenv("GITHUB_REPOSITORY", "team/models")
    monkeypatch.setenv("GITHUB_TOKEN", "ghs_notARealToken123")
    write("tracker.yaml", "github: {max_wait_s: 0}")
    yield server
    server.shutdown()
    server.server_close()
