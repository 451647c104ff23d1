"""Our detector beside its peers: python benchmarks/peers.py SERIES.jsonl

Needs `pip install apache-otava asv ruptures`, which the tracker itself does not use. Each peer's F1 is
the best of a few settings, chosen separately for each length; ours has one setting.
"""

import gc
import random
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import numpy as np
import ruptures
from asv import step_detect
from otava import analysis as otava

import scoring
from tracker import find_changes
from tracker.analysis.detect.scan import find_levels
from tracker.analysis.floors import threshold_of
from tracker.config.settings import Settings
from tracker.domain.metrics import BUILT_IN
from tracker.domain.results import Case, Point, Result, Revision, Run, Status, Testbed
from tracker.domain.rules import Rules
from tracker.history import History
from tracker.store import bulk_import, cursor
from tracker.store.database import Database

Detector = Callable[[list[float]], list[int]]
SERIES, NIGHTS = 2000, 365


def ours(values: list[float]) -> list[int]:
    return [change.index for change in find_changes(values) if change.confirmed]


def nightly(values: list[float]) -> list[int]:
    """What a night confirms of an imported latency, with its floor of 2%."""
    floor = threshold_of(BUILT_IN["latency"], Rules(), {}).at
    return [step.index for step in find_levels(values, floor).steps if step.confirmed]


def by_otava(values: list[float], max_pvalue: float = 0.001) -> list[int]:
    points, _ = otava.compute_change_points(values, window_len=50, max_pvalue=max_pvalue)
    return [point.index for point in points]


def by_asv(values: list[float]) -> list[int]:
    return [step[0] for step in step_detect.detect_steps(values)[1:]]


def by_ruptures(values: list[float], penalty: float = 3) -> list[int]:
    return list(ruptures.KernelCPD("rbf", min_size=3).fit(np.log(values)).predict(pen=penalty)[:-1])


DETECTORS: dict[str, list[Detector]] = {
    "find_changes": [ours],
    "nightly": [nightly],
    "Otava": [by_otava, *(partial(by_otava, max_pvalue=p) for p in (0.01, 1e-4, 1e-5, 1e-6))],
    "asv": [by_asv],
    "ruptures": [by_ruptures, *(partial(by_ruptures, penalty=p) for p in (1.5, 2, 2.5))],
}


def whole_night(year: list[list[float]]) -> float:
    """Seconds from the stored results to the stored incidents, for the last night."""
    days = [date(2025, 1, 1) + timedelta(n) for n in range(NIGHTS)]
    cases, settings = [Case(f"case_{n}") for n in range(len(year))], Settings()

    def run(night: int) -> Run:
        points = (Point(BUILT_IN["latency"], values[night]) for values in year)
        results = tuple(
            Result(case, Status.OK, points=(point,)) for case, point in zip(cases, points, strict=True)
        )
        return Run(days[night], Revision(f"{night:07x}"), Testbed("box"), results=results)

    with tempfile.TemporaryDirectory() as folder, Database.open(f"{folder}/t.db", create=True) as database:
        with database.write() as connection:
            bulk_import.merge(connection, map(run, range(NIGHTS)))
            cursor.skip_to(connection, days[-1])  # as if the nights before the last had been analysed
        start = time.perf_counter()
        History(database, settings).incidents()
        return time.perf_counter() - start


def main() -> None:
    gc.set_threshold(100_000)  # as the command line does
    series = scoring.load(Path(sys.argv[1]))
    tracks = [
        [s for s in series if len(s.values) == n]
        for n in sorted({len(s.values) for s in series}, reverse=True)
    ]
    # A year of one series' real noise, drawn again and again; every tenth has a step.
    draw, quiet = random.Random(0), [s.values for s in series if not s.steps]
    year = [draw.choices(draw.choice(quiet), k=NIGHTS) for _ in range(SERIES)]
    for values in year[::10]:
        cut = draw.randrange(NIGHTS)
        values[cut:] = [1.2 * value for value in values[cut:]]
    print(f"tracker, a whole night's analysis from the database: {whole_night(year):.1f} s", flush=True)
    for name, settings in DETECTORS.items():
        scores = [max(scoring.f1(track, [f(s.values) for s in track]) for f in settings) for track in tracks]
        start = time.perf_counter()
        for values in year:
            settings[0](values)
        figures = ", ".join(
            f"{score:.3f} on {len(t[0].values)} points" for score, t in zip(scores, tracks, strict=True)
        )
        print(
            f"{name}: F1 {figures}; {SERIES} series of {NIGHTS} in {time.perf_counter() - start:.1f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
