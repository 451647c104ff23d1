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


class Numbers:
    def __init__(self, source: Source, delimiter: str) -> None:
        self.source, self.delimiter = source, delimiter
        self.shown: dict[int, set[numerals.Mark]] = {}
        self._marks: dict[int, numerals.Mark | None] = {}

    def learn(self, column: int, cells: Iterable[str]) -> None:
        marks = self.shown.setdefault(column, set())
        for cell in cells:
            if "," in cell or "，" in cell or cell.count(".") > ("." in marks):
                parts = numerals.split(cell)
                if parts and not _is_prose(parts[1]) and (mark := numerals.mark_shown_by(parts[0])):
                    marks.add(mark)

    def read(self, cell: str, column: int, line: int, unit: str) -> tuple[float | Outcome, str]:
        """The value, and its unit: the cell's own if it has one, else `unit`."""
        if column not in self._marks:
            marks = self.shown.get(column) or {mark for shown in self.shown.values() for mark in shown}
            self._marks[column] = self.source.options.decimal or (min(marks) if len(marks) == 1 else None)
        mark = self._marks[column]
        if cell.isdecimal() or (mark == "." and cell.replace(".", "", 1).isdecimal()):
            return float(cell), unit
        parts = numerals.split(cell)
        if parts is None or (_is_prose(parts[1]) and units.spell(parts[1]) != unit):
            return rows.failure(cell), unit
        numeral, own_unit = parts
        mark = mark or numerals.mark_shown_by(numeral) or self._by_custom(numeral, line)
        value = numerals.value_of(numeral, mark)
        if value is None:
            raise self.source.error(
                line, f"'{cell}' is not a number with a decimal '{mark}'. Mend it, or check --decimal."
            )
        return value, units.spell(own_unit) or unit

    def _by_custom(self, numeral: str, line: int) -> numerals.Mark:
        """Where commas part the cells the decimal mark is a point, and where semicolons do, a comma."""
        if not numerals.is_ambiguous(numeral):
            return "."
        if not any(self.shown.values()):
            if "." in numeral and self.delimiter != ";":
                return "."
            if "," in numeral and self.delimiter in ",;":
                word, other = ("thousands", "comma") if self.delimiter == "," else ("decimal", "point")
                self.source.note(
                    f"took the comma in numbers for a {word} mark; --decimal {other} says otherwise"
                )
                return "." if self.delimiter == "," else ","
        either = f"{numeral.replace(',', '.')} or {re.sub('[.,]', '', numeral)}"
        raise self.source.error(
            line, f"'{numeral}' is ambiguous: {either}. Settle it with --decimal point or --decimal comma."
        )


def _is_prose(rest: str) -> bool:
    """`500 Server Error` is not five hundred of something."""
    unit = units.spell(rest)
    return bool(rest) and unit not in ("%", "x", "×") and units.kind(unit) is None
