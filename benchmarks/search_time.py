"""Time a search among 16 commits of a compiled case: python benchmarks/search_time.py FOLDER [TRACKER...]

Each TRACKER is a checkout of this project, such as an earlier release's, and they search the same commits
one after the other. Every commit edits the model's file, and one of them slows the step. With no GPU the
model is a small one.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from planted_repository import HAS_GPU, PlantedRepository

COMMITS, CULPRIT = 16, 11
STAGES = ("confirm", "search", "check", "profile")
SUITE = f"""
name: wdl
workload: wdl.py
params: {{mode: graph, precision: FP32, vocab: {2322444 if HAS_GPU else 1000}, embedding: 16}}
matrix: {{hidden_layers: [2], batch: [{65536 if HAS_GPU else 128}], topology: [1n1{"g" if HAS_GPU else "c"}]}}
metrics: [latency]
"""
ANCHOR = "            inputs = HIDDEN_WIDTH\n"
ONE_MORE_LAYER = ANCHOR + "        layers += [nn.Linear(inputs, inputs), nn.ReLU()]\n"


def make_commits(folder: Path) -> list[str]:
    repository = PlantedRepository.of_wide_and_deep(folder, SUITE)
    shas = [repository.commit("Train Wide & Deep")]
    for number in range(1, COMMITS + 1):
        repository.edit("wdl.py", "\nDENSE_FIELDS =", f"\nNOTE_{number} = {number}\nDENSE_FIELDS =")
        if number == CULPRIT:
            repository.edit("wdl.py", ANCHOR, ONE_MORE_LAYER)
        shas.append(repository.commit(f"Change {number}"))
    return shas


def search(tracker: Path, folder: Path, shas: list[str]) -> float:
    """Prints how the time was spent, and returns the seconds up to the trial that named the culprit."""
    state = folder / "state"
    shutil.rmtree(state, ignore_errors=True)
    env = {"PYTHONPATH": str(tracker), "TRACKER_DB": str(state / "t.db"), "TRACKER_CACHE": str(state)}
    words = ["bisect", "--only", "*", "--metric", "latency", "--good", shas[0], "--bad", shas[-1]]
    started_at, cpu_before, named_after = time.monotonic(), cpu_seconds(), 0.0
    launches, is_named = Counter[str](), False
    with subprocess.Popen(
        [sys.executable, "-m", "tracker", *words],
        cwd=folder / "models",
        env=os.environ | env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        assert process.stdout and process.stderr
        for line in process.stderr:
            seconds, stage = time.monotonic() - started_at, line.partition(" ")[0]
            print(f"{seconds:6.1f} s  {line}", end="", flush=True)
            is_named = is_named or stage == "profile"
            if stage in STAGES and not is_named:
                named_after = seconds
                launches[stage] += 1
        answer = process.stdout.read()
    print(answer)
    if shas[CULPRIT] not in answer:
        sys.exit(f"{tracker} did not name the planted commit.")
    whole, cpu = time.monotonic() - started_at, cpu_seconds() - cpu_before
    print(f"{tracker}: named after {named_after:.0f} s and {launches.total()} trials.")
    print(f"With all that it does afterwards: {whole:.0f} s, and {cpu:.0f} s of the CPU.\n")
    return named_after


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("trackers", type=Path, nargs="*", default=[Path(__file__).resolve().parents[1]])
    options = parser.parse_args()
    folder = options.folder.resolve()
    shas = make_commits(folder / "models")
    first, *others = (search(tracker.resolve(), folder, shas) for tracker in options.trackers)
    for tracker, seconds in zip(options.trackers[1:], others, strict=True):
        print(f"{tracker} took {seconds / first:.2f} of the time of {options.trackers[0]}.")


if __name__ == "__main__":
    main()
