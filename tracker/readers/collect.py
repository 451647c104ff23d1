"""Gather a file's rows, in any order, into runs.

Repeated values of one metric become their median. A curve gives its final loss or accuracy.
"""

import itertools
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from operator import itemgetter
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from tracker.domain import reasons, stats, units
from tracker.domain.metrics import Metric
from tracker.domain.outputs import DIGEST
from tracker.domain.results import Case, Point, Result, Revision, Run, Status, Testbed
from tracker.domain.rules import NO_RULES, Rules
from tracker.errors import TrackerError
from tracker.readers import metric_names, origins, series_names
from tracker.readers.directions import Directions
from tracker.readers.formats import oneflow
from tracker.readers.rows import Column, Origin, Outcome, Row, Source

_WORST_FIRST = [Status.OOM, Status.TIMEOUT, Status.FAILED, Status.OK, Status.SKIPPED, Status.MISSING]
_CHUNK_ROWS = 50_000  # how many rows are turned into Python objects at a time

# A row as numbers: run, case, column, outcome (0 if it has a value instead), value, variant and step.
# It is a bare tuple because a named one is too slow to make a million times.
_Packed = tuple[int, int, int, int, float, int, float]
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
    A row then takes 36 bytes, so that a file of millions fits in memory.
    """

    def __init__(self, source: Source, rows: Iterable[Row]) -> None:
        """`settle` comes next."""
        self.source = source
        origin_ids: dict[Origin, int] = {}
        column_ids: dict[Column, int] = {}
        outcome_ids: dict[Outcome | None, int] = {None: 0}
        self._origin, self._column, self._outcome = array("i"), array("i"), array("i")
        self._value, self._variant, self._step = array("d"), array("q"), array("d")
        last_origin, origin_id = None, 0
        for origin, column, value, variant, step in rows:
            if origin is not last_origin:
                last_origin, origin_id = origin, origin_ids.setdefault(origin, len(origin_ids))
            self._origin.append(origin_id)
            self._column.append(column_ids.setdefault(column, len(column_ids)))
            self._outcome.append(
                outcome_ids.setdefault(value, len(outcome_ids)) if isinstance(value, tuple) else 0
            )
            self._value.append(0 if isinstance(value, tuple) else value)
            self._variant.append(variant)
            self._step.append(step)
        if not origin_ids:
            raise source.error(None, f"holds no results (read as {source.format}).")
        self.origins, self.columns, self._outcomes = list(origin_ids), list(column_ids), list(outcome_ids)

    def _take(self, columns: list[Column], directions: Directions) -> None:
        self.columns, self._stored = columns, directions.stored
        with_values = np.unique(np.asarray(self._column)[np.asarray(self._outcome) == 0]).tolist()
        self._better = directions.settle(self.source, [self.columns[index] for index in with_values])

    def _runs_of_columns(self, numbers: dict[object, int]) -> list[set[int]]:
        """For each column, the runs that have it. `numbers` gives each run a number, across files."""
        runs = [
            numbers.setdefault((o.night, o.commit, o.testbed, o.branch), len(numbers)) for o in self.origins
        ]
        count = len(self.columns)
        pairs = np.unique(np.array(runs, np.int64)[np.asarray(self._origin)] * count + self._column)
        found: list[set[int]] = [set() for _ in self.columns]
        for pair in pairs.tolist():
            found[pair % count].add(pair // count)
        return found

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
        runs = self._grouped([by_key[key] for key in in_order], [number_of[key] for key in keys])
        if not (self.source.digests or self.source.curves):
            return runs
        return self._with_outputs(runs, dict(zip(self.origins, keys, strict=True)))

    def _with_outputs(self, runs: Iterable[Run], keys: Mapping[Origin, _RunKey]) -> Iterator[Run]:
        digests = {(keys[origin], case): each for (origin, case), each in self.source.digests.items()}
        curves = {(keys[origin], case): each for (origin, case), each in self.source.curves.items()}
        for run in runs:
            for result in (each for each in run.results if each.status is Status.OK):
                place = _RunKey.of(run), result.case.name
                result.details = {DIGEST: digests[place]} if place in digests else {}
                result.curves = curves.get(place, ())
            yield run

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
        stored = (self._column, self._outcome, self._value, self._variant, self._step)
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
                params=series_names.params(column),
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
        _, _, index, outcome_id, value, _, _ = rows[0]
        floors = self.columns[index].floors
        rules = Rules(dict(floors)) if floors else NO_RULES
        # Most cases have one row in a run, and this shortcut speeds up large files.
        if len(rows) == 1 and not outcome_id and (only := metrics[index]) and only.admits(value):
            point = Point(only, _in_unit(value, self.columns[index].unit, only))
            return Result(case, Status.OK, points=(point,), rules=rules)
        values: dict[Metric, dict[float, list[float]]] = {}  # by step
        stat: dict[Metric, str] = {}
        outcomes: list[Outcome] = []
        failed_metrics: set[str] = set()
        variants: dict[tuple[str, float], int] = {}
        for _, _, index, outcome_id, value, variant, step in rows:
            column, metric, outcome = self.columns[index], metrics[index], self._outcomes[outcome_id]
            # Along a curve anything may change. Rows of one step are repeats, or else different cases.
            place = column.metric, step if self.source.is_curve else 0
            if variant and variants.setdefault(place, variant) != variant:
                raise self._clash(case)
            if outcome is None and metric is not None:
                if metric.admits(value):
                    values.setdefault(metric, {}).setdefault(step, []).append(
                        _in_unit(value, column.unit, metric)
                    )
                    stat[metric] = column.stat
                    continue
                outcome = Status.FAILED, reasons.say("bad_value", text=f"{metric.name} = {value:g}")
            is_wanted = not column.on_request and (not column.optional or _has_direction(column))
            if outcome is not None and (metric is not None or is_wanted):
                outcomes.append(outcome)
                failed_metrics.add(column.metric)
        final = {metric: _samples(metric, stat[metric], by_step) for metric, by_step in values.items()}
        if any(len(each[max(each)]) > 1 for each in values.values()) and not self.source.has_samples:
            self.source.repeated.add(case.name)
        points = [
            Point(metric, median(each)) for metric, each in final.items() if metric.name not in failed_metrics
        ]
        if not outcomes:
            return Result(case, Status.OK, reasons.NONE, tuple(points), rules=rules) if points else None
        if points and all(status is not Status.OK for status, _ in outcomes):
            outcomes.append((Status.OK, reasons.NONE))
        status, reason = min(outcomes, key=_worst_first)
        return Result(case, status, reason, tuple(points), rules=rules)

    def results(self) -> tuple[Result, ...]:
        """Everything as one run, for a file that a trial has just written."""
        anywhere = Run(date.min, Revision(""), Testbed(""))
        return next(self._grouped([anywhere], [0] * len(self.origins))).results


def settle(files: Sequence[Collected], directions: Directions, stored: series_names.Stored) -> None:
    """Name the cases and metrics, and give them their directions. One run may be spread over many files."""
    numbers: dict[object, int] = {}
    entries = [
        series_names.Entry(each.source, column, runs)
        for each in files
        for column, runs in zip(each.columns, each._runs_of_columns(numbers), strict=True)
    ]
    columns = iter(series_names.settled(entries, stored, directions.stored))
    for each in files:
        each._take(list(itertools.islice(columns, len(each.columns))), directions)


def _samples(metric: Metric, stat: str, by_step: Mapping[float, list[float]]) -> list[float]:
    """Each step samples a cost. Of a loss, an accuracy or a running total, the last step's value counts."""
    in_order = [by_step[step] for step in sorted(by_step)]
    firsts = [each[0] for each in in_order]
    # No step's own cost grows so steadily, and in proportion to the steps so far.
    is_total = (
        len(firsts) > 3
        and metric.better == "lower"
        and firsts == sorted(set(firsts))
        and firsts[-1] >= firsts[0] * len(firsts) / 2
    )
    if stat == stats.LAST or is_total or not metric_names.is_cost(metric.name, metric.unit):
        return in_order[-1]
    return [value for each in in_order for value in each]


def _in_unit(value: float, unit: str, metric: Metric) -> float:
    if unit == metric.unit or units.factor(unit, metric.unit):
        return units.convert(value, unit, metric.unit)
    return units.inverted(value, unit, metric.unit)


def _fits(column: Column, metric: Metric) -> bool:
    return bool(units.factor(column.unit, metric.unit)) or units.are_inverse(column.unit, metric.unit)


def _worst_first(outcome: Outcome) -> tuple[int, str]:
    status, reason = outcome
    return _WORST_FIRST.index(status), str(reason)


def _has_direction(column: Column) -> bool:
    """Tells a metric, such as a loss, from a setting. Only a metric that is not a number fails the case."""
    return metric_names.direction(column.metric, column.unit) is not None
