"""The cost of analysing a history: python benchmarks/analysis.py [OTHER_CHECKOUT]

It drives the command line only, so a checkout of another release can be timed in the same run.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parents[1]
HEADER = "date,commit,case,memory_mib,throughput,latency_ms\n"
NOISE, STEPPED = 0.005, 0.1  # a tenth of the cases get a fifth slower at some commit


class Size(NamedTuple):
    cases: int
    nights: int
    commits: int = 1  # a night


def rows(size: Size, nights: range) -> Iterator[str]:
    plan = random.Random(0)
    steps = [
        plan.randrange(size.nights * size.commits) if plan.random() < STEPPED else None
        for _ in range(size.cases)
    ]
    for night in nights:
        draw = random.Random(night)
        for commit in range(size.commits):
            number = night * size.commits + commit
            when = f"{date(2016, 1, 1) + timedelta(night)}T{commit // 6:02}:{commit % 6}5:00Z"
            for case, step in enumerate(steps):
                slower = 1.2 if step is not None and number >= step else 1
                memory, throughput, latency = (1000 * draw.gauss(1, NOISE) for _ in range(3))
                name = f"Model{case % 20}_ddp_dlperf_b{case}_1n1g"
                figures = f"{memory:.1f},{throughput / slower:.2f},{latency * slower:.2f}"
                yield f"{when},a{number:07x},{name},{figures}\n"


def run(checkout: Path, folder: str, *arguments: str) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    command, start = [sys.executable, "-m", "tracker", *arguments, "--db", "t.db"], time.perf_counter()
    # With a bytecode cache, as an installed tracker has.
    environment = os.environ | {"PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": ""}
    process = subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def measure(checkout: Path, size: Size) -> None:
    """The first analysis, and then each of three further nights."""
    with tempfile.TemporaryDirectory() as folder:
        costs = []
        for nights in (range(size.nights), *(range(size.nights + n, size.nights + n + 1) for n in range(3))):
            with Path(folder, "rows.csv").open("w") as file:
                file.writelines([HEADER, *rows(size, nights)])
            run(checkout, folder, "import", "rows.csv")
            costs.append(run(checkout, folder, "incidents"))
    further = ", ".join(f"{seconds:.2f}" for seconds, _ in costs[1:])
    first = f"{costs[0][0]:.1f} s, {costs[0][1]:.0f} MB"
    print(f"{checkout.name} {size}: first {first}; further nights {further} s", flush=True)


def main() -> None:
    year = Size(1000, 365)
    for size in (year, Size(1000, 36), Size(100, 365), Size(100, 3650), Size(100, 36, 5), Size(100, 36, 50)):
        measure(HERE, size)
    for other in sys.argv[1:]:
        measure(Path(other).resolve(), year)


if __name__ == "__main__":
    main()
