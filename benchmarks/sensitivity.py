"""Is the stated sensitivity honest? python benchmarks/sensitivity.py FILE...

Each file is imported. On some nights, chosen at random, every series gets a step of the size that
`tracker sensitivity` stated the night before. The night is then analysed, with the incidents as they were.
"""

import random
import sys
import tempfile
from collections import Counter
from datetime import timedelta
from pathlib import Path

import numpy as np

from tracker.analysis import sensitivity
from tracker.analysis.incidents.findings import refuted_points
from tracker.analysis.incidents.lifecycle import Records
from tracker.analysis.judge import Judge
from tracker.config.settings import Settings
from tracker.domain.progress import Progress
from tracker.domain.series import SeriesKey
from tracker.history import History, branches, tables
from tracker.jobs.import_results import Request, import_results
from tracker.readers.rows import Options

NIGHTS = 30
FIRST = 3  # No step can be seen on an earlier night.


def caught(history: History, number: int) -> Counter[bool]:
    """For the series that were measured on this night, whether their step was at least suspected."""
    night = history.nights()[number]
    known = history.incidents(night - timedelta(1))
    with history.database.read() as connection:
        runs = branches.runs_of(connection, "", (), night)
        table = tables.load(connection, runs, night, history.rules, refuted_points(known))
    tonight = table.points.on(table.night_numbers[night])
    tonight = tonight[table.is_watched[table.points.owners[tonight]]]
    series, firsts, places = np.unique(table.points.owners[tonight], return_index=True, return_inverse=True)
    detects = sensitivity.at(Judge(table, known), tonight[firsts]).detects
    values = table.values[tonight]
    table.values[tonight] += np.abs(values) * np.nan_to_num(table.signs[series] * detects)[places]
    records = Records(table, known, {}, max((each.id for each in known), default=0))
    records.advance(night, is_latest=True)
    before = {(each.id, change.key) for each in known for change in each.live}
    seen = {
        SeriesKey(each.machine, change.bench_case, change.metric)
        for each in records.incidents.values()
        if each.is_active and each.kind == "regression"
        for change in each.live
        if change.metric and (change.bad.night == night or (each.id, change.key) not in before)
    }
    return Counter(table.keys[each] in seen for each in series[~np.isnan(detects)].tolist())


def main() -> None:
    print("| History | Steps | Suspected on the first night |\n|---|--:|--:|")
    total: Counter[bool] = Counter()
    for file in map(Path, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as folder:
            settings = Settings(db=f"{folder}/history.db")
            import_results(
                settings, Request([file], (), Options(command=f"tracker import {file}")), Progress()
            )
            with History.open(settings) as history:
                nights = range(FIRST, len(history.nights()))
                chosen = random.Random(0).sample(nights, min(NIGHTS, len(nights)))
                own = sum((caught(history, number) for number in chosen), Counter[bool]())
        print(f"| {file.stem} | {own.total()} | {own[True] / own.total():.3f} |", flush=True)
        total += own
    print(f"| All | {total.total()} | {total[True] / total.total():.3f} |")


if __name__ == "__main__":
    main()
