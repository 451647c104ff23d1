"""A table's cells as numbers, with the decimal mark that the rest of the table shows to be in use."""

import re
from collections.abc import Iterable

from tracker.domain import units
from tracker.readers import rows
from tracker.readers.rows import Outcome, Source
from tracker.text import numerals

_NOT_APPLICABLE = {"", "-", "--", "–", "—", "n/a"}


def is_absent(cell: str) -> bool:
    return cell.lower() in _NOT_APPLICABLE


def figure_in(cell: str) -> tuple[str, str] | None:
    """The numeral and its unit, as in `90.5(samples/s)`. A spread, as in `12.3 ± 0.4 ms`, is dropped."""
    parts = numerals.split(cell)
    if parts is None or not parts[1]:
        return parts
    unit, *spread = re.split(r"\(?\s*(?:±|\+/?-)\s*", parts[1], maxsplit=1)
    if spread and not unit and (rest := numerals.split(spread[0].rstrip(")"))) and rest[1] != "%":
        unit = rest[1]
    return parts[0], re.sub(r"^[(\[](.*)[)\]]$", r"\1", unit.strip())


def is_number(cell: str) -> bool:
    parts = figure_in(cell)
    if parts is None or re.fullmatch(r"\d+[a-f]+", cell):  # the latter is a short SHA
        return False
    _, unit = parts
    return bool(re.fullmatch(r"%|[^\W\d]{0,12}(/\w+)?", unit))


class Numbers:
    def __init__(self, source: Source, delimiter: str) -> None:
        self.source, self.delimiter = source, delimiter
        self.shown: dict[int, set[numerals.Mark]] = {}  # the decimal marks that each column's cells show
        self._marks: dict[int, numerals.Mark | None] = {}  # the mark chosen for each column

    def learn(self, column: int, cells: Iterable[str]) -> None:
        marks = self.shown.setdefault(column, set())
        for cell in cells:
            # For speed, a cell with one point is not parsed once the column is known to use points.
            usual_points = 1 if "." in marks else 0
            if ("," in cell or "，" in cell or cell.count(".") > usual_points) and (parts := figure_in(cell)):
                numeral, rest = parts
                if not _is_prose(rest) and (mark := numerals.mark_shown_by(numeral)):
                    marks.add(mark)

    def read(self, cell: str, column: int, line: int, unit: str) -> tuple[float | Outcome, str]:
        """The value, and its unit: the cell's own if it has one, else `unit`."""
        if column not in self._marks:
            marks = self.shown.get(column) or {mark for shown in self.shown.values() for mark in shown}
            self._marks[column] = self.source.options.decimal or (min(marks) if len(marks) == 1 else None)
        mark = self._marks[column]
        if cell.isdecimal() or (mark == "." and cell.replace(".", "", 1).isdecimal()):
            return float(cell), unit
        parts = figure_in(cell)
        if parts is None:
            return rows.failure(cell), unit
        numeral, own_unit = parts
        if _is_prose(own_unit) and units.spell(own_unit) != unit:
            return rows.failure(cell), unit
        mark = mark or numerals.mark_shown_by(numeral) or self._mark_by_delimiter(numeral, line)
        value = numerals.value_of(numeral, mark)
        if value is None:
            raise self.source.error(
                line, f"'{cell}' is not a number with a decimal '{mark}'. Mend it, or check --decimal."
            )
        return value, units.spell(own_unit) or unit

    def _mark_by_delimiter(self, numeral: str, line: int) -> numerals.Mark:
        """A comma-separated file usually has decimal points, and a semicolon-separated one decimal commas."""
        if not numerals.is_ambiguous(numeral):
            return "."
        if not any(self.shown.values()):
            if "." in numeral and self.delimiter != ";":
                return "."
            if "," in numeral and self.delimiter == ",":
                self.source.note(
                    "took the comma in numbers for a thousands mark; --decimal comma says otherwise"
                )
                return "."
            if "," in numeral and self.delimiter == ";":
                self.source.note(
                    "took the comma in numbers for a decimal mark; --decimal point says otherwise"
                )
                return ","
        either = f"{numeral.replace(',', '.')} or {re.sub('[.,]', '', numeral)}"
        raise self.source.error(
            line, f"'{numeral}' is ambiguous: {either}. Settle it with --decimal point or --decimal comma."
        )


def _is_prose(rest: str) -> bool:
    """Whether what follows a number is words and not a unit, as in `500 Server Error`."""
    unit = units.spell(rest)
    return bool(rest) and unit not in ("%", "x", "×") and units.kind(unit) is None
