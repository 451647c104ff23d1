"""A table of results, long or wide, whether it came as CSV or as JSON records."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter

from tracker.domain import reasons, units
from tracker.domain.metrics import BUILT_IN, Better
from tracker.domain.results import Status
from tracker.errors import suggest
from tracker.readers import json_node, metric_names, rows
from tracker.readers.dates import Dates
from tracker.readers.rows import Column, Origin, Outcome, Row, Source
from tracker.readers.tables.cells import Numbers, is_absent
from tracker.readers.tables.layout import lay_out

Records = Callable[[], Iterable[tuple[int, list[str]]]]  # each call starts again; every record is full width

SAMPLE_CELLS = 200
_STATUSES = {
    **dict.fromkeys(
        ["", "ok", "pass", "passed", "success", "succeeded", "done", "completed", "成功"], Status.OK
    ),
    **dict.fromkeys(["failed", "fail", "failure", "error", "crash", "crashed", "失败"], Status.FAILED),
    "oom": Status.OOM,
    "timeout": Status.TIMEOUT,
    "timed out": Status.TIMEOUT,
    "skip": Status.SKIPPED,
    "skipped": Status.SKIPPED,
    "missing": Status.MISSING,
}
_TRUTH = {"": None, "true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_DIRECTIONS: dict[str, Better] = {
    "lower": "lower",
    "smaller": "lower",
    "higher": "higher",
    "bigger": "higher",
}
_ORIGIN = ("date", "commit", "testbed", "branch", "tracked", "attempt")
_EXPORTED = ("measured_at", "hardware", "tracker_version", "is_tip", "position", "ancestors")
_MEMO_SIZE = 200_000


class Table:
    def __init__(
        self, source: Source, line: int, header: Sequence[str], records: Records, delimiter: str
    ) -> None:
        """Reads the records once, to learn how the file spells dates and numbers."""
        self.source, self.records = source, records
        self.numbers, self.dates = Numbers(source, delimiter), Dates(source)
        sample: list[dict[str, None]] = [{} for _ in header]
        day_first: list[set[str]] = [set() for _ in header]
        remaining = (cells for _, cells in records())
        while batch := list(itertools.islice(remaining, 5000)):
            for index, column in enumerate(zip(*batch, strict=True)):
                cells = set(column) - {""}
                self.numbers.learn(index, cells)
                day_first[index].update(match[0] for match in map(_DAY_OR_MONTH_FIRST.match, cells) if match)
                if len(sample[index]) < SAMPLE_CELLS:
                    sample[index] |= dict.fromkeys(cells)
        if not any(sample):
            raise source.error(line, "has a header and no results below it.")
        self.layout = lay_out(source, line, header, [list(cells) for cells in sample])
        self.roles = self.layout.roles
        self.numbers.shown = {index: self.numbers.shown[index] for index in self.layout.values}
        if "date" in self.roles:
            self.dates.learn(day_first[self.roles["date"]])

    def rows(self) -> Iterator[Row]:
        layout, long = self.layout, self.layout.is_long
        origin_of, outcome_of = (
            self._picker((*_ORIGIN, *_EXPORTED)),
            self._picker(("status", "reason", "exit_code")),
        )
        column_of = self._picker(("case", "metric", "unit", "better", "identity", "parent"), layout.axes)
        incidents = self.roles.get("incidents", -1)
        origins: dict[tuple[str, ...], Origin] = {}
        columns: dict[tuple[str, ...], list[Column]] = {}
        for line, cells in self.records():
            cells.append("")  # what a role with no column reads
            if (origin := origins.get(key := origin_of(cells))) is None:
                origins = origins if len(origins) < _MEMO_SIZE else {}
                origin = origins[key] = self._origin(line, *key)
            if (of_row := columns.get(key := column_of(cells))) is None:
                of_row = columns[key] = self._columns(line, *key)
            if carried := cells[incidents]:
                self.source.incidents += [
                    each.value for each in json_node.parse(self.source, carried, line, f"line {line}").items()
                ]
            variant = hash(tuple(cells[index] for index in layout.left_out)) if layout.left_out else 0
            said = outcome_of(cells)
            outcome = self._outcome(line, *said) if any(said) else None
            has_value = False
            # A failed run's figures are no results. An export holds only those that were kept.
            if outcome is None or outcome[0] is Status.OK or self.layout.is_own_export:
                for index, column in zip(layout.values, of_row[1:], strict=True):
                    if cells[index] and (long or not is_absent(cells[index])):
                        value, unit = self.numbers.read(cells[index], index, line, column.unit)
                        has_value = True
                        yield Row(
                            origin,
                            column if unit == column.unit else column._replace(unit=unit),
                            value,
                            variant,
                        )
            if outcome is None and not has_value:
                outcome = (
                    (Status.OK, reasons.NONE) if said[0] and self.layout.is_own_export else rows.failure("")
                )
            if outcome:
                yield Row(origin, of_row[0], outcome, variant)

    def _picker(
        self, roles: Sequence[str], more: Sequence[int] = ()
    ) -> Callable[[list[str]], tuple[str, ...]]:
        return itemgetter(*(self.roles.get(role, -1) for role in roles), *more)

    def _origin(
        self,
        line: int,
        day: str,
        commit: str,
        testbed: str,
        branch: str,
        tracked: str,
        attempt: str,
        *exported: str,
    ) -> Origin:
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", commit):
            fix = "Export the column as text."
            raise self.source.error(
                line, f"a spreadsheet has turned the commit into the number {commit}. {fix}"
            )
        if tracked.lower() not in _TRUTH:
            raise self.source.error(line, f"`tracked` is '{tracked}'. Write true or false.")
        if not re.fullmatch(r"(\d{1,6}([.,]0*)?)?", attempt):
            raise self.source.error(line, f"`attempt` is '{attempt}'. Write a whole number.")
        if not day:
            self.source.first_blank.setdefault("night", line)
        if not (sha := rows.commit_id(commit)):
            self.source.first_blank.setdefault("commit", line)
        origin = Origin(
            commit=sha,
            testbed=rows.name(testbed),
            branch=rows.name(branch),
            tracked=_TRUTH[tracked.lower()],
            attempt=max(1, int(re.split("[.,]", attempt)[0] or 1)),
        )
        if not any(exported):
            return self.dates.dated(origin, day, line)
        moment, hardware, version, is_tip, position, ancestors = exported
        origin = origin._replace(
            hardware=rows.name(hardware),
            tracker_version=rows.name(version),
            is_tip=_TRUTH.get(is_tip.lower()),
            position=int(match[1]) if (match := re.fullmatch(r"(\d{1,9})([.,]0*)?", position)) else None,
            ancestors=tuple(ancestors.split()),
        )
        return self.source.timed(self.dates.dated(origin, day, line), self.dates.in_utc(moment, line))

    def _columns(
        self,
        line: int,
        case: str,
        metric: str,
        unit: str,
        better: str,
        identity: str,
        parent: str,
        *axes: str,
    ) -> list[Column]:
        """The case as a whole, then each column of values."""
        header = self.layout.header
        if not case and "case" in self.roles:
            raise self.source.error(
                line, f"'{header[self.roles['case']]}' is empty. Name the case on every row."
            )
        named = sorted(
            (metric_names.key(header[index]), cell)
            for index, cell in zip(self.layout.axes, axes, strict=True)
        )
        case = (
            rows.name(" ".join([case, *(f"{key}={cell}" for key, cell in named if cell)]))
            or self.source.options.case
        )
        word = metric_names.key(better).split("_")[0]
        if better and word not in _DIRECTIONS:
            raise self.source.error(
                line, f"the direction is '{better}'. {suggest(better, ('lower', 'higher'))}"
            )
        found = [Column(case, identity=identity, parent=parent)]
        for index in self.layout.values:
            if not self.layout.is_long:
                label, own_unit = metric_names.metric_and_unit(rows.name(header[index]))
                label, own_unit = (
                    label.lower(),
                    own_unit if not unit or len(self.layout.values) > 1 else units.spell(unit),
                )
            elif metric and self.layout.is_own_export:
                label, own_unit = rows.name(metric), units.spell(unit)  # an export means what it says
                label = metric_names.key(label) if metric_names.key(label) in BUILT_IN else label
            else:
                label, own_unit = metric_names.metric_and_unit(
                    rows.name(metric) or metric_names.by_unit(units.spell(unit)), unit
                )
            found.append(
                Column(case, label, own_unit, _DIRECTIONS.get(word), identity=identity, parent=parent)
            )
        return found

    def _outcome(self, line: int, status: str, reason: str, exit_code: str) -> Outcome | None:
        if not re.fullmatch(r"0*([.,]0*)?", exit_code):
            return Status.FAILED, reasons.say("exit", code=exit_code)
        known = _STATUSES.get(status.lower())
        if known is None:
            valid = suggest(status, (each.value for each in Status))
            raise self.source.error(line, f"the status is '{status}'. {valid} Or use --ignore-column status.")
        given = reasons.read(reason) if reason else reasons.NONE
        if known is Status.OK:
            return (known, given) if given.key in reasons.DISTURBANCES else None
        if given or self.layout.is_own_export:
            return known, given
        return known, reasons.say("marked", text=status)


_DAY_OR_MONTH_FIRST = re.compile(r"(?:[A-Za-z]{3,9},? )?\d{1,2}([./-]) ?\d{1,2}\1 ?\d+")
