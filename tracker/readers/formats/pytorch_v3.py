"""Version 3 of the records of PyTorch's benchmark database."""

from collections.abc import Iterator, Sequence
from statistics import median

from tracker.domain import units
from tracker.readers import metric_names, rows, settings
from tracker.readers.dates import Dates
from tracker.readers.json_node import Node
from tracker.readers.rows import Origin, Row


def recognises(record: Node) -> bool:
    return record.has("benchmark", "metric") and record["metric"].has("name")


def read(records: Sequence[Node]) -> Iterator[Row]:
    source, dates = records[0].source, Dates(records[0].source)
    source.format, source.has_columns = "PyTorch's benchmark records", True
    chosen = set(map(metric_names.key, source.options.case_columns))
    for record in records:
        benchmark, model, metric = record["benchmark"], record["model"], record["metric"]
        extra = {key: node.value for each in (benchmark, model) for key, node in each["extra_info"].members()}
        extra |= extra["args"] if isinstance(extra.get("args"), dict) else {}
        given = {
            key: value
            for key, value in extra.items()
            if not isinstance(value, dict | list) and (key in chosen or _is_setting(key))
        }
        given |= {
            "mode": benchmark["mode"].text(),
            "dtype": benchmark["dtype"].text(),
            "backend": model["backend"].text(),
        }
        extra.pop("args", None)
        further = settings.among({**extra, "benchmark": benchmark["name"].text()}, source.options)
        case = settings.column(model["name"].text() or benchmark["name"].name(), given, further=further)
        origin = Origin(commit=rows.commit_id(record["head_sha"].text()))
        origin = dates.dated(origin, record["timestamp"].text(), record["timestamp"].path)
        name, unit = metric_names.metric_and_unit(metric["name"].name(), metric["extra_info"]["unit"].text())
        unit = unit or ("instructions" if name.endswith("instruction_count") else "")
        column = case._replace(
            metric=name, unit=units.spell(unit), table=benchmark["name"].text(), optional=True
        )
        values = metric["benchmark_values"].items()
        if words := metric["extra_info"]["benchmark_values"].items():  # An accuracy is a word.
            values, column = words, column._replace(optional=False)
        figures = [each.figure() for each in values]
        numbers = [each for each in figures if isinstance(each, float)]
        yield from (Row(origin, column, each) for each in figures if not isinstance(each, float))
        if numbers:
            yield Row(origin, column, median(numbers))


def _is_setting(key: str) -> bool:
    return settings.is_setting(key) or key.startswith(("is_", "use_"))
