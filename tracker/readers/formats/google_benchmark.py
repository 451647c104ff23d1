"""Google Benchmark's JSON."""

import re
from collections.abc import Iterator

from tracker.domain import reasons, units
from tracker.domain.metrics import Better
from tracker.domain.results import Status
from tracker.readers.dates import Dates
from tracker.readers.json_node import Node
from tracker.readers.rows import Column, Origin, Row

_UNITS = {"items_per_second": "items/s", "bytes_per_second": "B/s", "max_bytes_used": "B"}
_NOT_COUNTERS = re.compile(r"iterations|repetitions|threads|\w+_index|real_time|cpu_time")


def recognises(root: Node) -> bool:
    if not root.has("benchmarks") or not isinstance(root["benchmarks"].value, list):
        return False
    return root.has("context") or any(each.has("real_time") for each in root["benchmarks"].items())


def read(root: Node) -> Iterator[Row]:
    source = root.source
    source.format, source.has_samples = "Google Benchmark", True
    moment = root["context"]["date"].text()
    origin = Dates(source).dated(Origin(machine=root["context"]["host_name"].text()), moment, "context.date")
    by_case: dict[str, dict[str, list[Node]]] = {}
    for entry in root["benchmarks"].items():
        aggregate, name = entry["aggregate_name"].text(), entry["name"].name()
        # Files from before `run_type` existed mark an aggregate only by its name.
        old = None if entry.has("run_type") else re.fullmatch(r"(.+)_(mean|median|stddev|cv|BigO|RMS)", name)
        if old:
            case, aggregate = old.groups()
        else:
            case = entry["run_name"].text() or name.removesuffix(f"_{aggregate}")
        by_case.setdefault(case, {}).setdefault(aggregate, []).append(entry)
    for case, kinds in by_case.items():
        # The timings themselves have the kind "". An aggregate is used only if the file has none of them.
        used = next((kind for kind in ("", "median", "mean") if kind in kinds), None)
        for kind in kinds.keys() - {used}:
            source.note(f"skipped a {kind} row, which is a statistic and not a timing")
        if used is not None:
            for entry in kinds[used]:
                yield from _rows(origin, case, entry)


def _rows(origin: Origin, case: str, entry: Node) -> Iterator[Row]:
    if entry["error_occurred"].is_true():
        yield Row(
            origin, Column(case), (Status.FAILED, reasons.quote(entry["error_message"].text() or "error"))
        )
        return
    if entry["skipped"].is_true():
        yield Row(origin, Column(case), (Status.SKIPPED, reasons.quote(entry["skip_message"].text())))
        return
    unit = units.spell(entry["time_unit"].text() or "ns")
    yield Row(origin, Column(case, "real_time", unit, "lower"), entry["real_time"].figure())
    # A benchmark that only waits, as on a GPU, may truly use no CPU time.
    if entry["cpu_time"].value:
        yield Row(origin, Column(case, "cpu_time", unit, "lower"), entry["cpu_time"].figure())
    for key, counter in entry.members():
        if type(counter.value) in (int, float) and not _NOT_COUNTERS.fullmatch(key.lower()):
            better: Better | None = "lower" if key == "max_bytes_used" else None
            yield Row(origin, Column(case, key, _UNITS.get(key, ""), better, optional=True), counter.figure())
