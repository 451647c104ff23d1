"""What attaching to a script gets right, and what it costs: python benchmarks/attaching.py [HOW...]

Each way of training in planted/clocked.py runs in turns with the tracker attached and without. With no GPU
it runs a smaller model on the CPU.
"""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import mean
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


def launch(runner: CaseRunner, how: str, is_attached: bool) -> dict[str, Any]:
    """What the script saw, and the tracker's `latency`. With `steps` so high, the script ends by itself."""
    metric = MetricSource(BUILT_IN["latency" if is_attached else "memory"])
    plan = CasePlan(
        Case(how),
        runner.logs / "suite.yaml",
        (metric,),
        trials=1,
        timeout_s=300,
        command=("{python}", str(SCRIPT), how),
        counts=False,
        steps=10**9 if is_attached else None,
    )
    [result], [trial] = runner.measure(plan)
    assert result.points, result.reason
    seen = Path(trial.log).read_text().rpartition("\nseen ")[2].partition("\n")[0]
    return {**json.loads(seen), "latency": result.points[0].value}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("ways", nargs="*", default=WAYS)
    parser.add_argument("--pairs", type=int, default=2)
    options, parts = parser.parse_args(), Parts(Settings(), Progress())
    with tempfile.TemporaryDirectory() as scratch:
        runner = parts.rig.case_runner(parts.recipe.workspace(None), Path(scratch))
        for how in options.ways:
            runs: dict[bool, list[dict[str, Any]]] = {False: [], True: []}
            for pair in range(options.pairs):
                for is_attached in (False, True) if pair % 2 else (True, False):
                    runs[is_attached].append(launch(runner, how, is_attached))
            alone, attached = ([each["ms"] for each in runs[side]] for side in (False, True))
            off = max((each["latency"] / each["ms"] - 1 for each in runs[True]), key=abs)
            cost = mean(attached) - mean(alone)
            print(f"{how}: the tracker's figure is at most {off:+.3%} from the script's own")
            print(
                "    alone", *(f"{ms:.3f}" for ms in alone), "ms; attached", *(f"{ms:.3f}" for ms in attached)
            )
            print(f"    attaching costs {1000 * cost:+.0f} µs a step ({cost / mean(alone):+.2%})")
            for name in COUNTS:
                before, after = (max(each[name] for each in runs[side]) for side in (False, True))
                print(f"    {name}: {before} alone, {after} attached", flush=True)


if __name__ == "__main__":
    main()
