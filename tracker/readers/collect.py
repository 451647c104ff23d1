"""Gather a file's rows, in any order, into runs. Repeated values of one metric become their median."""

import itertools
import re
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from operator import itemgetter
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from tracker.domain import reasons, units
from tracker.domain.metrics import Metric
from tracker.domain.results import Case, Point, Result, Revision, Run, Scalar, Status, Testbed
from tracker.domain.rules import NO_RULES, Rules
from tracker.errors import TrackerError
from tracker.readers import case_names, metric_names, origins
from tracker.readers.directions import Directions
from tracker.readers.formats import oneflow
from tracker.readers.rows import Column, Origin, Outcome, Row, Source

_WORST_FIRST = [Status.OOM, Status.TIMEOUT, Status.FAILED, Status.OK, Status.SKIPPED, Status.MISSING]
_CHUNK_ROWS = 50_000  # how many rows are turned into Python objects at a time

# A row as numbers: run, case, column, outcome (0 if it has a value instead), value and variant.
# It is a bare tuple because a named one is too slow to make a million times.
_Packed = tuple[int, int, int, int, float, int]
_RUN_NUMBER, _CASE_NUMBER = itemgetter(0), itemgetter(1)


class _RunKey(NamedTuple):
    """Rows with the same key belong to one run. Runs are sorted by it."""

    night: date
    sha: str
    testbed: str
    fingerprint: str
    line: str
    attempt: int

    @classmethod
    def of(cls, run: Run) -> "_RunKey":
        testbed = run.testbed
        return cls(run.night, run.revision.sha, testbed.name, testbed.fingerprint, run.line, run.attempt)


