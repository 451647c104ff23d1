"""Plant everyday causes in a small transformer: python benchmarks/explanations.py FOLDER [CAUSE...]

The causes are in planted/causes.toml. Each side is profiled twice, in fresh processes, as a search does it.
Profiles that FOLDER already has are used again. With no GPU it runs a smaller model on the CPU.
"""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

from tracker import bundled
from tracker.analysis.explain import kinds, operators
from tracker.domain.work import Profile
from tracker.measure import protocol
from tracker.measure.process.secrets import Secrets
from tracker.measure.traces.files import read_profile
from tracker.report import why_text
from tracker.report.phrases import Phrases

PLANTED = Path(__file__).with_name("planted")
RUNS = ("1", "2")
AT_ONCE = min(6, os.cpu_count() or 1)
LEAST_CHANGE = 0.02  # Unchanged code is treated as if a search had wrongly found so much.
# The processes start and compile side by side, and then take turns to measure.
START = """
import fcntl, os, runpy, sys, perftrial
measure, lock = perftrial.Trial.measure, open(sys.argv[1], "a")
def in_turn(trial, step, size, batches):
    if trial.params["mode"] == "compiled":
        step(next(batches))
    fcntl.flock(lock, fcntl.LOCK_EX)
    measure(trial, step, size, batches)
    lock.close()
perftrial.Trial.measure = in_turn
runpy.run_path(os.path.abspath("train.py"))
"""

Cause = dict[str, Any]


def plant(folder: Path, cause: Cause) -> None:
    shutil.copytree(
        PLANTED, folder, ignore=shutil.ignore_patterns("*.toml", "__pycache__"), dirs_exist_ok=True
    )
    if "file" in cause:
        source = (folder / cause["file"]).read_text()
        assert cause["old"] in source, f"{cause['file']} lacks {cause['old']}"
        (folder / cause["file"]).write_text(source.replace(cause["old"], cause["new"]))


def profile(output: Path, mode: str) -> None:
    if output.exists():
        return
    output.mkdir()
    timing = {"warmup_s": 0, "measure_s": 0.1, "sample_s": 0.02}
    spec = {"params": {"mode": mode}, "timing": timing, "output": str(output), "profile": str(output)}
    (output / "trial.json").write_text(json.dumps(spec))
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(bundled.HARNESS)]))
    env = os.environ | {"PYTHONPATH": path, "TRACKER_TRIAL": str(output / "trial.json")}
    subprocess.run([sys.executable, "-c", START, output.parents[1] / "lock"], cwd=output.parent, env=env)


def read(folder: Path) -> tuple[list[Profile], float]:
    """The profiles, and the milliseconds of a step that was not profiled."""
    profiles = [found for run in RUNS if (found := read_profile(folder / run, [folder]))]
    samples = (each for run in RUNS for each in protocol.read(folder / run, Secrets()).readings.samples(()))
    return profiles, median(
        [each.value for each in samples if each.metric == "latency" and not each.warmup] or [0]
    )


def is_explained(folder: Path, base: Path, cause: Cause) -> bool:
    (before, old_ms), (after, new_ms) = read(base), read(folder)
    if len(before) + len(after) < 2 * len(RUNS):
        print(f"{folder.name}: a run failed")
        return False
    change_ms = max(new_ms - old_ms, LEAST_CHANGE * old_ms)
    of_time, of_memory = kinds.of_time(before, after, change_ms), kinds.of_memory(before, after)
    found, grown = (
        of_memory if cause.get("metric") == "memory" else of_time,
        operators.grown(before, after, change_ms),
    )
    is_right = not (of_time or of_memory or grown)
    if "kinds" in cause:
        is_right = any(e.kind in cause["kinds"] and cause.get("line", "") in e.site.source for e in found)
    print(f"{folder.name}: {'right' if is_right else 'WRONG'}, {old_ms:.1f} to {new_ms:.1f} ms")
    for each in found:
        print("   ", why_text.explanation(each, Phrases("en"), str))
    print("    operators:", ", ".join(each.name[:40] for each in grown) or "none", flush=True)
    return is_right


def main() -> None:
    home, chosen = Path(sys.argv[1]).resolve(), sys.argv[2:]
    listed = tomllib.loads((PLANTED / "causes.toml").read_text())
    causes = {name: {"mode": "eager"} | cause for name, cause in listed.items() if name in (chosen or listed)}
    bases = {cause["mode"]: {"mode": cause["mode"]} for cause in causes.values()}
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for name, cause in (bases | causes).items():
            plant(home / name, cause)
            for run in RUNS:
                pool.submit(profile, home / name / run, cause["mode"])
    right = {name for name, cause in causes.items() if is_explained(home / name, home / cause["mode"], cause)}
    planted = {name for name, cause in causes.items() if "kinds" in cause}
    print(f"{len(right & planted)} of {len(planted)} causes explained")
    print(f"{len(right - planted)} of {len(causes) - len(planted)} runs of unchanged code gave nothing")


if __name__ == "__main__":
    main()
