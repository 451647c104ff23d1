"""What attaching to a script gets right, and what it costs: python benchmarks/attaching.py [HOW...]

Each way of training in planted/clocked.py runs in turns with the tracker attached and without. With no GPU
it runs a smaller model on the CPU.
"""

import argparse
import json
import math
import tempfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from tracker.config.settings import Settings
from tracker.domain.metrics import BUILT_IN
from tracker.domain.plans import CasePlan, MetricSource
from tracker.domain.progress import Progress
from tracker.domain.results import Case
from tracker.jobs.parts import Parts
from tracker.measure.case import CaseRunner

SCRIPT = Path(__file__).resolve().with_name("planted") / "clocked.py"
WAYS = ("loop", "compiled", "trainer", "lightning")
COUNTS = ("host waits", "graph breaks", "compilations")


def launch(runner: CaseRunner, how: str, runs: int, role: str) -> dict[str, Any]:
    """What the script saw, and the tracker's `latency`. With `steps` so high, the script ends by itself."""
    is_attached = role != "alone"
    metric = MetricSource(BUILT_IN["latency" if is_attached else "memory"])
    plan = CasePlan(
        Case(f"{how}-{uuid.uuid4().hex}"),
        runner.logs / "suite.yaml",
        (metric,),
        trials=1,
        timeout_s=300,
        command=("{python}", str(SCRIPT), how, str(runs), role),
        counts=False,
        timing={"warmup_s": 0},  # The tracker then times the steps that the script times.
        steps=10**9 if is_attached else None,
    )
    [result], [trial] = runner.measure(plan)
    assert result.points, result.reason
    seen = Path(trial.log).read_text().rpartition("\nseen ")[2].partition("\n")[0]
    return {**json.loads(seen), "latency": result.points[0].value}


def show(how: str, alone: dict[str, Any], switching: dict[str, Any], *attached: dict[str, Any]) -> None:
    costs = sorted(each / switching["ms"] for each in switching["costs_ms"])
    outside = math.floor((len(costs) - 1.96 * math.sqrt(len(costs))) / 2)  # of the median's 95% interval
    print(f"{how}: a step takes {alone['ms']:.2f} ms alone")
    print(f"    attaching adds {median(costs):.2%} ({costs[outside]:.2%} to {costs[-1 - outside]:.2%})")
    hooks_ms = switching["hooks_ms"]  # On a noisy host this is known far better than the difference.
    print(f"    the hooks take {1000 * hooks_ms:.0f} µs a step ({hooks_ms / switching['ms']:.2%})")
    for each in attached:
        off = each["latency"] / each["ms"] - 1
        print(
            f"    the script's clock has {each['ms']:.3f} ms, the tracker {each['latency']:.3f} ({off:+.2%})"
        )
    for name in COUNTS:
        print(f"    {name}: {alone[name]} alone, {max(each[name] for each in attached)} attached", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("ways", nargs="*", default=WAYS)
    parser.add_argument("--trials", type=int, default=2)
    options, parts = parser.parse_args(), Parts(Settings(), Progress())
    roles = ["alone", "switching", *["attached"] * options.trials]
    for how in options.ways:
        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(len(roles)) as pool:
            runner = parts.rig.case_runner(parts.recipe.workspace(None), Path(scratch))
            show(how, *pool.map(partial(launch, runner, how, len(roles)), roles))


if __name__ == "__main__":
    main()
