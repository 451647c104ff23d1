"""How long `tracker --help` takes, and what the tracker adds to a trial: python benchmarks/overhead.py

A trial is timed from before its launch until its result is committed, in turns with the very same
command and environment run directly.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path
from statistics import median

from tracker.config.cases import load_suite
from tracker.config.settings import Settings
from tracker.context import Context
from tracker.domain.progress import Progress
from tracker.domain.results import Revision, Run, Status, Testbed
from tracker.measure import launch
from tracker.store.database import Database
from tracker.store.recording import Recording

WORKLOADS = {
    "a script that only starts": ("", "pass", 30),
    "a torch script under torchrun": (
        "params: {topology: 1n1c}",
        "import perftrial\nperftrial.start().report('latency', 1)",
        12,
    ),
}


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def compare(folder: Path, name: str, params: str, script: str, pairs: int) -> None:
    (folder / "work.py").write_text(script)
    (folder / "suite.yaml").write_text(f"name: s\nworkload: work.py\nmetrics: [memory]\n{params}")
    [plan] = load_suite(folder / "suite.yaml")
    context = Context(Settings(cache=folder), Progress())
    workspace = context.recipe.workspace(None)
    runner = context.case_runner(workspace, folder / "logs")
    by_hand = launch.prepare(plan, launch.TrialContext(workspace, folder, context.launcher, folder), folder)

    def tracked(recording: Recording) -> None:
        [result], trials = runner.measure(plan)
        if result.status is not Status.OK:
            sys.exit(result.reason)
        recording.save(result, trials=trials)

    direct, added = [], []
    with Database.open(str(folder / "tracker.db"), create=True) as database:
        for _ in range(pairs):
            recording = Recording.begin(database, Run(date.today(), Revision("x"), Testbed("x")), again=True)
            direct.append(seconds(lambda: subprocess.run(by_hand.command, env=by_hand.env, check=True)))
            added.append(seconds(lambda: tracked(recording)) - direct[-1])  # noqa: B023 (called at once)
    print(f"{name}: {median(direct):.3f} s by hand; the tracker adds {median(added):+.3f} s ({pairs} pairs)")


def main() -> None:
    command = [str(Path(sys.executable).with_name("tracker")), "--help"]
    times = [seconds(lambda: subprocess.run(command, check=True, capture_output=True)) for _ in range(30)]
    print(f"tracker --help: {median(times):.3f} s (median of {len(times)})")
    for name, workload in WORKLOADS.items():
        with tempfile.TemporaryDirectory() as folder:
            compare(Path(folder), name, *workload)


if __name__ == "__main__":
    main()
