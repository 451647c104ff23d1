"""The stored cases and series, under their present names and units."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import sqlalchemy as sa

from tracker.domain import units
from tracker.domain.metrics import Metric
from tracker.domain.results import Case
from tracker.store import schema
from tracker.store.database import Connection


class StoredSeries(NamedTuple):
    testbed_id: int
    case_id: int
    metric: Metric
    stored_unit: str  # that of its points, which an alias may have joined to a series in another unit


class Names:
    def __init__(self, connection: Connection, aliases: Mapping[str, str]) -> None:
        self.cases = _cases(connection, aliases)
        self.series: dict[int, StoredSeries] = {}
        newest: dict[tuple[int, Case, str], Metric] = {}
        rows = connection.execute(sa.select(schema.series).order_by(schema.series.c.id.desc()))
        for series_id, testbed_id, case_id, name, unit, better in rows.all():
            own = Metric(name, unit, better)
            metric = newest.setdefault((testbed_id, self.cases[case_id], name), own)
            self.series[series_id] = StoredSeries(
                testbed_id, case_id, metric if units.factor(unit, metric.unit) else own, unit
            )


def _cases(connection: Connection, aliases: Mapping[str, str]) -> dict[int, Case]:
    """The last version of a renamed case carries on as the first version under its new name."""
    rows = connection.execute(sa.select(schema.case).order_by(schema.case.c.id))
    cases = {
        row.id: Case(row.name, row.identity, row.suite, row.caption, json.loads(row.params), row.parent)
        for row in rows
    }
    first = {case.name: case for case in reversed(cases.values())}
    last = {case.name: case for case in cases.values()}
    for case_id, case in cases.items():
        if new := aliases.get(case.name):
            renamed = replace(case, name=new, parent=aliases.get(case.parent, case.parent))
            cases[case_id] = first.setdefault(new, renamed) if case is last[case.name] else renamed
    return cases
