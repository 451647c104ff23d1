"""How far the analysis of each branch has got, and with which settings."""

from dataclasses import asdict, dataclass
from datetime import date, timedelta

import sqlalchemy as sa

from tracker.domain.rules import AnalysisSettings, Floor
from tracker.store import schema
from tracker.store.database import Connection, put

METHOD = "4"  # raise it when a change to the analysis should have the stored incidents judged anew


@dataclass(frozen=True)
class Cursor:
    first_left: date | None  # the first night that is not analysed; None if none is
    last_done: date | None  # the latest night that ever was
    is_stale: bool  # something has changed that concerns every series: the method, the settings or the order
    stamp: int  # it changes whenever results do


def read(connection: Connection, line: str = "") -> Cursor:
    stamp = connection.execute(sa.select(schema.project.c.results_stamp)).scalar_one()
    row = connection.execute(sa.select(schema.analysis).filter_by(line=line)).first()
    if row is None:
        return Cursor(None, None, True, stamp)
    return Cursor(row.first_left, row.last_done, row.method != METHOD, stamp)


def advance(connection: Connection, last_done: date, line: str = "") -> None:
    first_left = last_done + timedelta(1)
    put(connection, schema.analysis, line=line, first_left=first_left, last_done=last_done, method=METHOD)


def has_nights_left(connection: Connection, line: str = "") -> bool:
    first_left = read(connection, line).first_left or date.min
    left = sa.exists().where(schema.run.c.night >= first_left, schema.run.c.line == line)
    return bool(connection.scalar(sa.select(left)))


def skip_to(connection: Connection, night: date) -> None:
    """Skip the analysis of earlier nights, because their incidents were imported with their results."""
    first_left = max(night, read(connection).first_left or night)
    put(connection, schema.analysis, line="", first_left=first_left, method=METHOD)


def invalidate(connection: Connection, night: date) -> None:
    """What is known of this night has changed, so it and all later ones must be taken in again."""
    _raise_stamp(connection)
    table = schema.analysis
    connection.execute(table.update().where(table.c.first_left > night).values(first_left=night))


def judge_anew(connection: Connection) -> None:
    """Every series may now read otherwise, as after a change of order or of direction."""
    _raise_stamp(connection)
    connection.execute(schema.analysis.update().values(method=""))


def settings(connection: Connection) -> AnalysisSettings:
    floors: dict[str, Floor] = {}
    case_floors: dict[str, dict[str, Floor]] = {}
    for row in connection.execute(sa.select(schema.floor).order_by("number")):
        by_metric = floors if row.cases is None else case_floors.setdefault(row.cases, {})
        by_metric[row.metric] = Floor(row.relative, row.absolute)
    aliases: dict[str, str] = dict(connection.execute(sa.select(schema.alias)).all())
    return AnalysisSettings(floors, aliases, case_floors)


def has_settings(connection: Connection, wanted: AnalysisSettings) -> bool:
    stored = settings(connection)
    return stored.aliases == wanted.aliases and _floors(stored) == _floors(wanted)


def put_settings(connection: Connection, new: AnalysisSettings) -> None:
    connection.execute(schema.floor.delete())
    connection.execute(schema.alias.delete())
    for number, (cases, metric, floor) in enumerate(_floors(new)):
        put(connection, schema.floor, number=number, cases=cases, metric=metric, **asdict(floor))
    for old_name, new_name in new.aliases.items():
        put(connection, schema.alias, old_name=old_name, new_name=new_name)
    judge_anew(connection)


def _floors(of: AnalysisSettings) -> list[tuple[str | None, str, Floor]]:
    """Those for patterns of cases keep their order, since a later one overrides an earlier."""
    found: list[tuple[str | None, str, Floor]] = [(None, name, of.floors[name]) for name in sorted(of.floors)]
    for cases, by_metric in of.case_floors.items():
        found += [(cases, metric, floor) for metric, floor in by_metric.items()]
    return found


def _raise_stamp(connection: Connection) -> None:
    connection.execute(schema.project.update().values(results_stamp=schema.project.c.results_stamp + 1))
