"""How much fresh trials of one commit vary: python benchmarks/gpu_steadiness.py CASE_GLOB... [--trials N]

`--set decoder=torchvision` changes a parameter. `--compile-cache DIR` keeps what was compiled for a next run.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import mean, stdev

from tracker.cli.progress import Lines
from tracker.config.settings import Settings
from tracker.jobs import plan as planning
from tracker.measure.case import Bench, Patience
from tracker.measure.gpu.devices import visible_gpus
from tracker.measure.points import summarise


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--compile-cache", type=Path)
    options, settings, progress = parser.parse_args(), Settings(), Lines()
    changed = dict(each.split("=") for each in options.set)
    with tempfile.TemporaryDirectory() as logs:
        workspace = planning.workspace_for(settings, None)
        bench = Bench(workspace, visible_gpus(), {}, Path(logs), Patience.of(settings, progress))
        for plan in planning.load_plans(settings, options.cases, None, None, progress):
            case = replace(plan.case, params={**plan.case.params, **changed})
            [result], trials = bench.measure(
                replace(plan, case=case, trials=options.trials), options.compile_cache
            )
            print(case.name, result.status, result.reason, dict(result.details))
            print("  seconds a trial:", *(f"{trial.duration_s:.0f}" for trial in trials))
            quiet = [trial for trial in trials if "disturbed" not in trial.details]
            for metric in (point.metric for point in result.points):
                values = [p.value for trial in quiet for p in summarise(case, [metric], [trial]).points]
                spread = f"CV {stdev(values) / mean(values):.3%}" if len(values) > 1 and any(values) else ""
                print(f"  {metric.name}:", *(f"{value:.5g}" for value in values), spread, flush=True)


if __name__ == "__main__":
    main()
