"""The kinds of cause that a CPU can show. benchmarks/explanations.py plants those of a GPU too."""

import os
import subprocess
import sys

import pytest

from helpers import write
from tracker import bundled
from tracker.analysis.explain import kinds, operators
from tracker.measure.traces.files import read_profile
from tracker.report import why_text
from tracker.report.phrases import Phrases

MODEL = """
import time, torch
from torch.nn import functional

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.up, self.seen = torch.nn.Linear(256, 256), []

    def forward(self, x):
        x = self.up(x)
        q = x.view(4, 4, -1, 64)
        x = functional.scaled_dot_product_attention(q, q, q)
        return x.sum()

net, data = Net(), torch.ones(1024, 256)
optimizer = torch.optim.SGD(net.parameters(), lr=0)

def step(x):
    net(x).backward()
    optimizer.step()

def batches():
    while True:
        yield data
"""
ATTENTION = "x = functional.scaled_dot_product_attention(q, q, q)"
MATH = "with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH): "
# What is replaced, by what, and what must then be said.
CAUSES = {
    "math": (
        ATTENTION,
        MATH + ATTENTION,
        "attention left the flash kernel for math, from model.py:12 in Net.forward",
    ),
    "double": (
        "Net(), torch.ones(1024, 256)",
        "Net().double(), torch.ones(1024, 256).double()",
        "from FP32 to FP64",
    ),
    "copy": (
        "self.up(x)\n",
        "self.up(x).mT.contiguous().mT.contiguous()\n",
        "copies a step (aten::contiguous)",
    ),
    "sort": ("x.sum()", "x.sort().values.sum()", "(aten::sort"),
    "input": ("yield data", "time.sleep(0.1); yield data", "longer for input"),
    "python": (
        "optimizer.step()",
        "optimizer.step(); time.sleep(0.1)",
        "outside any operator, from model.py:20",
    ),
    "batch": ("ones(1024", "ones(2048", "went from 4×4×256×64"),
    "anomaly": (
        "net, data",
        "torch.set_anomaly_enabled(True); net, data",
        "anomaly detection went from False",
    ),
    "kept": (
        "return x.sum()",
        "self.seen.append(x.repeat(8, 1, 1, 1)); return x.sum()",
        "MiB more is kept alive",
    ),
}
# One process profiles them all, since starting torch takes longer than that.
PROFILE_EACH = """
import pathlib, runpy, sys, perftrace, perftrial, torch
trial = perftrial.start()
torch.set_num_threads(1)
for path in sorted(pathlib.Path().glob("*/model.py")):
    torch.set_anomaly_enabled(False)
    found = runpy.run_path(str(path.resolve()))
    step, batches = found["step"], found["batches"]()
    trial.time_steps(step, 2, batches)
    for folder in (path.parent / "1", path.parent / "2"):
        folder.mkdir()
        perftrace.write_times(folder, trial.device, lambda: trial.time_steps(step, 3, batches), 3)
        marked = perftrace.marked(step)
        perftrace.write_lines(folder, trial.device, lambda: trial.time_steps(marked, 2, batches))
"""

pytestmark = pytest.mark.xdist_group("explanations")


@pytest.fixture(scope="module")
def profiles(tmp_path_factory):
    home = tmp_path_factory.mktemp("planted")
    sources = {name: MODEL.replace(old, new) for name, (old, new, _) in CAUSES.items()}
    sources |= {"base": MODEL, "unchanged": "# This moves every line.\n" + MODEL}
    for name, source in sources.items():
        write(home / name / "model.py", source)
    env = os.environ | {"PYTHONPATH": str(bundled.HARNESS), "CUDA_VISIBLE_DEVICES": ""}
    subprocess.run([sys.executable, "-c", PROFILE_EACH], cwd=home, env=env, check=True)
    return {name: [read_profile(home / name / run, [home / name]) for run in "12"] for name in sources}


@pytest.mark.parametrize("name", CAUSES)
def test_a_planted_cause_is_told_in_its_authors_terms(profiles, name):
    before, after = profiles["base"], profiles[name]
    found = kinds.of_memory(before, after) if name == "kept" else kinds.of_time(before, after, change_ms=2)
    assert CAUSES[name][2] in "; ".join(why_text.explanation(each, Phrases("en"), str) for each in found)
    assert all("{" not in why_text.explanation(each, Phrases("zh")) for each in found)


def test_unchanged_code_gives_no_explanation(profiles):
    before, after = profiles["base"], profiles["unchanged"]
    change_ms = before[0].step_ms
    assert kinds.of_time(before, after, change_ms) == kinds.of_memory(before, after) == ()
    assert operators.grown(before, before[::-1], change_ms / 10) == ()


@pytest.mark.parametrize("name", ["PYTORCH_ALLOC_CONF", "PYTORCH_CUDA_ALLOC_CONF"])
def test_the_allocators_settings_are_recorded_under_either_name(name, monkeypatch):
    monkeypatch.syspath_prepend(bundled.HARNESS)
    import perftrace

    monkeypatch.setenv(name, "expandable_segments:True")
    assert perftrace._settings()[name] == "expandable_segments:True"
