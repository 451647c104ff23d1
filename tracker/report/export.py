"""One row a point, and one for each result that has none, as CSV or JSON lines."""

import csv
import json
from collections.abc import Iterable, Iterator
from typing import TextIO

from tracker import formulas
from tracker.domain.results import Run

COLUMNS = (
    *("date", "commit", "testbed", "case", "status", "metric", "value", "unit", "better"),
    *("reason", "branch", "tracked", "attempt"),
)


def rows(runs: Iterable[Run]) -> Iterator[tuple[object, ...]]:
    for run in runs:
        for result in sorted(run.results, key=lambda result: result.case.name):
            start = (
                str(run.night),
                run.revision.sha,
                run.testbed.name,
                result.case.name,
                result.status.value,
            )
            end = (result.reason or None, run.branch or None, run.tracked, run.attempt)
            for point in sorted(result.points, key=lambda point: point.metric.name):
                yield (*start, point.metric.name, point.value, point.metric.unit, point.metric.better, *end)
            if not result.points:
                yield (*start, None, None, None, None, *end)


def write_jsonl(runs: Iterable[Run], output: TextIO) -> None:
    for row in rows(runs):
        output.write(json.dumps(dict(zip(COLUMNS, row, strict=True)), ensure_ascii=False) + "\n")


def write_csv(runs: Iterable[Run], output: TextIO) -> None:
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows(map(_cell, row) for row in rows(runs))


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return formulas.guard(value) if isinstance(value, str) else value
