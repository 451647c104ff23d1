"""What `sync` stores and costs after years of 1,000 cases: python benchmarks/sync.py [NIGHTS]

Each case has 3 metrics, 3 trials of 100 samples, and a loss curve. The remote is a bare repository here.
"""

import json
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from tracker.analysis.series import WINDOW_NIGHTS
from tracker.config.settings import Settings
from tracker.domain.metrics import BUILT_IN
from tracker.domain.outputs import LOSS_STEPS
from tracker.domain.results import Case, Point, Result, Revision, Run, Sample, Status, Testbed, Trial
from tracker.history import storage
from tracker.measure.remote_ref import REF
from tracker.store import schema
from tracker.store.database import Database
from tracker.store.recording import Recording
from tracker.store.sync import copy, replica

CASES = [Case(f"Model{n % 20}_ddp_dlperf_b{n}_1n1g", f"{n:016x}") for n in range(1000)]
METRICS = [BUILT_IN[name] for name in ("memory", "throughput", "latency")]
FIRST, TRIALS, SAMPLES = date(2023, 1, 1), 3, 100

draw = random.Random(0)


def details() -> dict[str, str]:
    readings = {name: f"{draw.random() / 100:.4f}" for name in ("cpu_waited", "cpu_stolen", "cpu_others")}
    return readings | {"memory_source": "nvml", "idle_mib": "523", "sm_mhz": str(draw.randrange(1700, 1980))}


def curve() -> tuple[float, ...]:
    return tuple(np.array([draw.gauss(5, 1) for _ in range(LOSS_STEPS)], np.float32).tolist())


def log_of(night: int, case: Case, trial: int) -> str:
    return f"/home/runner/.local/share/tracker/logs/{FIRST + timedelta(night)}/{case.name}.{trial}.log"


def measured(night: int, case: Case) -> tuple[Result, list[Trial]]:
    points = tuple(Point(metric, draw.gauss(1000, 5)) for metric in METRICS)
    result = Result(case, Status.OK, points=points, details=details(), counts={"kernels": 812, "syncs": 1})
    result, trials = replace(result, curves=(curve(),)), []
    for number in range(TRIALS):
        samples = tuple(Sample("latency", draw.gauss(1000, 5)) for _ in range(SAMPLES))
        trial = Trial(Status.OK, samples=samples, duration_s=draw.gauss(9, 1), spent_s=draw.gauss(10, 1))
        trials.append(replace(trial, log=log_of(night, case, number), details=details()))
    return result, trials


def begin(database: Database, night: int, cases: list[Case]) -> Recording:
    pending = tuple(Result(case, Status.MISSING) for case in cases)
    revision = Revision(draw.randbytes(20).hex())
    return Recording.begin(
        database, Run(FIRST + timedelta(night), revision, Testbed("pool"), results=pending)
    )


def fill(database: Database, nights: int) -> None:
    """The first night is recorded as any is. The others are copies of its rows, with new figures."""
    first = begin(database, 0, CASES)
    for case in CASES:
        result, trials = measured(0, case)
        first.save(result, trials=trials)
    with database.read() as connection:
        results, points, trial_rows = (
            connection.execute(sa.select(table)).mappings().all()
            for table in (schema.result, schema.point, schema.trial)
        )
    some_details = [json.dumps(details()) for _ in range(50_000)]
    for night in range(1, nights):
        run_id = begin(database, night, []).run_id
        new_trials = [
            dict(
                row, id=row["id"] + night * len(trial_rows), run_id=run_id, details=draw.choice(some_details)
            )
            | {"duration_s": draw.gauss(9, 1), "spent_s": draw.gauss(10, 1)}
            | {"log": log_of(night, CASES[number // TRIALS], number % TRIALS)}
            for number, row in enumerate(trial_rows)
        ]
        rows = {
            schema.result: [
                dict(row, run_id=run_id, details=draw.choice(some_details))
                | {"curves": json.dumps([curve()]) if nights - night <= WINDOW_NIGHTS else ""}
                for row in results
            ],
            schema.point: [dict(row, run_id=run_id, value=draw.gauss(1000, 5)) for row in points],
            schema.trial: new_trials,
        }
        if (nights - night - 1) * len(
            trial_rows
        ) * SAMPLES < copy.MOST_SAMPLES:  # Older ones would be dropped.
            rows[schema.sample] = [
                {
                    "trial_id": row["id"],
                    "number": n,
                    "metric": "latency",
                    "warmup": 0,
                    "value": draw.gauss(9, 1),
                }
                for row in new_trials
                for n in range(SAMPLES)
            ]
        with database.write() as connection:
            for table, own in rows.items():
                connection.exec_driver_sql(
                    str(table.insert().compile(connection)), [tuple(row.values()) for row in own]
                )


def git(folder: Path, *args: str) -> str:
    return subprocess.check_output(["git", "-C", folder, *args], text=True)


def size_mb(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def cpu_s() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


@contextmanager
def timed(what: str) -> Iterator[None]:
    started, used = time.perf_counter(), cpu_s()
    yield
    print(f"{what}: {time.perf_counter() - started:.1f} s, {cpu_s() - used:.1f} s of CPU", flush=True)


def main(folder: Path, nights: int) -> None:
    origin = folder / "origin.git"
    git(folder, "init", "-q", "--bare", origin.name)
    git(origin, "config", "receive.unpackLimit", "1")  # It then stores just what was sent.
    git(origin, "config", "receive.autoGc", "false")
    old, new = (
        Settings.model_validate({"db": str(folder / name / "t.db"), "sync": origin.as_uri()}) for name in "ab"
    )
    with Database.open(old.db, create=True) as database:
        fill(database, nights)
    print(f"{nights} nights: the SQLite file has {Path(old.db).stat().st_size / 1e6:.0f} MB")
    with timed("The first push"), storage.for_storing(old, create=True):
        pass
    sizes = [int(line.split()[3]) for line in git(origin, "ls-tree", "-r", "-l", REF).splitlines()]
    before = size_mb(origin)
    print(f"The remote has {before:.0f} MB in {len(sizes):,} files, of up to {max(sizes) / 2**20:.1f} MiB")
    with timed("A new runner's fetch"), storage.for_reading(new):
        pass

    replica.BURST, replica.HISTORY = 100, 10  # Every case is pushed, and two of them start a new history.
    with storage.for_storing(new) as database:
        with timed("Dropping the curves of one night"):
            storage.drop_old_curves(database, FIRST + timedelta(nights))
        recording, costs = begin(database, nights, CASES), []
        for case in CASES[:20]:
            result, trials = measured(nights, case)
            used, size = cpu_s(), size_mb(origin)
            recording.save(result, trials=trials)
            costs.append((cpu_s() - used, 1000 * (size_mb(origin) - size)))
    seconds, kilobytes = zip(*costs, strict=True)
    print(
        f"A case's push: a median of {statistics.median(seconds):.2f} s of CPU, and it adds "
        f"{statistics.median(kilobytes):.0f} kB to the remote, at most {max(kilobytes):.0f} kB"
    )
    with timed("The first runner's fetch of those"), storage.for_reading(old):
        pass
    git(origin, "gc", "-q", "--prune=now")
    print(f"After git gc the remote has {size_mb(origin):.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if len(sys.argv) > 1 else 3 * 365)
