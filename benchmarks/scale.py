"""A night's analysis and report, after years and a tenth of them: python benchmarks/scale.py [NIGHTS]"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import date, timedelta

from tracker.domain.metrics import BUILT_IN
from tracker.domain.results import Case, Point, Result, Revision, Run, Status, Testbed
from tracker.store import bulk_import, cursor
from tracker.store.database import Database

CASES, FIRST = 1000, date(2023, 1, 1)
METRICS = [BUILT_IN[name] for name in ("memory", "throughput", "latency")]


def runs(nights: int) -> Iterator[Run]:
    draw, cases = random.Random(0), [Case(f"Model{n % 20}_ddp_dlperf_b{n}_1n1g") for n in range(CASES)]
    # Figures that are all alike would compress better than real ones.
    levels = {case: [10 ** draw.uniform(0, 4) for _ in METRICS] for case in cases}

    def points(case: Case) -> tuple[Point, ...]:
        return tuple(map(Point, METRICS, (level * draw.gauss(1, 0.005) for level in levels[case])))

    for night in range(nights):
        results = tuple(Result(case, Status.OK, points=points(case)) for case in cases)
        yield Run(FIRST + timedelta(night), Revision(f"{night:07x}"), Testbed("box"), results=results)


def fill(db: str, nights: int) -> None:
    """As if the nights before the last had been analysed, as each is by its own run."""
    with Database.open(db, create=True) as database, database.write() as connection:
        bulk_import.merge(connection, runs(nights))
        cursor.skip_to(connection, FIRST + timedelta(nights - 1))


def cost(*arguments: str) -> str:
    start, command = time.perf_counter(), [sys.executable, "-m", "tracker", *arguments]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    return f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 1000:.0f} MB"


def main() -> None:
    most = int(sys.argv[1]) if len(sys.argv) > 1 else 3 * 365
    for nights in (most // 10, most):
        with tempfile.TemporaryDirectory() as folder:
            fill(f"{folder}/t.db", nights)
            print(f"{nights} nights: {cost('report', '--db', f'{folder}/t.db')}", flush=True)


if __name__ == "__main__":
    main()
