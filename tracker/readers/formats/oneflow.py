"""OneFlow's nightly report, as raw Markdown or as copied from the page."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from tracker.readers import metric_names, rows
from tracker.readers.dates import Dates
from tracker.readers.rows import Column, Origin, Row, Source
from tracker.readers.tables.cells import Numbers

CAPTION = re.compile(r"^(?:<p[^>]*>|[#*\s])*表\s*(\d\S+)\s+(.*?)\s*运行结果", re.MULTILINE)

_TITLE = re.compile(r"\d{6}_(\S+?)_All_Models_Test_Report_On_(\S+)")
_LINK = re.compile(r"\[([^\]]*)\]\(([^)]*)\)")
_SHA = re.compile(r"[0-9a-fA-F]{6,40}")
_FIGURES = r"\S+ ?[MG]iB(?: ?/ ?[^\s/]+)+"


@dataclass
class _Table:
    night: date
    line: int
    commits: list[str] = field(default_factory=list)
    metrics: list[list[tuple[str, str]]] = field(default_factory=list)  # for each commit
    repo_url: str = ""
    cases: int = 0


def read(source: Source, text: str) -> Iterator[Row]:
    source.format = "OneFlow's report"
    title = _TITLE.search(text)
    source.lacks_incidents = True
    base = Origin(project=title[1], branch=title[2], tracked=True) if title else Origin()
    dates, numbers = Dates(source), Numbers(source, ",")
    table = None
    for number, line in enumerate(text.split("\n"), 1):
        if caption := CAPTION.match(line):
            _note_if_empty(source, table)
            table = _Table(dates.night(caption[1], number), number)
        elif table and (cells := _cells(line)):
            filled = [word for cell in cells for word in cell.split()]
            if filled and not table.commits and all(map(_SHA.fullmatch, filled)):
                table.commits = [sha.lower() for sha in filled]
                url = re.search(r"\]\((https?://[^)\s]+)/commit/", line)
                table.repo_url = url[1] if url else ""
            elif filled and not table.metrics and filled[0].lower().startswith("memory"):
                headers = re.split(r"(?i)\s+(?=memory)", " ".join(filled))
                table.metrics = [
                    [metric_names.metric_and_unit(m.strip()) for m in re.split(r"/(?![^(]*\))", h)]
                    for h in headers
                ]
            elif table.metrics and len(cells) > 1 and re.fullmatch(r"\S+_\S+", cells[0]):
                origin = base._replace(night=table.night, repo_url=table.repo_url)
                yield from _case(source, number, table, origin, cells, numbers)
    _note_if_empty(source, table)


def _cells(line: str) -> list[str]:
    """Split a row of Markdown, or a row copied from the page, where tabs or only spaces part the cells."""
    line = html.unescape(_LINK.sub(r"\1", line)).replace("\\_", "_").replace("\xa0", " ").strip(" ")
    if line.startswith("|"):
        return [cell.strip(" *`") for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]
    if "\t" in line.strip():
        return [cell.strip() for cell in line.split("\t")]
    first, _, rest = line.strip().partition(" ")
    if not first:
        return []
    if re.fullmatch(rf"(?:\s*{_FIGURES})+", rest):
        return [first, *re.findall(_FIGURES, rest)]
    return [first, rest.strip()] if rest.strip() else [first]


def _case(
    source: Source, line: int, table: _Table, origin: Origin, cells: list[str], numbers: Numbers
) -> Iterator[Row]:
    case, *figures = cells
    while len(figures) > len(table.commits) and not figures[-1]:
        figures.pop()
    if len(figures) != len(table.commits):
        fix = "Import the comment's Markdown, which keeps empty cells."
        raise source.error(
            line, f"has figures for {len(figures)} commits under a header of {len(table.commits)}. {fix}"
        )
    table.cases += 1
    for place, (commit, cell) in enumerate(zip(table.commits, figures, strict=True)):
        if not cell:
            continue
        metrics = table.metrics[min(place, len(table.metrics) - 1)]
        parts = [part.strip() for part in cell.split("/")]
        here = origin._replace(commit=commit)
        lacks_figures = len(parts) == 1 or any(part.lower().startswith("none") for part in parts)
        if lacks_figures and not cell[0].isdigit():
            yield Row(here, Column(case), rows.failure(cell))
        elif len(parts) != len(metrics):
            raise source.error(
                line, f"'{cell}' has {len(parts)} figures and its header has {len(metrics)}. Mend it."
            )
        else:
            for (metric, unit), part in zip(metrics, parts, strict=True):
                value, own_unit = numbers.read(part, 0, line, unit)
                yield Row(here, Column(case, metric, own_unit), value)


def _note_if_empty(source: Source, table: _Table | None) -> None:
    if table and not table.cases:
        source.note("skipped a table that holds no figures")


def caption_for(name: str) -> str:
    """OneFlow names a case `Model_mode_kind_..._1n8g`, and its table by the first three words."""
    named = re.fullmatch(r"([^_]+)_([^_]+)_([^_]+)_(?:.+_)?\d+n\d+[gc]", name)
    return " ".join(named.groups()) if named else ""
