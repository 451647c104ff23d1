"""Recognise a file's format by its content."""

import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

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
from tracker.readers.tables.layout import header_score
from tracker.text import comment_data
from tracker.text.textfile import open_text

MAX_MIB = 2048  # for the formats that are read line by line
HEAD = 1 << 18

_FORMATS = (
    "The tracker reads CSV and TSV with a header (date, commit, case and so on), its own exports and "
    "comments, OneFlow's report, pytest-benchmark, Google Benchmark, hyperfine, TorchBench, dllogger and "
    "github-action-benchmark."
)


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
    theirs = re.search(r"(?im)^\W*Memory/", text)
    return itertools.chain(oneflow.read(source, text) if theirs else (), comments.read(source, text))


def _read(source: Source, text: TextIO) -> Iterator[Row]:
    head = text.read(HEAD).lstrip()
    text.seek(0)
    if not head:
        raise source.error(None, "is empty.")
    if re.match(r"(//.*\s+)*window\.BENCHMARK_DATA\s*=", head):
        before, _, rest = _whole(source, text).partition("BENCHMARK_DATA")
        document = rest.partition("=")[2].rstrip().removesuffix(";")
        return action_benchmark.read_history(json_node.parse(source, document, before.count("\n") + 1))
    if re.match(r"```\w*\s+[{\[]", head):
        raise source.error(1, "starts with a Markdown code fence. Remove the lines of backticks.")
    if _is_json_lines(head):
        return json_records.read_lines(source, text)
    if re.match(r'\{|\[\s*[{\[\]"]|//|/\*', head):
        return _read_json(json_node.parse(source, _whole(source, text)))
    if re.search(r"(?m)^\s*DLLL ", head):
        return dllogger.read(source, text)
    if is_report(head) or re.search(r"(?m)^### \S+ \d{4}-\d\d-\d\d ", head):
        whole = _whole(source, text)
        if is_report(whole):
            return read_report(source, whole)
        raise source.error(
            None, "is a report without its hidden data lines. Copy its Markdown whole, or use --issue."
        )
    if (rows := delimited.read(source, text)) is not None:
        return rows
    raise source.error(None, f"is in no format that the tracker knows. {_FORMATS}")


def _whole(source: Source, text: TextIO) -> str:
    content = text.read((json_node.MAX_MIB << 20) + 1)
    if len(content) > json_node.MAX_MIB << 20:
        raise source.error(
            None, f"is larger than the limit of {json_node.MAX_MIB} MiB for its format. Split it."
        )
    return content


def _is_json_lines(head: str) -> bool:
    try:
        first = json.loads(head.partition("\n")[0]) if head.startswith("{") else None
    except (ValueError, RecursionError):
        return False
    flat = isinstance(first, dict) and not any(isinstance(value, dict | list) for value in first.values())
    return flat and header_score(list(first or ())) > 0


def _read_json(root: Node) -> Iterator[Row]:
    if isinstance(root.value, list) and root.value:
        first = root.items()[0]
        if first.has("name", "value") and not (
            first.has("commit") or first.has("date") or first.has("metric")
        ):
            return action_benchmark.read_custom(root)
        if isinstance(first.value, dict) and header_score(list(first.value)):
            return json_records.read_list(root)
    elif root.has("benchmarks"):
        has_stats = any(benchmark.has("stats") for benchmark in root["benchmarks"].items())
        return pytest_benchmark.read(root) if has_stats else google_benchmark.read(root)
    elif root.has("results") and all(result.has("command") for result in root["results"].items()):
        return hyperfine.read(root)
    elif root.has("environ", "metrics"):
        return torchbench.read(root)
    elif root.has("entries"):
        return action_benchmark.read_history(root)
    raise root.error(f"is JSON, but in no format that the tracker knows. {_FORMATS}")
