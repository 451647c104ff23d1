"""Read the result file that a case's trial has written."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from tracker.domain.metrics import Metric
from tracker.domain.plans import CasePlan
from tracker.domain.results import Case, Result
from tracker.readers import detect
from tracker.readers.collect import Collected
from tracker.readers.directions import Directions, is_called
from tracker.readers.rows import NO_CASE, Options, Row, Source


def read(plan: CasePlan, path: Path) -> list[Result]:
    """A benchmark that the file names becomes a case of its own, `CASE/NAME`."""
    wanted = {name.lower(): metric for name, metric in plan.file_metrics.items()}
    source = Source(path.name, Options(metrics=frozenset(plan.file_metrics)))
    directions = Directions({name: metric.better for name, metric in wanted.items()})
    results = Collected(source, _chosen(detect.read_file(source, path), wanted), directions).results()
    return [replace(result, case=_case_within(plan.case, result.case)) for result in results]


def _chosen(rows: Iterable[Row], wanted: Mapping[str, Metric]) -> list[Row]:
    """If the suite names none of the file's metrics, it gets them all. The file's own unit goes first."""
    every, chosen = list(rows), []
    for row in every:
        metric = next((metric for name, metric in wanted.items() if is_called(row.column, name)), None)
        if metric and row.column.metric:
            chosen.append(
                row._replace(
                    column=row.column._replace(unit=row.column.unit or metric.unit, on_request=False)
                )
            )
    return [*chosen, *(row for row in every if not row.column.metric)] if chosen else every


def _case_within(parent: Case, own: Case) -> Case:
    if own.name == NO_CASE:
        return parent
    return replace(
        parent, name=f"{parent.name}/{own.name}", params={**own.params, **parent.params}, parent=parent.name
    )
