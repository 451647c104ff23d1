"""How much fresh trials of one commit vary: python benchmarks/gpu_steadiness.py CASE_GLOB... [--trials N]

`--set decoder=torchvision` changes a parameter. `--compile-cache DIR` keeps what was compiled for a next run.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import mean, stdev

from tracker.cli.progress import Lines
from tracker.config import selection
from tracker.config.settings import Settings
from tracker.jobs.parts import Parts
from tracker.measure.points import summarise


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--suite", action="append")
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--compile-cache", type=Path)
    options, settings, progress = parser.parse_args(), Settings(), Lines()
    changed = dict(each.split("=") for each in options.set)
    with tempfile.TemporaryDirectory() as logs:
        parts = Parts(settings, progress)
        runner = parts.rig.case_runner(parts.recipe.workspace(None), Path(logs))
        suites = options.suite or settings.suites
        for plan in selection.load_plans(suites, options.cases, None, None, progress).chosen:
            case = replace(plan.case, params={**plan.case.params, **changed})
            [result], trials = runner.measure(
                replace(plan, case=case, trials=options.trials), options.compile_cache
            )
            print(case.name, result.status, result.reason, dict(result.details))
            print("  seconds a trial:", *(f"{trial.duration_s:.0f}" for trial in trials))
            quiet = [trial for trial in trials if not trial.disturbance]
            points = [point for trial in quiet for point in summarise(case, plan.metrics, [trial]).points]
            for metric in (point.metric for point in result.points):
                values = [point.value for point in points if point.metric == metric]
                spread = f"CV {stdev(values) / mean(values):.3%}" if len(values) > 1 and any(values) else ""
                print(f"  {metric.name}:", *(f"{value:.5g}" for value in values), spread, flush=True)


if __name__ == "__main__":
    main()
