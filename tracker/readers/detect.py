"""Recognise a file's format by its content.

To add a format, write its reader in `formats/` and add a row to one of the tables at the end.
"""

import csv
import itertools
import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

from tracker.readers import json_node
from tracker.readers.formats import (
    action_benchmark,
    asv,
    comments,
    dllogger,
    google_benchmark,
    hf_trainer,
    hyperfine,
    llama_bench,
    nccl_tests,
    nested,
    oneflow,
    pyperf,
    pytest_benchmark,
    pytorch_v3,
    serving,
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
    "The tracker reads tables (CSV, TSV, Markdown, JSON records), its own exports and comments, OneFlow's "
    "report, vLLM, SGLang, llama-bench, nccl-tests, PyTorch's benchmarks, Hugging Face Trainer, asv, pyperf, "
    "pytest-benchmark, Google Benchmark, hyperfine, TorchBench, dllogger and github-action-benchmark. "
    "To track a training script or any other tool, run it from a suite: give each metric a `pattern` for its "
    "output, or for a JSON file under `results` name each metric by its path."
)


class RecordFormat(NamedTuple):
    """Its records may come as a JSON list, as one object, as JSON lines, or as the rows of a CSV."""

    recognises: Callable[[Node], bool]  # is given the first
    read: Callable[[Sequence[Node]], Iterator[Row]]


class TextFormat(NamedTuple):
    recognises: Callable[[str], bool]  # is given the head of the file
    read: Callable[[Source, TextIO], Iterator[Row]]


class JsonFormat(NamedTuple):
    recognises: Callable[[Node], bool]
    read: Callable[[Node], Iterator[Row]]


def read_file(source: Source, path: Path) -> Iterator[Row]:
    with open_text(path, MAX_MIB, source.options.encoding) as text:
        if not source.options.encoding and text.encoding not in ("ascii", "utf-8", "utf-8-sig"):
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
    if (rows := delimited.read(source, text)) is not None:
        return rows
    text.seek(0)
    if any(map(nccl_tests.recognises, text)):  # With NCCL_DEBUG its table comes after a log of any length.
        text.seek(0)
        return nccl_tests.read(source, text)
    raise source.error(None, f"is in no format that the tracker knows. {_KNOWN_FORMATS}")


def _read_json(source: Source, text: TextIO) -> Iterator[Row]:
    root = json_node.parse(source, _whole(source, text))
    if rows := _read_records(root.items() if isinstance(root.value, list) else [root]):
        return rows
    for recognises, read in JSON_FORMATS:
        if recognises(root):
            return read(root)
    if json_records.is_record(root):
        return json_records.read_list(Node(source, [root.value]))
    if source.options.metrics and not source.options.command:
        return nested.read(root, sorted(source.options.metrics))
    raise source.error(None, f"is JSON, but in no format that the tracker knows. {_KNOWN_FORMATS}")


def _read_records(records: Sequence[Node]) -> Iterator[Row] | None:
    return next(
        (each.read(records) for each in RECORD_FORMATS if records and each.recognises(records[0])), None
    )


def _is_json_lines(head: str) -> bool:
    """Whether the first line is a whole JSON document, and another follows it."""
    first, _, rest = head.partition("\n")
    try:
        return isinstance(json.loads(first), dict | list) and rest.lstrip().startswith(("{", "["))
    except (ValueError, RecursionError):
        return False


def _read_json_lines(source: Source, text: TextIO) -> Iterator[Row]:
    """A table is read line by line, since an export may be large. A line may also hold a list of records."""
    lines = (json_node.parse(source, line, n, f"line {n}") for n, line in enumerate(text, 1) if line.strip())
    records = (
        record for node in lines for record in (node.items() if isinstance(node.value, list) else [node])
    )
    first = next(records, Node(source, None))
    for recognises, read in RECORD_FORMATS:
        if recognises(first):
            return read([first, *records])
    if json_records.is_list(Node(source, [first.value])):
        return json_records.read_lines(source, text)
    raise source.error(None, f"is JSON lines, but in no format that the tracker knows. {_KNOWN_FORMATS}")


def _is_llama_csv(head: str) -> bool:
    return {"avg_ts", "n_prompt", "n_gen"} <= set(re.findall(r"\w+", head.partition("\n")[0]))


def _read_llama_csv(source: Source, text: TextIO) -> Iterator[Row]:
    header, *lines = (line for line in text if line.strip())
    reader = csv.DictReader(
        [header, *(each for each in lines if each != header)], delimiter=max(",;\t", key=header.count)
    )
    records = [
        Node(source, {k.strip(): v for k, v in row.items() if k}, f"row {n}")
        for n, row in enumerate(reader, 1)
    ]
    return llama_bench.read(records) if records else iter(())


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


# In each table, the first row that recognises a file reads it.
TEXT_FORMATS = (
    TextFormat(action_benchmark.is_data_js, _read_data_js),
    TextFormat(_is_fenced_json, _refuse_code_fence),
    TextFormat(_is_json_lines, _read_json_lines),
    TextFormat(json_node.looks_like_json, _read_json),
    TextFormat(dllogger.recognises, dllogger.read),
    TextFormat(_looks_like_report, _read_report_file),
    TextFormat(nccl_tests.recognises, nccl_tests.read),
    TextFormat(_is_llama_csv, _read_llama_csv),
)
RECORD_FORMATS = (
    RecordFormat(serving.recognises, serving.read),
    RecordFormat(llama_bench.recognises, llama_bench.read),
    RecordFormat(pytorch_v3.recognises, pytorch_v3.read),
    RecordFormat(hf_trainer.recognises, hf_trainer.read),
)
JSON_FORMATS = (
    JsonFormat(action_benchmark.is_custom, action_benchmark.read_custom),
    JsonFormat(json_records.is_list, json_records.read_list),
    JsonFormat(pytest_benchmark.recognises, pytest_benchmark.read),
    JsonFormat(pyperf.recognises, pyperf.read),
    JsonFormat(asv.recognises, asv.read),
    JsonFormat(hf_trainer.is_state, hf_trainer.read_state),
    JsonFormat(google_benchmark.recognises, google_benchmark.read),
    JsonFormat(hyperfine.recognises, hyperfine.read),
    JsonFormat(torchbench.recognises, torchbench.read),
    JsonFormat(action_benchmark.is_history, action_benchmark.read_history),
)
