"""The results of vLLM's and SGLang's serving benchmarks: one record a run, with settings beside figures."""

from collections.abc import Iterator, Sequence

from tracker.domain import units
from tracker.readers import metric_names, rows, settings
from tracker.readers.dates import Dates
from tracker.readers.json_node import Node
from tracker.readers.rows import Origin, Row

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
        former = settings.name(
            "", ((key, node.text()) for key, node in fields.items() if settings.FIXED.fullmatch(key))
        )
        case = settings.column(record["model_id"].text(), given, former or rows.NO_CASE)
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
