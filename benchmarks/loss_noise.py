"""Tell chance, other rounding and faults apart in BF16: python benchmarks/loss_noise.py FOLDER

It trains planted/small_gpt.py with the default kernels: many times unchanged, with another attention kernel,
and with a learning rate that is more and more wrong. A CPU's kernels are deterministic, so there each
gradient gets a little noise, as atomic additions give it on a GPU.

The trainings run side by side, which a night's trials do not. So their curves are recorded first, and then
real nights and searches get them from planted/replay.py. `--only-record` stops once FOLDER has the curves.
The same command without it goes on from there, and needs no GPU.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from planting import PLANTED, Planting, edited
from tracker.analysis import outputs
from tracker.config.settings import Settings
from tracker.domain.metrics import Metric
from tracker.domain.outputs import LOSS, Curve
from tracker.domain.plans import CasePlan, MetricSource, Nudge
from tracker.domain.progress import Progress
from tracker.domain.results import Case
from tracker.jobs.parts import Parts

STEPS, RERUNS, QUIET_NIGHTS = 60, 30, 3
TRIALS = 4  # of a changed script: a night's, and three to confirm it
WRONG_BY = (0.001, 0.003, 0.01, 0.03)  # the learning rate
NOISE = """
if not on_gpu:
    chance = torch.Generator().manual_seed(int.from_bytes(os.urandom(7), "big"))
    for each in model.parameters():
        each.register_hook(lambda grad: grad * (1 + 1e-4 * torch.randn(grad.shape, generator=chance)))

for step in range(STEPS):"""
OTHER_KERNEL = """kernels = nn.attention.SDPBackend
        with nn.attention.sdpa_kernel(kernels.EFFICIENT_ATTENTION if on_gpu else kernels.MATH):
            mixed = """


def scripts() -> dict[str, str]:
    plain = edited((PLANTED / "small_gpt.py").read_text(), "enabled=on_gpu", "enabled=True")
    plain = edited(plain, "\nfor step in range(STEPS):", NOISE)
    found = {"plain": plain, "nudged": plain, "kernel": edited(plain, "mixed = ", OTHER_KERNEL)}
    for share in WRONG_BY:
        found[f"{share:.1%}"] = edited(plain, "= learning_rate(step)", f"= learning_rate(step) * {1 + share}")
    return found


def train(parts: Parts, folder: Path, name: str, number: int) -> Curve:
    plan = CasePlan(
        Case(f"{name}-{number}"),
        folder / "suite.yaml",
        (MetricSource(Metric(LOSS, "", "lower")),),
        trials=1,
        timeout_s=240,
        command=("{python}", str(folder / f"{name}.py")),
        env={"OMP_NUM_THREADS": "1"},
        counts=False,
        steps=STEPS,
        experiment=Nudge(folder) if name == "nudged" else None,
    )
    [result], _ = parts.rig.case_runner(parts.recipe.workspace(None), folder / "logs").measure(plan)
    assert result.curves, result.reason
    return result.curves[0]


def record(at_once: int) -> dict[str, list[Curve]]:
    parts, curves = Parts(Settings(shared_gpu=True), Progress()), defaultdict(list)
    counts, started_at = {"plain": RERUNS + 2 * TRIALS, "nudged": 2}, time.monotonic()
    names = [name for name in scripts() for _ in range(counts.get(name, TRIALS))]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(at_once) as pool:
        for name, script in scripts().items():
            Path(scratch, f"{name}.py").write_text(script)
        trained = pool.map(partial(train, parts, Path(scratch)), names, range(len(names)))
        for name, curve in zip(names, trained, strict=True):
            curves[name].append(curve)
    print(f"{len(names)} trainings of {STEPS} steps took {time.monotonic() - started_at:.0f} s.", flush=True)
    return curves


def replay(folder: Path, curves: dict[str, list[Curve]], name: str) -> str:
    """What the nights made of this script, after some nights of the plain one."""
    own = folder / f"curves-{name}"
    own.mkdir()
    for each, recorded in curves.items():
        (own / each).write_text(json.dumps(recorded))
    suite = {
        "name": "gpt",
        "workload": "replay.py",
        "metrics": [LOSS],
        "steps": STEPS,
        "env": {"CURVES": str(own)},
    }
    files = {
        "suite.yaml": json.dumps(suite),
        "replay.py": (PLANTED / "replay.py").read_text(),
        "variant": "plain",
    }
    project, reports = Planting(folder / f"nights-{name}", files), []
    for night in range(RERUNS if name == "plain" else QUIET_NIGHTS + 1):
        changed = project.commit(files={"variant": name} if night == QUIET_NIGHTS else None)
        reports.append(project.measure()[0])
    told = [each for each in project.incidents() if each["state"] != "dismissed"]
    if name == "plain":
        marked = sum(report.split()[1] not in "⚪🟢" for report in reports)
        return f"{RERUNS} nights opened {len(told)} incidents, and {marked} were not green"
    if not told:
        return "the same, to within chance"
    return f"{told[0]['kind']}, at {'the right' if told[0]['culprit'] == changed else 'NO RIGHT'} commit"


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only-record", action="store_true")
    parser.add_argument("--at-once", type=int, default=max(1, len(os.sched_getaffinity(0)) - 2))
    options = parser.parse_args()
    recorded = options.folder / "curves.json"
    if not recorded.exists():
        options.folder.mkdir(parents=True, exist_ok=True)
        recorded.write_text(json.dumps(record(options.at_once)))
    if options.only_record:
        return
    curves = {name: list(map(tuple, own)) for name, own in json.loads(recorded.read_text()).items()}
    judged = [name for name in curves if name != "nudged"]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.at_once) as pool:
        verdicts = dict(zip(judged, pool.map(partial(replay, Path(scratch), curves), judged), strict=True))
    print(f"{len(set(curves['plain']))} of the {len(curves['plain'])} unchanged trainings are distinct.")
    first = curves["plain"].pop(0)
    for name, own in curves.items():
        gap = statistics.median(outputs.size(first, each) for each in own)
        label = f"learning rate +{name}" if name.endswith("%") else name
        print(f"{label}: the largest gap is {gap:.1e} of the loss. {verdicts.get(name, '')}")
    sys.exit("opened 0 " not in verdicts["plain"] or verdicts["kernel"] != "rounding, at the right commit")


if __name__ == "__main__":
    main()
