"""pyperf's JSON, which pyperformance writes too. Its values are for one loop, and warm-ups stand apart."""

from collections.abc import Iterator

from tracker.readers import rows
from tracker.readers.dates import Dates
from tracker.readers.json_node import Node
from tracker.readers.rows import Column, Origin, Row

_METRICS = {"second": ("time", "s"), "byte": ("memory", "B")}


def recognises(root: Node) -> bool:
    return (
        root.has("benchmarks")
        and isinstance(root["benchmarks"].value, list)
        and any(each.has("runs") for each in root["benchmarks"].items())
    )


def read(root: Node) -> Iterator[Row]:
    source = root.source
    source.format, source.has_samples = "pyperf", True
    benchmarks = root["benchmarks"].items()
    levels = [root, *benchmarks[:1], *benchmarks[0]["runs"].items()[:1]]
    about = Node(
        source,
        {key: value for each in levels for key, value in each["metadata"].mapping().items()},
        "metadata",
    )
    machine = ", ".join(filter(None, (about[key].text() for key in ("hostname", "cpu_model_name"))))
    origin = Origin(commit=rows.commit_id(about["commit_id"].text()), machine=machine)
    origin = Dates(source).dated(origin, about["date"].text(), about["date"].path)
    for benchmark in benchmarks:
        own = Node(
            source, root["metadata"].mapping() | benchmark["metadata"].mapping(), benchmark["metadata"].path
        )
        metric, unit = _METRICS.get(own["unit"].text() or "second", ("value", ""))
        column = Column(own["name"].name(), metric, unit, "lower" if unit else None)
        for run in benchmark["runs"].items():
            for value in run["values" if run.has("values") else "samples"].items():
                yield Row(origin, column, value.figure())
