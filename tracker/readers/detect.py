"""Recognise a file's format by its content.

To add a format, write its reader in `formats/` and add a row to `TEXT_FORMATS` or `JSON_FORMATS`.
"""

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

from tracker.readers import json_node
from tracker.readers.formats import (
    action_benchmark,
    comments,
    dllogger,
    google_benchmark,
    hyperfine,
    oneflow,
    pytest_benchmark,
    torchbench,
)
from tracker.readers.json_node import Node
from tracker.readers.rows import Row, Source
from tracker.readers.tables import delimited, json_records
from tracker.text import comment_data
from tracker.text.textfile import open_text

MAX_MIB = 2048  # for the formats that are read line by line
HEAD_CHARS = 1 << 18  # how much of a file its format is recognised from

_KNOWN_FORMATS = (
    "The tracker reads CSV and TSV with a header (date, commit, case and so on), its own exports and "
    "comments, OneFlow's report, pytest-benchmark, Google Benchmark, hyperfine, TorchBench, dllogger and "
    "github-action-benchmark."
)


class TextFormat(NamedTuple):
    recognises: Callable[[str], bool]  # is given the head of the file
    read: Callable[[Source, TextIO], Iterator[Row]]


class JsonFormat(NamedTuple):
    recognises: Callable[[Node], bool]
    read: Callable[[Node], Iterator[Row]]


def read_file(source: Source, path: Path) -> Iterator[Row]:
    with open_text(path, MAX_MIB, source.options.encoding) as text:
        if not source.options.encoding and text.encoding not in ("utf-8", "utf-8-sig"):
            source.note(f"read as {text.encoding}, not UTF-8; --encoding overrides that")
        yield from _read(source, text)


def is_report(text: str) -> bool:
    return bool(comment_data.LINE.search(text) or oneflow.CAPTION.search(text))


def read_report(source: Source, text: str) -> Iterator[Row]:
    """An issue may hold OneFlow's comments and then ours, whose Chinese captions look the same."""
    if not comment_data.LINE.search(text):
        return oneflow.read(source, text)
    if re.search(r"(?im)^\W*Memory/", text):  # the header of one of OneFlow's tables
        return itertools.chain(oneflow.read(source, text), comments.read(source, text))
    return comments.read(source, text)


def _read(source: Source, text: TextIO) -> Iterator[Row]:
    head = text.read(HEAD_CHARS).lstrip()
    text.seek(0)
    if not head:
        raise source.error(None, "is empty.")
    for recognises, read in TEXT_FORMATS:
        if recognises(head):
            return read(source, text)
    # CSV and TSV have no mark of their own, so what is left is searched for a header.
    rows = delimited.read(source, text)
    if rows is None:
        raise source.error(None, f"is in no format that the tracker knows. {_KNOWN_FORMATS}")
    return rows


def _read_json(source: Source, text: TextIO) -> Iterator[Row]:
    root = json_node.parse(source, _whole(source, text))
    for recognises, read in JSON_FORMATS:
        if recognises(root):
            return read(root)
    raise root.error(f"is JSON, but in no format that the tracker knows. {_KNOWN_FORMATS}")


def _read_data_js(source: Source, text: TextIO) -> Iterator[Row]:
    return action_benchmark.read_data_js(source, _whole(source, text))


def _is_fenced_json(head: str) -> bool:
    return bool(re.match(r"```\w*\s+[{\[]", head))


def _refuse_code_fence(source: Source, text: TextIO) -> Iterator[Row]:
    raise source.error(1, "starts with a Markdown code fence. Remove the lines of backticks.")


def _looks_like_report(head: str) -> bool:
    """A report's title is enough, because its hidden data lines may come after the head."""
    return is_report(head) or bool(re.search(r"(?m)^### \S+ \d{4}-\d\d-\d\d ", head))


def _read_report_file(source: Source, text: TextIO) -> Iterator[Row]:
    whole = _whole(source, text)
    if not is_report(whole):
        raise source.error(
            None, "is a report without its hidden data lines. Copy its Markdown whole, or use --issue."
        )
    return read_report(source, whole)


def _whole(source: Source, text: TextIO) -> str:
    limit = json_node.MAX_MIB << 20
    content = text.read(limit + 1)
    if len(content) > limit:
        raise source.error(
            None, f"is larger than the limit of {json_node.MAX_MIB} MiB for its format. Split it."
        )
    return content


# In both tables, the first row that recognises a file reads it.
TEXT_FORMATS = (
    TextFormat(action_benchmark.is_data_js, _read_data_js),
    TextFormat(_is_fenced_json, _refuse_code_fence),
    TextFormat(json_records.is_lines, json_records.read_lines),
    TextFormat(json_node.looks_like_json, _read_json),
    TextFormat(dllogger.recognises, dllogger.read),
    TextFormat(_looks_like_report, _read_report_file),
)
JSON_FORMATS = (
    JsonFormat(action_benchmark.is_custom, action_benchmark.read_custom),
    JsonFormat(json_records.is_list, json_records.read_list),
    JsonFormat(pytest_benchmark.recognises, pytest_benchmark.read),
    JsonFormat(google_benchmark.recognises, google_benchmark.read),
    JsonFormat(hyperfine.recognises, hyperfine.read),
    JsonFormat(torchbench.recognises, torchbench.read),
    JsonFormat(action_benchmark.is_history, action_benchmark.read_history),
)
