"""One row a point, and one for each result that has none, as CSV or JSON lines."""

import csv
import json
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any, TextIO

from tracker.domain import reasons
from tracker.domain.outputs import DIGEST, LOSS
from tracker.domain.results import Run
from tracker.text import codec, comment_data, sanitise

COLUMNS = (
    *("date", "commit", "testbed", "case", "status", "metric", "value", "unit", "better"),
    *("reason", "branch", "tracked", "attempt"),
    *comment_data.EXPORT_COLUMNS,
)

Piece = Mapping[str, Any]  # a part of an incident's record, as history/transport.py makes it


def moment(run: Run) -> str | None:
    return f"{run.measured_at.isoformat()}Z" if run.measured_at else None


def rows(runs: Iterable[Run], pieces: Iterable[Piece] = ()) -> Iterator[tuple[object, ...]]:
    """`runs` are in order of night. A piece goes in a row of its own night, or of the next with rows."""
    left = deque(sorted(pieces, key=lambda piece: piece["night"]))
    for night, of_night in groupby(runs, lambda run: run.night):
        due = []
        while left and left[0]["night"] <= str(night):
            due.append(left.popleft())
        own = (row for run in of_night for row in _rows_of(run))
        if not due:
            yield from own
        elif listed := list(own):
            yield from _with_pieces(listed, due)
        else:
            left.extendleft(reversed(due))


def _rows_of(run: Run) -> Iterator[tuple[object, ...]]:
    revision = run.revision
    about = (
        run.testbed.fingerprint or None,
        moment(run),
        run.tracker_version or None,
        run.is_tip,
        revision.position,
    )
    ancestors = " ".join(revision.ancestors) or None
    for result in sorted(run.results, key=lambda result: result.case.name):
        start = (str(run.night), revision.sha, run.testbed.name, result.case.name, result.status.value)
        floors = result.rules.floors
        end = (
            str(result.reason) or None,
            run.branch or None,
            run.tracked,
            run.attempt,
            result.case.identity or None,
            *about,
            ancestors,
            result.case.parent or None,
            json.dumps(dict(result.counts)) if result.counts else None,
            result.excluded or None,
            run.is_backfill,
            None,  # `_with_pieces` fills in the incidents.
            json.dumps({name: codec.encode(each) for name, each in floors.items()}) if floors else None,
            json.dumps(reasons.as_json(result.reason), ensure_ascii=False) if result.reason else None,
            result.details.get(DIGEST),
        )
        for point in sorted(result.points, key=lambda point: point.metric.name):
            curves = json.dumps(result.curves) if result.curves and point.metric.name == LOSS else None
            yield (
                *start,
                point.metric.name,
                point.value,
                point.metric.unit,
                point.metric.better,
                *end,
                curves,
            )
        if not result.points:
            yield (*start, None, None, None, None, *end, None)


def _with_pieces(own: list[tuple[object, ...]], pieces: list[Piece]) -> Iterator[tuple[object, ...]]:
    """Each piece goes with its own case where that has a row, which keeps every cell small."""
    row_of_case = {row[COLUMNS.index("case")]: number for number, row in enumerate(own)}
    case_of_incident = {piece["id"]: piece["series"]["case"] for piece in pieces if "series" in piece}
    cells: defaultdict[int, list[Piece]] = defaultdict(list)
    for number, piece in enumerate(pieces):
        case = piece["series"]["case"] if "series" in piece else case_of_incident.get(piece["id"])
        cells[row_of_case.get(case, number % len(own))].append(piece)
    column = COLUMNS.index("incidents")
    for number, row in enumerate(own):
        cell = json.dumps(cells[number], ensure_ascii=False) if number in cells else None
        yield (*row[:column], cell, *row[column + 1 :])


def write_jsonl(runs: Iterable[Run], pieces: Iterable[Piece], output: TextIO) -> None:
    for row in rows(runs, pieces):
        output.write(json.dumps(dict(zip(COLUMNS, row, strict=True)), ensure_ascii=False) + "\n")


def write_csv(runs: Iterable[Run], pieces: Iterable[Piece], output: TextIO) -> None:
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows(map(_cell, row) for row in rows(runs, pieces))


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return sanitise.guard_formula(value) if isinstance(value, str) else value
