"""The results of vLLM's and SGLang's serving benchmarks: one record a run, with settings beside figures."""

import re
from collections.abc import Iterator, Mapping, Sequence

from tracker.domain import units
from tracker.readers import metric_names, rows, settings
from tracker.readers.dates import Dates
from tracker.readers.json_node import Node
from tracker.readers.rows import Column, Naming, Origin, Row

_SETTINGS = [
    "backend",
    "framework",
    "label",
    "dataset_name",
    "request_rate",
    "max_concurrency",
    "num_prompts",
    "random_input_len",
    "random_output_len",
    "sharegpt_output_len",
    "random_range_ratio",
]
_UNITS = {"request_throughput": "requests/s", "request_goodput": "requests/s"}
_WATCHED = {
    "request_throughput",
    "output_throughput",
    *(f"{stat}_{what}" for stat in ("median", "p99") for what in ("ttft", "tpot", "itl")),
    "median_e2el",
    "median_e2e_latency",
}
_COMMITS = ("commit", "commit_id", "git_sha")
_ORIGIN = ("date", *_COMMITS)
_NOT_SETTINGS = ("model_id", "tokenizer_id", "endpoint_type", "concurrency")  # SGLang measures the last.
# Figures whose names give no direction.
_FIGURES = re.compile(
    r"concurrency|failed|errors|rtfx|accept_length|(total|max_output|max_concurrent|spec_decode)_.*"
)
_SERVER_SIZES = ("tp_size", "dp_size", "pp_size", "ep_size")


def recognises(record: Node) -> bool:
    """A record that names its case is a row of someone's own table."""
    return (
        record.has("output_throughput")
        and not record.has("case")
        and any("ttft_ms" in key for key in record.mapping())
    )


def read(records: Sequence[Node]) -> Iterator[Row]:
    source, dates = records[0].source, Dates(records[0].source)
    source.format, source.has_columns = "vLLM or SGLang serving", True
    for record in records:
        fields = {
            key.lower(): node for key, node in record.members() if not isinstance(node.value, dict | list)
        }
        given = {key: node.value for key, node in fields.items() if _is_setting(key, node)}
        case = _case(record, fields, given)
        commit = next(filter(None, (record[key].text() for key in _COMMITS)), "")
        origin = dates.dated(
            Origin(commit=rows.commit_id(commit)), record["date"].text(), record["date"].path
        )
        sent, finished = record["num_prompts"].figure(), record["completed"].figure()
        if isinstance(sent, float) and isinstance(finished, float) and finished < sent:
            share = f"{finished:.0f} of {sent:.0f} requests"
            source.note(f"only {share} finished in '{case.case}', which flatters its times")
        for key, node in fields.items():
            metric, unit = metric_names.metric_and_unit(key)
            is_figure = key not in (*given, *_ORIGIN) and node.is_number()
            if is_figure or (metric in _WATCHED and node.value is not None):
                unit = unit or _UNITS.get(key, "tokens/s" if key.endswith("throughput") else "")
                better = metric_names.direction(metric, unit) if units.kind(unit) else None
                # With one token a request, there is no time between tokens.
                if node.figure() or not metric.endswith(("tpot", "itl")):
                    column = case._replace(
                        metric=metric, unit=unit, better=better, on_request=metric not in _WATCHED
                    )
                    yield Row(origin, column, node.figure())


def _case(record: Node, fields: Mapping[str, Node], given: Mapping[str, object]) -> Column:
    further = _further(record, given)
    own, served = settings.pairs(given), settings.pairs(_served(record, further))
    short = settings.name(record["model_id"].text(), own) or rows.NO_CASE
    in_name = {value for word in short.split() for value in (word, word.partition("=")[2])}
    added = [(key, value) for key, value in served if key != "model" or value not in in_name]
    fixed = [(key, node.text()) for key, node in fields.items() if settings.FIXED.fullmatch(key)]
    as_a_table = settings.extended("", fixed)  # It had this name if it was first read as any other record.
    others = settings.pairs({key: value for key, value in further.items() if key not in dict(served)})
    naming = Naming((*own, *served), others, shorter=(short, as_a_table), binding=(*own, *served))
    return Column(settings.extended(short, added), naming=naming)


def _further(record: Node, given: Mapping[str, object]) -> dict[str, object]:
    """Whatever else the tool or its user has recorded, apart from figures and their lists of samples."""
    fields = {
        key.lower(): node.value
        for key, node in record.members()
        if not isinstance(node.value, list)
        and not _FIGURES.fullmatch(key.lower())
        and not metric_names.direction(*metric_names.metric_and_unit(key))
        and key.lower() not in (*given, *_ORIGIN, "model_id", "burstiness")
    }
    return settings.among(fields, record.source.options)


def _served(record: Node, further: Mapping[str, object]) -> dict[str, object]:
    """The server's model and layout, and the user's own fields, which both tools write as text.

    Each run is often a file of its own, so these cannot wait until two entries are seen to differ.
    """
    if not record.source.options.command:
        return {}  # A suite's own case says what was served.
    server = {
        key.rpartition(".")[2]: value for key, value in further.items() if key.startswith("server_info.")
    }
    own = {
        key: value
        for key, value in further.items()
        if "." not in key and isinstance(value, str) and not settings.may_change_nightly(key)
    }
    own = {key: value for key, value in own.items() if key not in _NOT_SETTINGS}
    sizes = {key: server[key] for key in _SERVER_SIZES if server.get(key, 1) != 1}
    model = record["model_id"].text() or server.get("model_path")
    return {
        **own,
        **sizes,
        "quantization": server.get("quantization", own.get("quantization")),
        "model": model,
    }


def _is_setting(key: str, node: Node) -> bool:
    options = node.source.options
    if key in map(metric_names.key, options.ignored_columns):
        return False
    if key in _SETTINGS or key in map(metric_names.key, options.case_columns):
        return True
    if key == "burstiness":
        return node.figure() != 1
    is_figure = key in _NOT_SETTINGS or key.startswith(("total_", "max_output", "max_concurrent"))
    return settings.is_setting(key) and not is_figure
