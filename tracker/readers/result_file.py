"""Read the result file that a case's trial has written."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from tracker.domain import stats
from tracker.domain.plans import CasePlan, MetricSource
from tracker.domain.results import Case, Result
from tracker.readers import detect, metric_names
from tracker.readers.collect import Collected, settle
from tracker.readers.directions import Directions, is_called
from tracker.readers.rows import NO_CASE, Options, Row, Source


def read(plan: CasePlan, path: Path) -> list[Result]:
    """A benchmark that the file names becomes a case of its own, `CASE/NAME`."""
    wanted = {name.lower(): each for name, each in plan.file_metrics.items()}
    source = Source(path.name, Options(metrics=frozenset(plan.file_metrics)))
    directions = Directions({name: each.metric.better for name, each in wanted.items()})
    collected = Collected(source, _chosen(detect.read_file(source, path), wanted))
    settle([collected], directions, {})
    return [replace(result, case=_case_within(plan.case, result.case)) for result in collected.results()]


def _chosen(rows: Iterable[Row], wanted: Mapping[str, MetricSource]) -> list[Row]:
    """If the suite names none of the file's metrics, it gets them all. The file's own unit goes first."""
    every, chosen = list(rows), []
    is_curve = any(row.step for row in every)
    for number, row in enumerate(every):
        column = row.column
        name = next((name for name in wanted if is_called(column, name)), None)
        if name and column.metric:
            metric, stat = wanted[name].metric, wanted[name].stat
            column = column._replace(unit=column.unit or metric.unit, on_request=False, stat=stat)
            label, _ = metric_names.metric_and_unit(name)
            if column.metric.lower() not in (name, label.lower()) and name != column.case.lower():
                column = column._replace(metric=label)  # The file spells it another way than the suite.
            step = number if stat == stats.LAST and not is_curve else row.step
            chosen.append(row._replace(column=column, step=step))
    return [*chosen, *(row for row in every if not row.column.metric)] if chosen else every


def _case_within(parent: Case, own: Case) -> Case:
    if own.name == NO_CASE:
        return parent
    return replace(
        parent, name=f"{parent.name}/{own.name}", params={**own.params, **parent.params}, parent=parent.name
    )
