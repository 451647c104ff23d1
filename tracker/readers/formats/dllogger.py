"""NVIDIA dllogger's JSON lines. The results are its summary: the lines whose step is []."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tracker.domain import units
from tracker.domain.metrics import Better
from tracker.readers import json_node, metric_names, rows
from tracker.readers.dates import Dates
from tracker.readers.json_node import Node
from tracker.readers.rows import Column, Origin, Row, Source

_GOALS: dict[str, Better] = {"MAXIMIZE": "higher", "MINIMIZE": "lower"}


@dataclass
class _Launch:
    case: str = ""
    moment: Node | None = None
    summary: dict[str, Node] = field(default_factory=dict)
    has_steps: bool = False


def recognises(head: str) -> bool:
    return bool(re.search(r"(?m)^\s*DLLL ", head))


def read(source: Source, lines: Iterable[str]) -> Iterator[Row]:
    source.format, source.has_samples = "dllogger", True
    launches, metadata = [_Launch()], {}
    for number, line in enumerate(lines, 1):
        if not line.lstrip().startswith("DLLL "):
            continue
        if not re.match(r"\s*DLLL +\{", line):
            fix = "Import the file that its JSONStreamBackend writes."
            raise source.error(number, f"is from dllogger's stdout backend, which is not JSON. {fix}")
        record = json_node.parse(source, line.lstrip().removeprefix("DLLL "), number, f"line {number}")
        step, launch = record["step"].value, launches[-1]
        if record["type"].text().upper() == "METADATA":
            metadata[record["metric"].text()] = record["metadata"]
            continue
        # In append mode one file holds several launches.
        if (step == "PARAMETER" and launch.has_steps) or (step != [] and launch.summary):
            launch = _Launch(case=launch.case)
            launches.append(launch)
        if step == "PARAMETER":
            names = (record["data"][key].value for key in ("arch", "model", "model_name"))
            launch.case = next((rows.name(name) for name in names if isinstance(name, str)), launch.case)
            continue
        launch.has_steps = True
        if step == []:
            launch.summary |= dict(record["data"].members())
            launch.moment = record["timestamp" if record.has("timestamp") else "datetime"]
    if not any(launch.summary for launch in launches):
        raise source.error(None, 'has no summary (a line with "step": []). Did the run finish?')
    for launch in launches:
        if not launch.summary:
            source.note("skipped a launch that has no summary")
        yield from _summary(source, launch, metadata)


def _summary(source: Source, launch: _Launch, metadata: dict[str, Node]) -> Iterator[Row]:
    origin = Origin()
    if launch.moment and launch.moment.value:
        origin = Dates(source).dated(origin, launch.moment.text(), launch.moment.path)
    for name, value in launch.summary.items():
        if isinstance(value.value, list | dict):
            source.note(f"skipped '{name}', which is not a single number")
            continue
        about = metadata.get(name, Node(source, None))
        metric = rows.name(name)
        unit = units.spell(about["unit"].text()) or metric_names.metric_and_unit(metric)[1]
        better = _GOALS.get(about["goal"].text().upper())
        yield Row(
            origin,
            Column(launch.case or source.options.case, metric, unit, better, optional=True),
            value.figure(),
        )
