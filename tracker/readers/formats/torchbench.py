"""TorchBench's userbenchmark JSON. It has no units: times are ms, and memory is GB of 1024 MiB."""

import re
from collections.abc import Iterator

from tracker.readers import metric_names, rows
from tracker.readers.json_node import Node
from tracker.readers.rows import Column, Origin, Row

_KEY_STYLES = (r"(.+), metric=(.+)", r"(.+\])_(.+)", r"(.+?)[_-](latency|latencies|[cg]mem|[cg]pu_peak_mem)")


def recognises(root: Node) -> bool:
    return root.has("environ", "metrics")


def read(root: Node) -> Iterator[Row]:
    root.source.format, root.source.has_samples = "TorchBench", True
    environ = root["environ"]
    version = environ["pytorch_version"].text()
    origin = Origin(
        commit=rows.commit_id(environ["pytorch_git_version"].text()),
        subject=f"torch {version}" if version else "",
        machine=environ["device"].text(),
    )
    for key, value in root["metrics"].members():
        name = rows.name(key)
        match = next(filter(None, (re.fullmatch(style, name) for style in _KEY_STYLES)), None)
        case, label = match.groups() if match else (name, "value")
        metric, unit = metric_names.metric_and_unit(label)
        if re.search(r"(^|_)[cg]?mem$", metric):
            if value.value is None:  # A run on a CPU has no GPU memory.
                continue
            column = Column(case, metric, "GiB", "lower", table=root["name"].text())
        else:
            column = Column(case, metric, unit, table=root["name"].text())
        for each in value.items() if isinstance(value.value, list) else [value]:
            yield Row(origin, column, each.figure())
