"""llama.cpp's llama-bench, as JSON, JSON lines or CSV. Its Markdown is an ordinary table."""

import re
from collections.abc import Iterator, Sequence

from tracker.readers import metric_names, rows, settings
from tracker.readers.dates import Dates
from tracker.readers.json_node import Node
from tracker.readers.rows import Origin, Row

_NO_SETTING = re.compile(r"(avg|stddev|samples)_\w+|build_commit")
_ALWAYS = ("backends", "n_threads")
# These are in the name only where they differ from the tool's defaults, so that a new one renames nothing.
_DEFAULTS = {
    "n_batch": ("2048",),
    "n_ubatch": ("512",),
    "n_gpu_layers": ("99", "999", "-1"),
    "type_k": ("f16",),
    "type_v": ("f16",),
    "split_mode": ("layer",),
    "tensor_split": ("0",),
    "tensor_buft_overrides": ("none",),
    "devices": ("auto",),
    "poll": ("50",),
    "cpu_mask": ("0x0",),
    "use_mmap": ("1",),
    **dict.fromkeys(
        [
            "flash_attn",
            "no_kv_offload",
            "main_gpu",
            "n_cpu_moe",
            "embeddings",
            "no_op_offload",
            "no_host",
            "cpu_strict",
            "use_direct_io",
        ],
        ("0",),
    ),
}


def recognises(record: Node) -> bool:
    return record.has("avg_ts", "n_prompt", "n_gen")


def read(records: Sequence[Node]) -> Iterator[Row]:
    source, dates = records[0].source, Dates(records[0].source)
    source.format, source.has_columns = "llama-bench", True
    for record in records:
        commit = rows.commit_id(record["build_commit"].text())
        start = record["test_time"]
        machine = ", ".join(filter(None, (record[key].text() for key in ("gpu_info", "cpu_info"))))
        origin = dates.dated(Origin(commit=commit, machine=machine), start.text(), start.path)
        chosen = (*_ALWAYS, *map(metric_names.key, source.options.case_columns))
        given = {key: _spelled(record[key]) for key in (*chosen, *_DEFAULTS)}
        given = {key: value for key, value in given.items() if key in chosen or value not in _DEFAULTS[key]}
        fields = settings.among(record.mapping(), source.options)
        further = {key: _spelled(record[key]) for key in fields if not _NO_SETTING.fullmatch(key)}
        case = settings.column(f"{record['model_type'].text()} {_test(record)}", given, further=further)
        assert case.naming is not None
        lengths = tuple((key, _spelled(record[key])) for key in ("n_prompt", "n_gen", "n_depth"))
        naming = case.naming._replace(settings=(*case.naming.settings, *lengths))
        column = case._replace(metric="throughput", unit="tokens/s", better="higher", naming=naming)
        yield Row(origin, column, record["avg_ts"].figure())


def _test(record: Node) -> str:
    """It is named as in the tool's own table: `pp512`, `tg128`, or `tg128 @ d4096`."""
    prompt, generated, depth = (_spelled(record[key]) for key in ("n_prompt", "n_gen", "n_depth"))
    test = "+".join(f"{kind}{count}" for kind, count in (("pp", prompt), ("tg", generated)) if count != "0")
    return test if depth in ("", "0") else f"{test} @ d{depth}"


def _spelled(node: Node) -> str:
    """The CSV has 0 and 1 where the JSON has false and true."""
    return settings.spelled(int(node.value) if isinstance(node.value, bool) else node.text())
