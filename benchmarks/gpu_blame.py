"""Plant a small slowdown in Wide & Deep, and let the nights find it: python benchmarks/gpu_blame.py FOLDER

Five nights of commits that change nothing come first. By default the slowdown is one more pass over each
hidden layer. With `--size 0.01 --floor 0.005`, each step ends with a kernel that only waits, and one commit
makes it wait for 1% of a step. No count shows that. With no GPU, a small model runs on the CPU.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from planted_repository import HAS_GPU, PlantedRepository
from tracker.config.settings import load
from tracker.history import History

QUIET_NIGHTS, COMMITS, CULPRIT = 5, 13, 10
SUITE = f"""
name: wdl
workload: wdl.py
params: {{mode: ddp, precision: FP32, vocab: {2322444 if HAS_GPU else 1000}, embedding: 16, hidden_layers: 2}}
matrix: {{batch: [{65536 if HAS_GPU else 64}], topology: [{"1n1g" if HAS_GPU else "1n1c"}]}}
metrics: [memory, latency]
timing: {{sample_s: 0.1, warmup_s: 1, measure_s: 1}}
"""
# One more pass over each hidden layer's output and its gradient; in place, so that memory stays the same.
ANCHOR = "            inputs = HIDDEN_WIDTH\n"
ONE_MORE_PASS = ANCHOR + "            layers[-1].register_forward_hook(lambda _, __, x: x.mul_(0.999))\n"
LAST_OF_A_STEP = "        scaler.update()\n"
WAIT = "torch.cuda._sleep({:.0f})" if HAS_GPU else "__import__('time').sleep({:.0f} / 1e6)"
TICKS = """
import time, torch
for _ in range(2):
    start = time.perf_counter()
    torch.cuda._sleep(10**9)
    torch.cuda.synchronize()
print(10**6 / (time.perf_counter() - start))
"""


def ticks_in_a_ms() -> float:
    return float(subprocess.check_output([sys.executable, "-c", TICKS])) if HAS_GPU else 1000


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=float, help="the slowdown, as a share of a step")
    parser.add_argument("--floor", type=float, default=0.02)
    options = parser.parse_args()
    folder = options.folder.resolve()
    repository, settings = (
        PlantedRepository.of_wide_and_deep(folder / "models", SUITE),
        folder / "tracker.yaml",
    )
    settings.write_text(
        "repo: models\nsuites: models/suite.yaml\ndb: tracker.db\ncache: cache\n"
        f"floors: {{latency: {{relative: {options.floor}}}}}\n"
    )
    if options.size:
        repository.edit("training/__init__.py", LAST_OF_A_STEP, f"{LAST_OF_A_STEP}        {WAIT.format(1)}\n")

    def step_ms() -> float:
        with History.open(load(settings)) as history:
            table = history.table(history.nights()[-1])
        [series] = (number for number, key in enumerate(table.keys) if key.metric.name == "latency")
        return float(table.values[table.points.of(series)].min())

    shas, started_at = [], time.monotonic()
    for number in range(1, COMMITS + 1):
        (repository.path / "notes.txt").write_text(str(number))
        if number == CULPRIT and options.size:
            longer = WAIT.format(options.size * step_ms() * ticks_in_a_ms())
            repository.edit("training/__init__.py", WAIT.format(1), longer)
        elif number == CULPRIT:
            repository.edit("wdl.py", ANCHOR, ONE_MORE_PASS)
        shas.append(
            repository.commit(f"{'Slow the step' if number == CULPRIT else 'Edit the notes'} (#{number})")
        )
        if number <= QUIET_NIGHTS or number == COMMITS:
            night = f"2026-01-{min(number, QUIET_NIGHTS + 1):02}"
            subprocess.run(
                [sys.executable, "-m", "tracker", "nightly", "--date", night], cwd=folder, check=True
            )
    with History.open(load(settings)) as history:
        findings = [
            each.finding for each in history.incidents() if each.kind == "regression" and each.finding
        ]
    named = [(each, len(finding.trials)) for finding in findings for each in finding.culprits]
    if [each.sha for each, _ in named] != [shas[CULPRIT - 1]]:
        sys.exit(f"The planted commit was not named alone: {named}")
    [(culprit, trials)] = named
    print(f"Named {culprit.after / culprit.before - 1:+.2%} in {trials} trials.")
    print(f"The six nights took {time.monotonic() - started_at:.0f} s.")


if __name__ == "__main__":
    main()
