"""JSON records with a table's columns as their keys, such as the tracker's own JSONL export."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TextIO

from tracker.readers import json_node
from tracker.readers.json_node import Node
from tracker.readers.rows import Row, Source
from tracker.readers.tables.layout import header_score
from tracker.readers.tables.table import Table


def is_list(root: Node) -> bool:
    if not isinstance(root.value, list) or not root.value:
        return False
    first = root.value[0]
    return isinstance(first, dict) and header_score(list(first)) > 0


def is_record(node: Node) -> bool:
    """Whether it is one flat object whose keys look like a header."""
    if not isinstance(node.value, dict) or any(
        isinstance(value, dict | list) for value in node.value.values()
    ):
        return False
    return header_score(list(node.value)) > 0


def read_lines(source: Source, text: TextIO) -> Iterator[Row]:
    def objects() -> Iterator[tuple[int, dict[str, Any]]]:
        text.seek(0)
        for number, line in enumerate(text, 1):
            if line.strip():
                yield number, json_node.parse(source, line, number, f"line {number}").mapping()

    source.format = "JSON lines"
    return _read(source, objects)


def read_list(root: Node) -> Iterator[Row]:
    root.source.format = "JSON records"
    return _read(root.source, lambda: enumerate((item.mapping() for item in root.items()), 1))


def _read(source: Source, objects: Callable[[], Iterable[tuple[int, dict[str, Any]]]]) -> Iterator[Row]:
    header = list({key: None for _, each in objects() for key in each})

    def records() -> Iterator[tuple[int, list[str]]]:
        for number, each in objects():
            if each:
                values = map(each.get, header)
                yield number, ["" if value is None else str(value).strip() for value in values]

    return Table(source, 1, header, records, ",").rows()
