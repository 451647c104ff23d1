"""github-action-benchmark: its custom JSON, and the whole history in its data.js."""

import re
from collections import Counter
from collections.abc import Iterator

from tracker.domain import units
from tracker.domain.metrics import Better
from tracker.readers import json_node, metric_names, rows
from tracker.readers.dates import Dates
from tracker.readers.json_node import Node
from tracker.readers.rows import Column, Origin, Outcome, Row, Source
from tracker.text import sanitise

_CUSTOM: dict[str, Better] = {"custombiggerisbetter": "higher", "customsmallerisbetter": "lower"}
_OTHER_TOOLS: dict[str, Better] = {
    **dict.fromkeys(["pytest", "benchmarkjs"], "higher"),
    **dict.fromkeys(
        ["cargo", "go", "googlecpp", "catch2", "julia", "benchmarkdotnet", "benchmarkluau"], "lower"
    ),
}


def is_custom(root: Node) -> bool:
    """A list of names and values. With a commit, a date or a metric it is a table of records instead."""
    if not isinstance(root.value, list) or not root.value:
        return False
    first = Node(root.source, root.value[0])
    return first.has("name", "value") and not any(first.has(key) for key in ("commit", "date", "metric"))


def is_history(root: Node) -> bool:
    return root.has("entries")


def is_data_js(head: str) -> bool:
    return bool(re.match(r"(//.*\s+)*window\.BENCHMARK_DATA\s*=", head))


def read_data_js(source: Source, script: str) -> Iterator[Row]:
    """data.js is the history as JSON, assigned to a variable."""
    before, _, rest = script.partition("BENCHMARK_DATA")
    document = rest.partition("=")[2].rstrip().removesuffix(";")
    return read_history(json_node.parse(source, document, first_line=before.count("\n") + 1))


def read_custom(root: Node) -> Iterator[Row]:
    root.source.format, root.source.one_direction = "github-action-benchmark", True
    for bench in root.items():
        if bench.value:
            yield from (
                Row(Origin(), column, figure) for column, figure in _figures(bench, bench["name"].name())
            )


def read_history(root: Node) -> Iterator[Row]:
    """A commit's author, with name and address, is in the file and is not read."""
    root.source.format = "github-action-benchmark history"
    dates = Dates(root.source)
    suites = {rows.name(suite): entries.items() for suite, entries in root["entries"].members()}
    used_by = Counter(
        name
        for entries in suites.values()
        for name in {bench["name"].name() for entry in entries for bench in entry["benches"].items()}
    )
    for suite, entries in suites.items():
        for entry in entries:
            commit, tool = entry["commit"], entry["tool"].text().lower()
            message = str(commit["message"].value or "").partition("\n")[0]
            if message.startswith("Merge "):  # a merge's subject names people
                message = ""
            origin = Origin(
                commit=rows.commit_id(commit["id"].name()),
                subject=sanitise.one_line(message),
                repo_url=root["repoUrl"].text(),
            )
            origin = dates.dated(origin, entry["date"].name(), entry["date"].path)
            for bench in entry["benches"].items():
                name = bench["name"].name()
                for column, figure in _figures(bench, f"{suite}/{name}" if used_by[name] > 1 else name):
                    yield Row(
                        origin,
                        column._replace(better=_better(root.source, tool, column), table=suite),
                        figure,
                    )


def _better(source: Source, tool: str, column: Column) -> Better | None:
    """A suite has one direction for all its benchmarks. A time or a rate among them has its own."""
    by_unit = (
        metric_names.direction(column.unit, column.unit)
        if units.kind(column.unit) not in (None, "bytes")
        else None
    )
    if by_unit and _CUSTOM.get(tool, by_unit) != by_unit:
        source.notes[
            f"took {by_unit} for better in {column.unit}, although the suite's tool says otherwise"
        ] = 1
    return by_unit or _CUSTOM.get(tool) or _OTHER_TOOLS.get(tool)


def _figures(bench: Node, case: str) -> Iterator[tuple[Column, float | Outcome]]:
    """For Go, further figures stand in the unit: `ns/op  128 B/op  2 allocs/op`."""
    first, *further = re.split(r"\s+(\d[\d.e+]*)\s+(?=\S+/\S)", bench["unit"].text())
    unit = units.spell(first)
    yield Column(case, metric_names.by_unit(unit), unit), bench["value"].figure()
    for figure, text in zip(further[::2], further[1::2], strict=True):
        unit = units.spell(text.removesuffix("/op"))
        metric, unit = (metric_names.by_unit(unit), unit) if units.kind(unit) else (unit, "")
        yield Column(case, metric, unit), Node(bench.source, figure, bench["unit"].path).figure()
