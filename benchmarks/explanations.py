"""Plant everyday causes in small models: python benchmarks/explanations.py FOLDER [CAUSE...]

The causes are in planted/causes.toml. Each side is profiled twice, in fresh processes, as a search does it.
Profiles that FOLDER already has are used again. With no GPU it runs a smaller model on the CPU.
"""

import os
import shutil
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

from tracker.analysis.explain import kinds, operators
from tracker.config.settings import Settings
from tracker.domain.metrics import BUILT_IN
from tracker.domain.plans import CasePlan, MetricSource
from tracker.domain.progress import Progress
from tracker.domain.results import Case
from tracker.domain.work import Profile
from tracker.jobs.parts import Parts
from tracker.measure.traces.files import read_profile
from tracker.report import why_text
from tracker.report.phrases import Phrases

PLANTED = Path(__file__).with_name("planted")
RUNS = ("1", "2")
SCRIPTS = ("library", "vision")  # The tracker attaches to these. The others use perftrial.
STEP_MS = "step_ms"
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
ATTACHED = """
import fcntl, os, runpy, sys
from torch.nn.modules.module import register_module_forward_pre_hook
lock = open(sys.argv[1], "a")
def in_turn(*_):
    hook.remove()
    fcntl.flock(lock, fcntl.LOCK_EX)
hook = register_module_forward_pre_hook(in_turn)
runpy.run_path(os.path.abspath(sys.argv[2]))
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


def profile(parts: Parts, output: Path, mode: str) -> None:
    if (output / STEP_MS).exists():
        return
    lock = str(output.parents[1] / "lock")
    start = (ATTACHED, lock, f"{mode}.py") if mode in SCRIPTS else (START, lock)
    plan = CasePlan(
        Case(output.name, params={"mode": mode}),
        output.parent / "suite.yaml",
        (MetricSource(BUILT_IN["latency"]),),
        trials=1,
        timeout_s=1800,
        command=("{python}", "-c", *start),
        timing={"warmup_s": 0.3, "sample_s": 0.2},
    )
    [result], _ = parts.rig.case_runner(parts.recipe.workspace(None), output).measure(plan, profile=output)
    (output / STEP_MS).write_text(str(result.points[0].value if result.points else 0))


def read(folder: Path) -> tuple[list[Profile], float]:
    """The profiles, and the milliseconds of a step that was not profiled."""
    profiles = [found for run in RUNS if (found := read_profile(folder / run, [folder]))]
    return profiles, median(float((folder / run / STEP_MS).read_text()) for run in RUNS)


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
    texts = {each: why_text.explanation(each, Phrases("en"), str) for each in found}
    if "kinds" in cause:
        is_right = any(
            e.kind in cause["kinds"]
            and cause.get("line", "") in e.site.source
            and cause.get("says", "") in texts[e]
            for e in (found[:1] if cause["mode"] in SCRIPTS else found)
        )
    print(f"{folder.name}: {'right' if is_right else 'WRONG'}, {old_ms:.1f} to {new_ms:.1f} ms")
    for text in texts.values():
        print("   ", text)
    print("    operators:", ", ".join(each.name[:40] for each in grown) or "none", flush=True)
    return is_right


def main() -> None:
    home, chosen = Path(sys.argv[1]).resolve(), sys.argv[2:]
    listed = tomllib.loads((PLANTED / "causes.toml").read_text())
    causes = {name: {"mode": "eager"} | cause for name, cause in listed.items() if name in (chosen or listed)}
    bases = {cause["mode"]: {"mode": cause["mode"]} for cause in causes.values()}
    parts, launches = Parts(Settings(), Progress()), []
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for name, cause in (bases | causes).items():
            plant(home / name, cause)
            launches += [pool.submit(profile, parts, home / name / run, cause["mode"]) for run in RUNS]
    for launch in launches:
        launch.result()
    right = {name for name, cause in causes.items() if is_explained(home / name, home / cause["mode"], cause)}
    planted = {name for name, cause in causes.items() if "kinds" in cause}
    print(f"{len(right & planted)} of {len(planted)} causes explained")
    print(f"{len(right - planted)} of {len(causes) - len(planted)} runs of unchanged code gave nothing")


if __name__ == "__main__":
    main()
