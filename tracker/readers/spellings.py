"""A metric whose header is spelt another way keeps its series."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from tracker.domain import units
from tracker.domain.metrics import Metric
from tracker.readers import metric_names
from tracker.readers.case_names import Entry, meet
from tracker.readers.rows import Column


def of_metrics(entries: Sequence[Entry], stored: Mapping[tuple[str, str], Metric]) -> list[Column]:
    """Each entry's column, under the stored spelling. Spellings that one run has together stay apart."""
    known = {(case, metric_names.plain(name)): metric for (case, name), metric in stored.items()}
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.column.case, metric_names.plain(entry.column.metric)].append(entry)
    names: dict[Column, str] = {}
    for key, group in groups.items():
        first = min((each.column for each in group), key=lambda column: column.metric)
        name, unit = (known[key].name, known[key].unit) if key in known else (first.metric, first.unit)
        others = [each.column for each in group if each.column.metric != name]
        if others and not meet(group, [each.column.metric for each in group]):
            names |= {
                each: name for each in others if (each.case, each.metric) not in stored and _fits(each, unit)
            }
    return [each.column._replace(metric=names.get(each.column, each.column.metric)) for each in entries]


def _fits(column: Column, unit: str) -> bool:
    return not unit or not column.unit or units.factor(column.unit, unit) is not None
