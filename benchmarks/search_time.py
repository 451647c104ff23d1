"""Time a search among 16 commits of a compiled case: python benchmarks/search_time.py FOLDER [TRACKER...]

Each TRACKER is a checkout of this project, such as an earlier release's, and they search the same commits
one after the other. Every commit edits the model's file, and one of them slows the step. With no GPU the
model is a small one.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from planted_repository import HAS_GPU, PlantedRepository

COMMITS, CULPRIT = 16, 11
SUITE = f"""
name: wdl
workload: wdl.py
params: {{mode: graph, precision: FP32, vocab: {2322444 if HAS_GPU else 1000}, embedding: 16}}
matrix: {{hidden_layers: [2], batch: [{65536 if HAS_GPU else 128}], topology: [1n1{"g" if HAS_GPU else "c"}]}}
metrics: [latency]
"""
ANCHOR = "            inputs = HIDDEN_WIDTH\n"
# A CPU that others use too needs a far larger change, or its noise decides how many trials there are.
MORE_LAYERS = f"""\
        for _ in range({1 if HAS_GPU else 6}):
            layers += [nn.Linear(inputs, inputs), nn.ReLU()]
"""


def make_commits(folder: Path) -> list[str]:
    repository = PlantedRepository.of_wide_and_deep(folder, SUITE)
    shas = [repository.commit("Train Wide & Deep")]
    for number in range(1, COMMITS + 1):
        repository.edit("wdl.py", "\nDENSE_FIELDS =", f"\nNOTE_{number} = {number}\nDENSE_FIELDS =")
        if number == CULPRIT:
            repository.edit("wdl.py", ANCHOR, ANCHOR + MORE_LAYERS)
        shas.append(repository.commit(f"Change {number}"))
    return shas


class Spent(NamedTuple):
    seconds: float
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.0f} s, with {self.cpu_seconds:.0f} s of the CPU"


def search(tracker: Path, folder: Path, shas: list[str]) -> Spent:
    """Prints how the time was spent. The search is stopped once it starts to profile its culprit's parent."""
    state = folder / "state"
    shutil.rmtree(state, ignore_errors=True)
    env = {"PYTHONPATH": str(tracker), "TRACKER_DB": str(state / "t.db"), "TRACKER_CACHE": str(state)}
    words = ["bisect", "--only", "*", "--metric", "latency", "--good", shas[0], "--bad", shas[-1]]
    command, started_at = [sys.executable, "-m", "tracker", *words], time.monotonic()
    with subprocess.Popen(
        command, cwd=folder / "models", env=os.environ | env, stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stderr
        for line in process.stderr:
            cpu = psutil.Process(process.pid).cpu_times()
            cpu_s = cpu.user + cpu.system + cpu.children_user + cpu.children_system
            spent = Spent(time.monotonic() - started_at, cpu_s)
            print(f"{spent}: {line}", end="", flush=True)
            if line.startswith("profile"):
                process.terminate()
                process.communicate()
                if line.split()[1] == shas[CULPRIT - 1][:7]:
                    return spent
                break
    sys.exit(f"{tracker} did not name the planted commit.")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("trackers", type=Path, nargs="*", default=[Path(__file__).resolve().parents[1]])
    options = parser.parse_args()
    folder = options.folder.resolve()
    shas = make_commits(folder / "models")
    first, *others = (search(tracker.resolve(), folder, shas) for tracker in options.trackers)
    for tracker, spent in zip(options.trackers[1:], others, strict=True):
        wall, cpu = (own / other for own, other in zip(spent, first, strict=True))
        print(f"{tracker} took {wall:.2f} of the first one's time, and {cpu:.2f} of its CPU time.")


if __name__ == "__main__":
    main()
