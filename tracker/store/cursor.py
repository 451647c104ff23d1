"""How far the analysis of each branch has got, and with which settings."""

import json
import secrets
from dataclasses import dataclass
from datetime import date, timedelta

import sqlalchemy as sa

from tracker.domain.rules import AnalysisSettings
from tracker.store import memo, schema
from tracker.store.database import Connection
from tracker.text import codec

METHOD = "3"  # raise it when a change to the analysis should have the stored incidents judged anew

_FROM, _TO, _METHOD = "analyse from", "analysed up to", "analysed with"
_SETTINGS, _STAMP = "settings", "results stamp"


@dataclass(frozen=True)
class Cursor:
    first_left: date | None  # the first night that is not analysed; None if none is
    last_done: date | None  # the latest night that ever was
    is_stale: bool  # something has changed that concerns every series: the method, the settings or the order
    stamp: str | None  # it changes whenever results do


def read(connection: Connection, line: str = "") -> Cursor:
    texts = (memo.get(connection, _of_line(key, line)) for key in (_FROM, _TO))
    first, last = (date.fromisoformat(text) if text else None for text in texts)
    is_stale = memo.get(connection, _of_line(_METHOD, line)) != METHOD
    return Cursor(first, last, is_stale, memo.get(connection, _STAMP))


def advance(connection: Connection, last_done: date, line: str = "") -> None:
    for key, value in ((_FROM, last_done + timedelta(1)), (_TO, last_done), (_METHOD, METHOD)):
        memo.put(connection, _of_line(key, line), str(value))


def has_nights_left(connection: Connection) -> bool:
    first_left = read(connection).first_left or date.min
    return bool(
        connection.scalar(
            sa.select(sa.exists().where(schema.run.c.night >= first_left, schema.run.c.line == ""))
        )
    )


def skip_to(connection: Connection, night: date) -> None:
    """Skip the analysis of earlier nights, because their incidents were imported with their results."""
    memo.put(connection, _FROM, str(max(night, read(connection).first_left or night)))
    memo.put(connection, _METHOD, METHOD)


def invalidate(connection: Connection, night: date) -> None:
    """What is known of this night has changed, so it and all later ones must be taken in again."""
    memo.put(connection, _STAMP, secrets.token_hex(8))
    for key, first in memo.starting_with(connection, _FROM).items():
        if str(night) < first:
            memo.put(connection, key, str(night))


def judge_anew(connection: Connection) -> None:
    """Every series may now read otherwise, as after a change of order or of direction."""
    memo.put(connection, _STAMP, secrets.token_hex(8))
    for key in memo.starting_with(connection, _METHOD):
        memo.forget(connection, key)


def settings(connection: Connection) -> AnalysisSettings:
    return codec.decode(AnalysisSettings, json.loads(memo.get(connection, _SETTINGS) or "{}"))


def put_settings(connection: Connection, new: AnalysisSettings) -> None:
    memo.put(connection, _SETTINGS, json.dumps(codec.encode(new)))
    judge_anew(connection)


def _of_line(key: str, line: str) -> str:
    return f"{key} {line}" if line else key
