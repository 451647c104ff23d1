"""CSV and TSV: find the delimiter and the header, and pass over what is not a row of results."""

import csv
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from tracker.domain import units
from tracker.readers import metric_names
from tracker.readers.rows import Row, Source
from tracker.readers.tables.cells import is_number
from tracker.readers.tables.layout import header_score
from tracker.readers.tables.table import Table
from tracker.text import sanitise

HEAD_LINES = 50
MAX_COLUMNS = 20_000
SURE_SCORE = 3  # a line with this `header_score` is plainly a header

_OF_A_LOG = re.compile(r'[{}"]|\S\s*=\s*\d|^\[\d|:\s+[-+]?\d')
_TOTAL = re.compile(r"(grand )?totals?:?|sum|average|mean|合计|总计|平均", re.IGNORECASE)


class _Header(NamedTuple):
    line: int
    cells: list[str]
    delimiter: str
    score: int


def read(source: Source, text: TextIO) -> Iterator[Row] | None:
    """None if no line near the top looks like a header."""
    lines = list(itertools.islice(iter(lambda: text.readline(1 << 20), ""), HEAD_LINES))
    found = _find_header(lines)
    if found is None:
        return None
    start, delimiter = found.line, found.delimiter
    header = [cell.strip() for cell in found.cells]
    if len(header) > MAX_COLUMNS:
        raise source.error(start, f"has {len(header):,} columns; the limit is {MAX_COLUMNS:,}.")
    if any(line.strip(f'{delimiter}\n" ') for line in lines[: start - 1]):
        source.note(f"skipped what stands above the header on line {start}")
    source.format = {"\t": "TSV", "|": "Markdown" if not header[0] else "CSV"}.get(delimiter, "CSV")
    passes = itertools.count()

    def records() -> Iterator[tuple[int, list[str]]]:
        return _records(source, text, start, header, delimiter, first_pass=next(passes) == 0)

    return Table(source, start, header, records, delimiter).rows()


def _find_header(lines: list[str]) -> _Header | None:
    """The first line that is plainly a header, or else the likeliest, split by the delimiter that fits best.

    The first line with a header's word in it will not do, because a title may have one: `Date:,2026-01-01`.
    """
    candidates = []
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|":
            cells = _split(line, delimiter)
            if any(map(_OF_A_LOG.search, cells)):
                continue
            score = header_score(cells) or (number == 1 and _heads_numbers(cells, lines[1:3], delimiter))
            if score > 1 or (score and _has_rows_below(cells, lines[number:], delimiter)):
                candidates.append(_Header(number, cells, delimiter, min(score, SURE_SCORE)))
    return max(candidates, key=lambda each: (each.score, -each.line, len(each.cells)), default=None)


def _has_rows_below(cells: list[str], below: list[str], delimiter: str) -> bool:
    """Any line of a log may have a word such as `loss`. A header has rows below it, with bare figures."""
    rows = [_split(line, delimiter) for line in below if line.strip(f"{delimiter}\n -:")][:3]
    has_figures = any(is_number(cell.strip()) for row in rows for cell in row)
    return has_figures and not any(is_number(cell.strip()) for cell in cells)


def _heads_numbers(cells: list[str], below: list[str], delimiter: str) -> bool:
    """A home-made table may have no word in its header that the tracker knows."""
    rows = [_split(line, delimiter) for line in below if line.strip()]
    has_names = len(cells) > 1 and all(
        re.fullmatch(r"[^\W\d][\w /()%.-]{0,39}", cell.strip()) for cell in cells
    )
    is_figure = re.compile(r"[-+\d.,eE]+").fullmatch
    return (
        has_names and bool(rows) and all(len(row) == len(cells) and any(map(is_figure, row)) for row in rows)
    )


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def _records(
    source: Source, text: TextIO, start: int, header: list[str], delimiter: str, first_pass: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each row of results below the header, with its line. Only the first pass notes what it skips."""
    text.seek(0)
    reader = csv.reader(itertools.islice(text, start, None), delimiter=delimiter, skipinitialspace=True)
    width, first_key, end = len(header), header[0].lower(), start
    try:
        for raw in reader:
            line, end = end + 1, start + reader.line_num
            cells = list(map(str.strip, raw))
            joined = "".join(cells)
            if not joined or (delimiter == "|" and not joined.strip("-:")):  # a Markdown table's rule
                continue
            if end > line and any(cell.count(delimiter) >= width - 1 for cell in cells if "\n" in cell):
                raise source.error(line, "a quotation mark here is never closed. Close it, or double it.")
            if line == start + 1 and _is_units_row(cells):
                raise source.error(
                    line, "holds units, not results. Move them into the header: `latency (ms)`."
                )
            if len(cells) != width or "" in cells or cells[0].lower() == first_key:
                if why := _not_a_result(cells, header):
                    if first_pass:
                        source.note(f"skipped {why}")
                    continue
                if any(cells[width:]):
                    fix = f"Put quotes round any cell that holds '{delimiter}'."
                    raise source.error(line, f"has {len(cells)} cells, and the header has {width}. {fix}")
                cells = (cells + [""] * width)[:width]
            yield line, [_plain(cell) for cell in cells] if "'" in joined or '="' in joined else cells
    except csv.Error as error:
        raise source.error(
            end + 1, f"cannot be read as a table: {error}. Check its quotation marks."
        ) from None


def _not_a_result(cells: list[str], header: list[str]) -> str | None:
    """What the row is, if it is not a result."""
    filled = [cell for cell in cells if cell]
    starts_like_header = cells[0].lower() == header[0].lower()
    if starts_like_header and list(map(metric_names.key, cells)) == list(map(metric_names.key, header)):
        return "a repeat of the header"
    if cells[0].startswith(("#", "```")) or (len(filled) == 1 and " " in filled[0] and len(header) > 2):
        return "a remark"
    if _TOTAL.fullmatch(cells[0]) and not cells[1]:
        return "a row of totals"
    return None


def _is_units_row(cells: list[str]) -> bool:
    has_units = any(units.kind(units.spell(cell.strip("()[]"))) for cell in cells)
    has_digits = any(char.isdigit() for cell in cells for char in cell)
    return has_units and not has_digits and not cells[0].strip("-")


def _plain(cell: str) -> str:
    """The cell without the guards that keep a spreadsheet from reading text as a formula or a number."""
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return sanitise.unguard_formula(cell)
