"""Plant a small slowdown in Wide & Deep, and let the nights find it: python benchmarks/gpu_blame.py FOLDER

Five nights of commits that change nothing come first. TOPOLOGY=1n1c in the environment tries it on a CPU.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tracker import bundled

QUIET_NIGHTS, COMMITS, CULPRIT = 5, 13, 10
ON_GPU = os.environ.get("TOPOLOGY", "1n1g") == "1n1g"
SUITE = f"""
name: wdl
workload: wdl.py
params: {{mode: ddp, precision: FP32, vocab: {2322444 if ON_GPU else 1000}, embedding: 16, hidden_layers: 2}}
matrix: {{batch: [{65536 if ON_GPU else 64}], topology: [{"1n1g" if ON_GPU else "1n1c"}]}}
metrics: [memory, latency]
timing: {{sample_s: 0.1, measure_s: 1}}
"""
# One more pass over each hidden layer's output and its gradient; in place, so that memory stays the same.
ANCHOR = "            inputs = HIDDEN_WIDTH\n"
PLANTED = (ANCHOR, ANCHOR + "            layers[-1].register_forward_hook(lambda _, __, x: x.mul_(0.999))\n")


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    (repo := folder / "models").mkdir(parents=True)

    def run(*command: str) -> None:
        subprocess.run(command, cwd=repo, check=True)

    def tracker(*words: str) -> None:
        run(sys.executable, "-m", "tracker", *words, "--db", str(folder / "tracker.db"))

    shutil.copy(bundled.SUITES / "workloads" / "wdl.py", repo)
    shutil.copytree(bundled.SUITES / "workloads" / "training", repo / "training")
    (repo / "suite.yaml").write_text(SUITE)
    (repo / "tracker.yaml").write_text("{repo: ., suites: suite.yaml}")
    run("git", "init", "-q", "-b", "main")
    for number in range(1, COMMITS + 1):
        (repo / "notes.txt").write_text(str(number))
        if number == CULPRIT:
            (repo / "wdl.py").write_text((repo / "wdl.py").read_text().replace(*PLANTED))
        subject = "Damp the hidden layers" if number == CULPRIT else "Edit the notes"
        run("git", "add", "-A")
        run(
            "git",
            "-c",
            "user.name=bench",
            "-c",
            "user.email=bench@example.invalid",
            "commit",
            "-qm",
            f"{subject} (#{number})",
        )
        if number <= QUIET_NIGHTS or number == COMMITS:
            tracker("nightly", "--date", f"2026-01-{min(number, QUIET_NIGHTS + 1):02}")
        if number in (QUIET_NIGHTS, COMMITS):
            tracker("incidents", "--format", "json")


if __name__ == "__main__":
    main()
