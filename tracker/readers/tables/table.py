"""A table of results, long or wide, whether it came as CSV or as JSON records."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter

from tracker.domain import reasons, units
from tracker.domain.metrics import BUILT_IN, Better
from tracker.domain.results import Status
from tracker.errors import suggest
from tracker.readers import json_node, metric_names, rows, settings
from tracker.readers.dates import Dates
from tracker.readers.rows import Column, Naming, Origin, Outcome, Row, Source
from tracker.readers.tables import conventions, curves
from tracker.readers.tables.cells import Numbers, is_absent
from tracker.readers.tables.layout import STATUSES, lay_out

Records = Callable[[], Iterable[tuple[int, list[str]]]]  # each call starts again; every record is full width

SAMPLE_CELLS = 200
_TRUTH = {"": None, "true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_DIRECTIONS: dict[str, Better] = {
    "lower": "lower",
    "smaller": "lower",
    "higher": "higher",
    "bigger": "higher",
}
_ORIGIN = ("date", "commit", "testbed", "branch", "tracked", "attempt")
_EXPORTED = ("measured_at", "hardware", "tracker_version", "is_tip", "position", "ancestors", "backfill")
_ZERO = re.compile(r"0+([.,]0*)?([eE][-+]?\d+)?")
_MEMO_SIZE = 200_000
_NO_COLUMN = -1  # the index of an empty cell that `rows` appends to each record
_DAY_OR_MONTH_FIRST = re.compile(r"(?:[A-Za-z]{3,9},? )?\d{1,2}([./-]) ?\d{1,2}\1 ?\d+")


class Table:
    def __init__(
        self, source: Source, line: int, header: Sequence[str], records: Records, delimiter: str
    ) -> None:
        """Reads the records once, to learn how the file spells dates and numbers."""
        self.source, self.records, source.has_columns = source, records, True
        self.keys = list(map(metric_names.key, header))
        self.numbers, self.dates = Numbers(source, delimiter), Dates(source)
        sample: list[dict[str, None]] = [{} for _ in header]
        day_first: list[set[str]] = [set() for _ in header]
        head: list[list[str]] = []
        remaining = (cells for _, cells in records())
        while batch := list(itertools.islice(remaining, 5000)):
            head = head or batch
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
        self.curve = curves.Curve(source, self.layout, head)
        if (source.is_curve or conventions.lists_runs(self.keys)) and not self.layout.is_long:
            self.layout.make_optional(self.layout.values, source)
        self.numbers.shown = {index: self.numbers.shown[index] for index in self.layout.values}
        if "date" in self.roles:
            self.dates.learn(day_first[self.roles["date"]])

    def rows(self) -> Iterator[Row]:
        """Reads the records again. For speed, each distinct origin and case is parsed only once."""
        layout, is_long, is_own_export = self.layout, self.layout.is_long, self.layout.is_own_export
        origin_cells = self._picker((*_ORIGIN, *_EXPORTED), layout.machine)
        outcome_cells = self._picker(("status", "reason", "reason_data", "exit_code"))
        column_cells = self._picker(
            ("case", "metric", "unit", "better", "identity", "parent", "floors"),
            [*layout.axes, *layout.settings],
        )
        incidents, digest, curve = (
            self.roles.get(role, _NO_COLUMN) for role in ("incidents", "digest", "curves")
        )
        may_crash = len(layout.values) > 1 and not self.source.is_curve
        first_value = next(iter(layout.values), _NO_COLUMN)
        origins: dict[tuple[str, ...], Origin] = {}
        columns: dict[tuple[str, ...], tuple[Column, list[Column]]] = {}
        for line, cells in self.records():
            cells.append("")
            key = origin_cells(cells)
            if (origin := origins.get(key)) is None:
                if len(origins) >= _MEMO_SIZE:
                    origins.clear()
                origin = origins[key] = self._origin(line, *key)
            key = column_cells(cells)
            if (of_row := columns.get(key)) is None:
                of_row = columns[key] = self._columns(line, *key)
            whole_case, value_columns = of_row
            if carried := cells[incidents]:
                pieces = json_node.parse(self.source, carried, line, f"line {line}").items()
                self.source.incidents += [piece.value for piece in pieces]
            if cells[digest]:
                self.source.digests[origin, whole_case.case] = rows.name(cells[digest])
            if cells[curve]:
                parsed = json_node.parse(self.source, cells[curve], line, f"line {line}")
                self.source.curves[origin, whole_case.case] = parsed.curves()
            variant = hash(tuple(cells[index] for index in layout.left_out)) if layout.left_out else 0
            status, reason, reason_data, exit_code = outcome_cells(cells)
            outcome, is_ok = None, True
            if (status or reason or exit_code) and (
                outcome := self._outcome(line, status, reason, reason_data, exit_code)
            ):
                known, _ = outcome
                is_ok = known is Status.OK
            if may_crash and cells[first_value][:1] == "0" and self._is_all_zeros(cells, value_columns):
                yield Row(origin, self._crashed(line, key), (Status.FAILED, reasons.say("zeros")))
                continue
            has_value, step = False, self.curve.place(cells) if layout.counters else 0
            # The figures of a failed case are dropped. An export has only figures that were worth keeping.
            if is_ok or is_own_export:
                for index, column in zip(layout.values, value_columns, strict=True):
                    if cells[index] and (is_long or not is_absent(cells[index])):
                        value, unit = self.numbers.read(cells[index], index, line, column.unit)
                        if unit != column.unit:
                            column = column._replace(unit=unit)
                        has_value = True
                        yield Row(origin, column, value, variant, step)
                    elif self.curve.has_every_cell and not cells[index]:
                        yield Row(origin, column, rows.failure(""), variant, step)
            if outcome is None and not has_value and not self.source.is_curve:
                outcome = (Status.OK, reasons.NONE) if status and is_own_export else rows.failure("")
            if outcome:
                yield Row(origin, whole_case, outcome, variant, step)

    def _is_all_zeros(self, cells: Sequence[str], columns: Sequence[Column]) -> bool:
        """Some runners write zeros for a case that did not run. No error and no loss is a true result."""
        figures = [cells[index] for index in self.layout.values if cells[index]]
        is_never_zero = any(
            re.search("latency|time|speedup|throughput", c.metric) or units.kind(c.unit) for c in columns
        )
        return is_never_zero and len(figures) > 1 and all(map(_ZERO.fullmatch, figures))

    def _crashed(self, line: int, key: tuple[str, ...]) -> Column:
        """Such a runner also writes zeros for the case's settings."""
        lost = [cell if number < 7 or not _ZERO.fullmatch(cell) else "" for number, cell in enumerate(key)]
        column, _ = self._columns(line, *lost)
        if column.naming is None or tuple(lost) == key:
            return column
        return column._replace(naming=column.naming._replace(is_partial=True))

    def _picker(
        self, roles: Sequence[str], more: Sequence[int] = ()
    ) -> Callable[[list[str]], tuple[str, ...]]:
        """A function that takes from a record the cells of these roles, and then those at `more`."""
        return itemgetter(*(self.roles.get(role, _NO_COLUMN) for role in roles), *more)

    def _origin(
        self,
        line: int,
        day: str,
        commit: str,
        testbed: str,
        branch: str,
        tracked: str,
        attempt: str,
        *more: str,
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
            machine=rows.name(", ".join(filter(None, more[len(_EXPORTED) :]))),
        )
        exported = more[: len(_EXPORTED)]
        if not any(exported):
            return self.dates.dated(origin, day, line)
        moment, hardware, version, is_tip, position, ancestors, backfill = exported
        origin = origin._replace(
            hardware=rows.name(hardware),
            tracker_version=rows.name(version),
            is_tip=_TRUTH.get(is_tip.lower()),
            is_backfill=bool(_TRUTH.get(backfill.lower())),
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
        floors: str,
        *axes: str,
    ) -> tuple[Column, list[Column]]:
        """A column for the case as a whole, and one for each of the table's columns of values."""
        header = self.layout.header
        if not case and "case" in self.roles:
            raise self.source.error(
                line, f"'{header[self.roles['case']]}' is empty. Name the case on every row."
            )
        layout = self.layout
        case, naming = (
            self._named(case, axes) if axes else (rows.name(case) or self.source.options.case, None)
        )
        word = metric_names.key(better).split("_")[0]
        if better and word not in _DIRECTIONS:
            raise self.source.error(
                line, f"the direction is '{better}'. {suggest(better, ('lower', 'higher'))}"
            )
        own_floors = json_node.parse(self.source, floors or "{}", line, f"line {line}").floors()
        whole_case = Column(case, identity=identity, parent=parent, floors=own_floors, naming=naming)
        value_columns = []
        for index in self.layout.values:
            label, own_unit = self._metric_and_unit(header[index], metric or self.curve.tag, unit)
            column = whole_case._replace(metric=label, unit=own_unit, better=_DIRECTIONS.get(word))
            if not layout.is_own_export and not own_unit and (usual := conventions.of(label, self.keys)):
                column = column._replace(unit=usual.unit, better=column.better or usual.better)
            value_columns.append(column._replace(optional=index in layout.optional, trend=self.curve.trend))
        return whole_case, value_columns

    def _named(self, start: str, cells: Sequence[str]) -> tuple[str, Naming]:
        """The case's whole name. `cells` are those of the axes, and then those of the other settings."""
        layout, options = self.layout, self.source.options
        fixed = [(self.keys[index], cell) for index, cell in zip(layout.axes, cells, strict=False)]
        others = {
            index: (self.keys[index], settings.spelled(cell))
            for index, cell in zip(layout.settings, cells[len(fixed) :], strict=True)
        }
        naming = Naming(
            (*fixed, *others.values()),
            shorter=(settings.name(start, fixed) or options.case,) if others else (),
            # A word, such as a compiler's version, may change while the series goes on.
            binding=tuple(others[index] for index in layout.numeric_settings),
            # A suite's names depend on its file alone, since a shard has no stored ones to go by.
            starts_short=not options.command and not layout.numeric_settings,
        )
        return settings.name(start, naming.settings) or options.case, naming

    def _metric_and_unit(self, heading: str, metric: str, unit: str) -> tuple[str, str]:
        """A wide table names the metric in the column's heading, and a long one in the row's cells."""
        if not self.layout.is_long:
            label, own_unit = metric_names.metric_and_unit(rows.name(heading))
            if unit and len(self.layout.values) == 1:
                own_unit = units.spell(unit)
            return label.lower(), own_unit
        label = rows.name(metric)
        if metric and self.layout.is_own_export:  # no unit is split off an exported name
            if metric_names.key(label) in BUILT_IN:
                label = metric_names.key(label)
            return label, units.spell(unit)
        return metric_names.metric_and_unit(label or metric_names.by_unit(units.spell(unit)), unit)

    def _outcome(
        self, line: int, status: str, reason: str, reason_data: str, exit_code: str
    ) -> Outcome | None:
        """None for a case that simply succeeded."""
        if not re.fullmatch(r"0*([.,]0*)?", exit_code):
            return Status.FAILED, reasons.say("exit", code=exit_code)
        known = STATUSES.get(status.lower())
        if known is None:
            valid = suggest(status, (each.value for each in Status))
            raise self.source.error(line, f"the status is '{status}'. {valid} Or use --ignore-column status.")
        data = (
            json_node.parse(self.source, reason_data, line, f"line {line}").mapping() if reason_data else {}
        )
        given = reasons.carried(reason, data)
        if known is Status.OK:
            return (known, given) if given.key in reasons.DISTURBANCES else None
        if given or self.layout.is_own_export:
            return known, given
        return known, reasons.say("marked", text=status)
