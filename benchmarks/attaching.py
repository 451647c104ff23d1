"""What attaching to a script gets right, and what it costs: python benchmarks/attaching.py [HOW...]

Each way of training in planted/clocked.py runs in turns with the tracker attached and without. With no GPU
it runs a smaller model on the CPU.
"""

import argparse
import json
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
WAYS = ("loop", "compiled", "trainer", "lightning", "empty")
COUNTS = ("host waits", "graph breaks", "compilations")


def launch(runner: CaseRunner, how: str, runs: int, is_attached: bool) -> dict[str, Any]:
    """What the script saw, and the tracker's `latency`. With `steps` so high, the script ends by itself."""
    metric = MetricSource(BUILT_IN["latency" if is_attached else "memory"])
    plan = CasePlan(
        Case(f"{how}-{uuid.uuid4().hex}"),
        runner.logs / "suite.yaml",
        (metric,),
        trials=1,
        timeout_s=300,
        command=("{python}", str(SCRIPT), how, str(runs)),
        counts=False,
        steps=10**9 if is_attached else None,
    )
    [result], [trial] = runner.measure(plan)
    assert result.points, result.reason
    seen = Path(trial.log).read_text().rpartition("\nseen ")[2].partition("\n")[0]
    return {**json.loads(seen), "latency": result.points[0].value}


def show(how: str, alone: list[dict[str, Any]], attached: list[dict[str, Any]]) -> None:
    old, new = ([each["ms"] for each in side] for side in (alone, attached))
    print(f"{how}: alone", *(f"{ms:.3f}" for ms in old), "ms; attached", *(f"{ms:.3f}" for ms in new))
    print(f"    the median is {median(new) / median(old) - 1:+.2%} when attached")
    hooks_ms = max(each["hooks_ms"] for each in attached)
    print(f"    the hooks take at most {1000 * hooks_ms:.0f} µs a step ({hooks_ms / median(old):.2%})")
    print(
        "    the tracker's figure is off by",
        *(f"{each['latency'] / each['ms'] - 1:+.3%}" for each in attached),
    )
    for name in COUNTS:
        before, after = (max(each[name] for each in side) for side in (alone, attached))
        print(f"    {name}: {before} alone, {after} attached", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("ways", nargs="*", default=WAYS)
    parser.add_argument("--pairs", type=int, default=3)
    options, parts = parser.parse_args(), Parts(Settings(), Progress())
    for how in options.ways:
        sides = [False, True] * options.pairs
        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(len(sides)) as pool:
            runner = parts.rig.case_runner(parts.recipe.workspace(None), Path(scratch))
            runs = list(pool.map(partial(launch, runner, how, len(sides)), sides))
        show(how, runs[0::2], runs[1::2])


if __name__ == "__main__":
    main()