class Collected:
    """All the rows of one file.

    Each distinct origin, column and outcome is kept once, and a row holds only their numbers, in arrays.
    A row then takes 28 bytes, so that a file of millions fits in memory.
    """

    def __init__(
        self, source: Source, rows: Iterable[Row], directions: Directions, stored_cases: Collection[str] = ()
    ) -> None:
        self.source, self._stored = source, directions.stored
        origin_ids: dict[Origin, int] = {}
        column_ids: dict[Column, int] = {}
        outcome_ids: dict[Outcome | None, int] = {None: 0}
        self._origin, self._column, self._outcome = array("i"), array("i"), array("i")
        self._value, self._variant = array("d"), array("q")
        last_origin, origin_id = None, 0
        for origin, column, value, variant in rows:
            if origin is not last_origin:
                last_origin, origin_id = origin, origin_ids.setdefault(origin, len(origin_ids))
            self._origin.append(origin_id)
            self._column.append(column_ids.setdefault(column, len(column_ids)))
            self._outcome.append(
                outcome_ids.setdefault(value, len(outcome_ids)) if isinstance(value, tuple) else 0
            )
            self._value.append(0 if isinstance(value, tuple) else value)
            self._variant.append(variant)
        if not origin_ids:
            raise source.error(None, f"holds no results (read as {source.format}).")
        self.origins, self.columns, self._outcomes = list(origin_ids), list(column_ids), list(outcome_ids)
        if any(
            column.naming and (column.naming.former or column.naming.is_partial) for column in self.columns
        ):
            self.columns = case_names.settled(source, self.columns, self._together(), stored_cases)
        self.columns = case_names.as_stored(self.columns, stored_cases)
        with_values = np.unique(np.asarray(self._column)[np.asarray(self._outcome) == 0]).tolist()
        self._better = directions.settle(source, [self.columns[index] for index in with_values])

    def _together(self) -> Iterator[tuple[int, int]]:
        """Each night's commit with each of its columns, by their numbers."""
        numbers: dict[object, int] = {}
        places = [
            numbers.setdefault((o.night, o.commit, o.testbed, o.branch), len(numbers)) for o in self.origins
        ]
        pairs = np.unique(
            np.array(places, np.int64)[np.asarray(self._origin)] * len(self.columns) + self._column
        )
        return (divmod(pair, len(self.columns)) for pair in pairs.tolist())

    def runs(self, context: origins.Context) -> Iterator[Run]:
        """The file's runs with their results, oldest first."""
        completed = origins.complete(self.source, self.origins, context)
        keys = [_RunKey.of(run) for run in completed]
        by_key: dict[_RunKey, Run] = {}
        # The origins of one run may differ in their branches and times. The choice must not depend on the
        # order of the rows, so the run gets the branch that sorts last and the earliest time.
        for key, run in zip(keys, completed, strict=True):
            if key not in by_key or run.branch >= by_key[key].branch:
                by_key[key] = run
        for key, run in zip(keys, completed, strict=True):
            if run.measured_at and run.measured_at < (by_key[key].measured_at or datetime.max):
                by_key[key] = replace(by_key[key], measured_at=run.measured_at)
        in_order = sorted(by_key)
        number_of = {key: number for number, key in enumerate(in_order)}
        return self._grouped([by_key[key] for key in in_order], [number_of[key] for key in keys])

    def _grouped(self, runs: Sequence[Run], run_of_origin: Sequence[int]) -> Iterator[Run]:
        """Sort the rows by run and case, and give each run its results."""
        cases = self._cases()
        number_of = {(case.name, case.identity): number for number, case in enumerate(cases)}
        case_of_column = [number_of[column.case, column.identity] for column in self.columns]
        run_of_row = np.array(run_of_origin)[np.asarray(self._origin)]
        case_of_row = np.array(case_of_column)[np.asarray(self._column)]
        metrics = self._metrics(run_of_row)
        for run_number, of_run in itertools.groupby(self._sorted_rows(run_of_row, case_of_row), _RUN_NUMBER):
            results = (
                self._result(cases[case_number], list(of_case), metrics)
                for case_number, of_case in itertools.groupby(of_run, _CASE_NUMBER)
            )
            yield replace(runs[run_number], results=tuple(filter(None, results)))

    def _sorted_rows(self, run_of_row: Any, case_of_row: Any) -> Iterator[_Packed]:
        order = np.lexsort((case_of_row, run_of_row))
        stored = (self._column, self._outcome, self._value, self._variant)
        fields = [run_of_row, case_of_row, *map(np.asarray, stored)]
        for start in range(0, len(order), _CHUNK_ROWS):
            chunk = order[start : start + _CHUNK_ROWS]
            yield from zip(*(field[chunk].tolist() for field in fields), strict=True)

    def _cases(self) -> list[Case]:
        """The cases, sorted by name. A case takes its caption from any of its columns that has one."""
        by_name = {
            (column.case, column.identity): column
            for column in sorted(self.columns, key=lambda column: column.table)
        }
        return [
            Case(
                name,
                identity,
                table=column.table or oneflow.caption_for(name),
                params=_params(column),
                parent=column.parent,
            )
            for (name, identity), column in sorted(by_name.items())
        ]

    def _metrics(self, run_of_row: Any) -> list[Metric | None]:
        """Each column's metric, in the unit that its series had last."""
        latest = np.zeros(len(self.columns), dtype=np.int64)
        np.maximum.at(latest, np.asarray(self._column), run_of_row)
        series: dict[tuple[str, str], list[Metric]] = {}
        metrics: list[Metric | None] = [None] * len(self.columns)
        # A step's time and its rate are one series. The stored one decides which, and else the rate does.
        is_time = [units.kind(column.unit) == "time" for column in self.columns]
        for index in sorted(
            range(len(metrics)), key=lambda i: (is_time[i], -latest[i], self.columns[i].unit)
        ):
            column = self.columns[index]
            if column in self._better:
                known = series.setdefault((column.case, column.metric), [])
                if not any(_fits(column, metric) for metric in known):
                    stored = self._stored.get((column.case, column.metric))
                    is_inverse = stored and units.are_inverse(column.unit, stored.unit)
                    known.append(
                        stored
                        if stored and is_inverse
                        else Metric(column.metric, column.unit, self._better[column])
                    )
                    if len(known) == 2:
                        self.source.note(f"'{column.metric}' makes two series: its units do not convert")
                metrics[index] = next(metric for metric in known if _fits(column, metric))
        return metrics

    def _clash(self, case: Case) -> TrackerError:
        source = self.source
        names = " or ".join(f"'{name}'" for name in source.left_out)
        problem = f"rows of '{case.name}' at one commit and date differ in {names}."
        if not source.options.command:
            return source.error(None, f"{problem} Give each row a name of its own.")
        apart, together = (
            source.with_flags(flag, source.left_out) for flag in ("--case-column", "--ignore-column")
        )
        return source.error(
            None, f"{problem}\nIf that makes them different cases:\n  {apart}\nIf not:\n  {together}"
        )

    def _result(self, case: Case, rows: list[_Packed], metrics: Sequence[Metric | None]) -> Result | None:
        if len(rows) == 1:  # Most cases have one row in a run, and this shortcut speeds up large files.
            _, _, index, outcome_id, value, _ = rows[0]
            if not outcome_id and (only := metrics[index]) and only.admits(value):
                return Result(
                    case,
                    Status.OK,
                    points=(Point(only, _in_unit(value, self.columns[index].unit, only)),),
                )
        values: dict[Metric, list[float]] = {}
        outcomes: list[Outcome] = []
        failed_metrics: set[str] = set()
        variants: dict[str, int] = {}
        for _, _, index, outcome_id, value, variant in rows:
            column, metric, outcome = self.columns[index], metrics[index], self._outcomes[outcome_id]
            if variant and variants.setdefault(column.metric, variant) != variant:
                raise self._clash(case)
            if outcome is None and metric is not None:
                if metric.admits(value):
                    values.setdefault(metric, []).append(_in_unit(value, column.unit, metric))
                    continue
                outcome = Status.FAILED, reasons.say("bad_value", text=f"{metric.name} = {value:g}")
            is_wanted = not column.on_request and (not column.optional or _has_direction(column))
            if outcome is not None and (metric is not None or is_wanted):
                outcomes.append(outcome)
                failed_metrics.add(column.metric)
        if any(len(each) > 1 for each in values.values()) and not self.source.has_samples:
            self.source.repeated.add(case.name)
        points = [
            Point(metric, each[0] if len(each) == 1 else median(each))
            for metric, each in values.items()
            if metric.name not in failed_metrics
        ]
        if not outcomes:
            return Result(case, Status.OK, reasons.NONE, tuple(points)) if points else None
        _, _, first_column, *_ = rows[0]
        floors = self.columns[first_column].floors
        if points and all(status is not Status.OK for status, _ in outcomes):
            outcomes.append((Status.OK, reasons.NONE))
        status, reason = min(outcomes, key=_worst_first)
        return Result(case, status, reason, tuple(points), rules=Rules(dict(floors)) if floors else NO_RULES)

    def results(self) -> tuple[Result, ...]:
        """Everything as one run, for a file that a trial has just written."""
        anywhere = Run(date.min, Revision(""), Testbed(""))
        return next(self._grouped([anywhere], [0] * len(self.origins))).results


def _params(column: Column) -> dict[str, Scalar]:
    return {key: _typed(value) for key, value in column.naming.settings if value} if column.naming else {}


def _typed(text: str) -> Scalar:
    if re.fullmatch(r"0|[1-9]\d{0,17}", text):
        return int(text)
    if re.fullmatch(r"\d+\.\d+", text):
        return float(text)
    return text


def _in_unit(value: float, unit: str, metric: Metric) -> float:
    if unit == metric.unit or units.factor(unit, metric.unit):
        return units.convert(value, unit, metric.unit)
    return units.inverted(value, unit, metric.unit)


def _fits(column: Column, metric: Metric) -> bool:
    return bool(units.factor(column.unit, metric.unit)) or units.are_inverse(column.unit, metric.unit)


def _worst_first(outcome: Outcome) -> tuple[int, reasons.Reason]:
    status, reason = outcome
    return _WORST_FIRST.index(status), reason


def _has_direction(column: Column) -> bool:
    """Tells a metric, such as a loss, from a setting. Only a metric that is not a number fails the case."""
    return metric_names.direction(column.metric, column.unit) is not None
