"""A result file of airspeed velocity: one commit on one machine."""

import itertools
import math
from collections.abc import Iterator

from tracker.domain import reasons
from tracker.domain.results import Status
from tracker.readers import rows
from tracker.readers.dates import Dates
from tracker.readers.json_node import Node
from tracker.readers.rows import Column, Origin, Row

# A benchmark's kind is the start of its name. `track_` has a unit that this file does not hold.
_METRICS = {
    "time": ("time", "s"),
    "timeraw": ("time", "s"),
    "mem": ("memory", "B"),
    "peakmem": ("memory", "B"),
}


def recognises(root: Node) -> bool:
    return root.has("commit_hash", "results") and isinstance(root["results"].value, dict)


def read(root: Node) -> Iterator[Row]:
    root.source.format = "asv"
    machine = ", ".join(filter(None, (root["params"][key].text() for key in ("machine", "cpu"))))
    origin = Origin(commit=rows.commit_id(root["commit_hash"].text()), machine=machine)
    origin = Dates(root.source).dated(origin, root["date"].text(), "date")
    for name, entry in root["results"].members():
        metric, unit = _METRICS.get(name.rpartition(".")[2].partition("_")[0], ("value", ""))
        results, axes = _results_and_axes(root, entry)
        combinations = list(itertools.product(*([each.text() for each in axis.items()] for axis in axes)))
        if len(results) == 1 and results[0].value is None:
            results *= len(combinations)
        if len(results) != len(combinations):
            raise entry.error(f"has {len(results)} results for {len(combinations)} sets of parameters.")
        for result, parameters in zip(results, combinations, strict=True):
            case = rows.name(f"{name}({', '.join(parameters)})" if parameters else name)
            column = Column(case, metric, unit, "lower" if unit else None, optional=not unit)
            # Null is a failure, and NaN is not.
            if isinstance(result.value, float) and math.isnan(result.value):
                yield Row(origin, Column(case), (Status.SKIPPED, reasons.say("marked", text="skipped")))
            else:
                yield Row(origin, column if result.value is not None else Column(case), result.figure())


def _results_and_axes(root: Node, entry: Node) -> tuple[list[Node], list[Node]]:
    """Version 2 has a list of columns. Version 1 has an object, or for a plain benchmark the result alone."""
    if root.has("result_columns"):
        columns = (each.text() for each in root["result_columns"].items())
        entry = Node(
            entry.source, dict(zip(columns, (e.value for e in entry.items()), strict=False)), entry.path
        )
    if not isinstance(entry.value, dict):
        return [entry], []
    result = entry["result"]
    return result.items() if isinstance(result.value, list) else [result], entry["params"].items()
