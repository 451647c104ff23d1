"""Gather a file's rows, in any order, into runs. Repeated values of one metric become their median."""

import itertools
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from operator import itemgetter
from statistics import median
from typing import Any

import numpy as np

from tracker.domain import reasons, units
from tracker.domain.metrics import Metric
from tracker.domain.results import Case, Point, Result, Revision, Run, Status, Testbed
from tracker.domain.rules import NO_RULES, Rules
from tracker.readers import metric_names, origins
from tracker.readers.directions import Directions
from tracker.readers.formats import oneflow
from tracker.readers.rows import Column, Origin, Outcome, Row, Source

_WORST_FIRST = [Status.OOM, Status.TIMEOUT, Status.FAILED, Status.OK, Status.SKIPPED, Status.MISSING]
_CHUNK = 50_000


class Collected:
    """Holds a row in 28 bytes, so that a file of millions fits."""

    def __init__(self, source: Source, rows: Iterable[Row], directions: Directions) -> None:
        self.source = source
        origin_ids: dict[Origin, int] = {}
        column_ids: dict[Column, int] = {}
        outcome_ids: dict[Outcome | None, int] = {None: 0}
        self._origin, self._column, self._outcome = array("i"), array("i"), array("i")
        self._value, self._variant = array("d"), array("q")
        for origin, column, value, variant in rows:
            self._origin.append(origin_ids.setdefault(origin, len(origin_ids)))
            self._column.append(column_ids.setdefault(column, len(column_ids)))
            self._outcome.append(
                outcome_ids.setdefault(value, len(outcome_ids)) if isinstance(value, tuple) else 0
            )
            self._value.append(0 if isinstance(value, tuple) else value)
            self._variant.append(variant)
        if not origin_ids:
            raise source.error(None, f"holds no results (read as {source.format}).")
        self.origins, self.columns, self._outcomes = list(origin_ids), list(column_ids), list(outcome_ids)
        with_values = np.unique(np.asarray(self._column)[np.asarray(self._outcome) == 0]).tolist()
        self._better = directions.settle(source, [self.columns[index] for index in with_values])

    def runs(self, context: origins.Context) -> Iterator[Run]:
        """Oldest first."""
        completed = origins.complete(self.source, self.origins, context)
        keys = [
            (run.night, run.revision.sha, run.testbed.name, run.testbed.fingerprint, run.line, run.attempt)
            for run in completed
        ]
        by_key = dict(sorted(zip(keys, completed, strict=True), key=lambda pair: (pair[0], pair[1].branch)))
        for key, run in zip(keys, completed, strict=True):  # rows of one run may differ in their times
            if run.measured_at and run.measured_at < (by_key[key].measured_at or datetime.max):
                by_key[key] = replace(by_key[key], measured_at=run.measured_at)
        number = {key: place for place, key in enumerate(by_key)}
        return self._grouped(list(by_key.values()), [number[key] for key in keys])

    def _grouped(self, runs: Sequence[Run], run_of_origin: Sequence[int]) -> Iterator[Run]:
        cases = self._cases()
        number = {(case.name, case.identity): place for place, case in enumerate(cases)}
        run = np.array(run_of_origin)[np.asarray(self._origin)]
        case = np.array([number[column.case, column.identity] for column in self.columns])[
            np.asarray(self._column)
        ]
        metrics = self._metrics(run)
        order = np.lexsort((case, run))
        fields = [run, case, *map(np.asarray, (self._column, self._outcome, self._value, self._variant))]
        rows = (
            row
            for start in range(0, len(order), _CHUNK)
            for row in zip(*(field[order[start : start + _CHUNK]].tolist() for field in fields), strict=True)
        )
        for run_number, of_run in itertools.groupby(rows, itemgetter(0)):
            results = (
                self._result(cases[n], list(group), metrics)
                for n, group in itertools.groupby(of_run, itemgetter(1))
            )
            yield replace(runs[run_number], results=tuple(filter(None, results)))

    def _cases(self) -> list[Case]:
        """Sorted by name. Of the columns of one case, any that has a caption gives it."""
        by_name = {
            (column.case, column.identity): column
            for column in sorted(self.columns, key=lambda column: column.table)
        }
        return [
            Case(name, identity, table=column.table or oneflow.caption_for(name), parent=column.parent)
            for (name, identity), column in sorted(by_name.items())
        ]

    def _metrics(self, run_of_row: Any) -> list[Metric | None]:
        """Each column's metric, in the unit that its series had last."""
        latest = np.zeros(len(self.columns), dtype=np.int64)
        np.maximum.at(latest, np.asarray(self._column), run_of_row)
        series: dict[tuple[str, str], list[Metric]] = {}
        metrics: list[Metric | None] = [None] * len(self.columns)
        for index in sorted(range(len(metrics)), key=lambda i: (-latest[i], self.columns[i].unit)):
            column = self.columns[index]
            if column in self._better:
                known = series.setdefault((column.case, column.metric), [])
                if not any(units.factor(column.unit, metric.unit) for metric in known):
                    known.append(Metric(column.metric, column.unit, self._better[column]))
                    if len(known) == 2:
                        self.source.note(f"'{column.metric}' makes two series: its units do not convert")
                metrics[index] = next(metric for metric in known if units.factor(column.unit, metric.unit))
        return metrics

    def _result(self, case: Case, rows: list[Any], metrics: Sequence[Metric | None]) -> Result | None:
        if len(rows) == 1:  # the usual thing, and a million rows feel the difference
            _, _, index, outcome_id, value, _ = rows[0]
            if not outcome_id and (only := metrics[index]) and only.admits(value):
                return Result(
                    case,
                    Status.OK,
                    points=(Point(only, units.convert(value, self.columns[index].unit, only.unit)),),
                )
        values: dict[Metric, list[float]] = {}
        outcomes, spoilt = [], set()
        variants: dict[str, int] = {}
        for _, _, index, outcome_id, value, variant in rows:
            column, metric, outcome = self.columns[index], metrics[index], self._outcomes[outcome_id]
            if variant and variants.setdefault(column.metric, variant) != variant:
                names = " or ".join(f"'{name}'" for name in self.source.left_out)
                raise self.source.error(
                    None,
                    f"rows of '{case.name}' at one commit and date differ in {names}. Add "
                    "--case-column NAME if that makes them different cases, or --ignore-column NAME if not.",
                )
            if outcome is None and metric is not None:
                if metric.admits(value):
                    values.setdefault(metric, []).append(units.convert(value, column.unit, metric.unit))
                    continue
                outcome = Status.FAILED, reasons.say("bad_value", text=f"{metric.name} = {value:g}")
            if outcome is not None and (metric is not None or not column.optional or _matters(column)):
                outcomes.append(outcome)
                spoilt.add(column.metric)
        points = [
            Point(metric, each[0] if len(each) == 1 else median(each))
            for metric, each in values.items()
            if metric.name not in spoilt
        ]
        if not outcomes:
            return Result(case, Status.OK, reasons.NONE, tuple(points)) if points else None
        floors = self.columns[rows[0][2]].floors
        if points and all(status is not Status.OK for status, _ in outcomes):
            outcomes.append((Status.OK, reasons.NONE))
        status, reason = min(outcomes, key=lambda outcome: (_WORST_FIRST.index(outcome[0]), outcome[1]))
        return Result(case, status, reason, tuple(points), rules=Rules(dict(floors)) if floors else NO_RULES)

    def results(self) -> tuple[Result, ...]:
        """Everything as one run, for a file that a trial has just written."""
        anywhere = Run(date.min, Revision(""), Testbed(""))
        return next(self._grouped([anywhere], [0] * len(self.origins))).results


def _matters(column: Column) -> bool:
    """A loss that is NaN fails the case; a setting that is text does not."""
    return metric_names.direction(column.metric, column.unit) is not None
