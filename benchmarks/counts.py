"""Whether counts repeat, and what they cost: python benchmarks/counts.py CASE_GLOB... [--trials N]

Each case gets fresh trials with counts, and then one without, to set the figures beside.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

from tracker.cli.progress import Lines
from tracker.config import selection
from tracker.config.settings import Settings
from tracker.domain.plans import CasePlan
from tracker.domain.work import Counts
from tracker.jobs.parts import Parts
from tracker.measure import protocol
from tracker.measure.case import CaseRunner
from tracker.measure.process.secrets import Secrets
from tracker.measure.traces import files


def trial(runner: CaseRunner, plan: CasePlan, compile_cache: Path) -> Counts:
    """The cost is the workload's time from the start of counting to its end, and the tracker's to read it."""
    costs: list[float] = []
    read_counts = files.read_counts

    def timed(folder: Path) -> Counts:
        output, start = protocol.read(folder, Secrets()), time.perf_counter()
        found = read_counts(folder)
        costs.append(time.perf_counter() - start + max(0, output.counted_at - output.counting_at))
        return found

    with mock.patch.object(files, "read_counts", timed):
        [result], trials = runner.measure(replace(plan, trials=1), compile_cache)
    figures = ", ".join(f"{point.metric.name} {point.value:.5g}" for point in result.points)
    seconds = trials[-1].duration_s
    cost = f"counting {costs[-1]:.2f} s ({costs[-1] / seconds:.1%})" if plan.counts else "not counted"
    print(f"  {result.status} {result.reason} in {seconds:.1f} s, {cost}: {figures}", flush=True)
    return result.counts or {}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--trials", type=int, default=5)
    options, settings, progress = parser.parse_args(), Settings(), Lines()
    with tempfile.TemporaryDirectory() as scratch:
        parts = Parts(settings, progress)
        runner = parts.rig.case_runner(parts.recipe.workspace(None), Path(scratch))
        for plan in selection.load_plans(settings.suites, options.cases, None, None, progress).chosen:
            print(plan.case.name, flush=True)
            cache = Path(scratch, plan.case.name)
            found = [trial(runner, plan, cache) for _ in range(options.trials)]
            distinct = [each for n, each in enumerate(found) if each not in found[:n]]
            print("  identical:" if len(distinct) == 1 else "  different:", *distinct, flush=True)
            trial(runner, replace(plan, counts=False), cache)


if __name__ == "__main__":
    main()
