"""An SQLite database as small files, and a local copy that knows which of them it has changed.

Nothing here names a table: the layout is read from SQLite, so it follows every migration. A *chunk* is the
rows of one table whose keys lie in one range. Rows are mostly added at the end, so old chunks stay.
"""

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from typing import NamedTuple

OWN = "_sync_"  # It starts the name of every table and trigger that only a local copy has.
LAYOUT = "layout.json"
ROWID_BITS = 11  # A chunk spans 2,048 of a table's `rowid`s,
KEY_BITS = 3  # or, where it has none, 8 values of its key's first column, such as 8 runs.
FOLDER_CHUNKS = 256
FILE_BYTES = 16 << 20  # A larger chunk continues in further files. GitHub warns at 50 MiB.

Files = Mapping[str, str]  # The hash of each file, by its path
Read = Callable[[Sequence[str]], Iterator[bytes]]  # The contents that have these hashes, in their order


class Chunk(NamedTuple):
    table: str
    number: int

    @classmethod
    def of(cls, path: str) -> "Chunk":
        table, _, name = path.split("/")
        return cls(table, int(name.partition(".")[0]))

    def path(self, piece: int) -> str:
        return f"{self.table}/{self.number // FOLDER_CHUNKS}/{self.number}.{piece:04}.json"


@dataclass(frozen=True)
class _Table:
    name: str  # Like its columns, it is quoted for SQL.
    columns: Sequence[str]
    key: str | None  # A table that has no whole number to be divided by is one chunk.
    bits: int

    @classmethod
    def read(cls, connection: sqlite3.Connection, name: str) -> "_Table":
        about = connection.execute("SELECT name, type, pk FROM pragma_table_info(?)", [name]).fetchall()
        columns = [_quoted(column) for column, _, _ in about]
        (made_by,) = connection.execute("SELECT sql FROM sqlite_master WHERE name = ?", [name]).fetchone()
        if "WITHOUT ROWID" not in made_by.rpartition(")")[2].upper():
            return cls(_quoted(name), ["rowid", *columns], "rowid", ROWID_BITS)
        keys = (_quoted(column) for column, kind, place in about if place == 1 and "INT" in kind.upper())
        return cls(_quoted(name), columns, next(keys, None), KEY_BITS)

    def number_of(self, row: str) -> str:
        """SQL for the number of a row's chunk."""
        return f"{row}.{self.key} >> {self.bits}" if self.key else "0"

    def rows_of(self, chunk: Chunk) -> str:
        first, after = chunk.number << self.bits, (chunk.number + 1) << self.bits
        return f"{self.name} WHERE {self.key} BETWEEN {first} AND {after - 1}" if self.key else self.name


@dataclass(frozen=True)
class Base:
    """The state of the remote from which the copy was made."""

    tree: str  # Git's name for all its files. It is empty if there were none.
    layout: str
    unsent_since: datetime | None  # It is set while the copy holds something that must not be dropped.


def prepare(connection: sqlite3.Connection) -> None:
    connection.execute(f"CREATE TABLE IF NOT EXISTS {OWN}base (tree, layout, unsent_since)")
    connection.execute(
        f"CREATE TABLE IF NOT EXISTS {OWN}changed (name, number, PRIMARY KEY (name, number)) WITHOUT ROWID"
    )
    connection.execute(
        f"INSERT INTO {OWN}base SELECT '', '', NULL WHERE NOT EXISTS (SELECT 1 FROM {OWN}base)"
    )


def make_plain(connection: sqlite3.Connection) -> None:
    """Turn a copy into an ordinary database."""
    for kind in ("trigger", "table"):
        for name in _names(connection, kind, are_own=True):
            connection.execute(f"DROP {kind} {_quoted(name)}")


def base(connection: sqlite3.Connection) -> Base:
    tree, layout, since = connection.execute(f"SELECT * FROM {OWN}base").fetchone()
    return Base(tree, layout, datetime.fromtimestamp(since, UTC) if since else None)


def mark_unsent(connection: sqlite3.Connection) -> None:
    now = datetime.now(UTC).timestamp()
    connection.execute(f"UPDATE {OWN}base SET unsent_since = coalesce(unsent_since, ?)", [now])


def mark_equal(connection: sqlite3.Connection, tree: str) -> None:
    """The copy is now just what that tree holds. From here on, triggers note each chunk that changes."""
    now = layout(connection)
    for name, table in _tables(connection).items():
        for event, rows in (("insert", ["new"]), ("update", ["old", "new"]), ("delete", ["old"])):
            text = name.replace("'", "''")
            values = ", ".join(f"('{text}', {table.number_of(row)})" for row in rows)
            connection.execute(
                f"CREATE TRIGGER IF NOT EXISTS {_quoted(f'{OWN}{event}_{name}')} AFTER {event} "
                f"ON {table.name} BEGIN INSERT OR IGNORE INTO {OWN}changed VALUES {values}; END"
            )
    connection.execute(f"DELETE FROM {OWN}changed")
    connection.execute(f"UPDATE {OWN}base SET tree = ?, layout = ?, unsent_since = NULL", [tree, now])


def is_changed(connection: sqlite3.Connection) -> bool:
    return bool(_changed(connection)) or layout(connection) != base(connection).layout


def layout(connection: sqlite3.Connection) -> str:
    """The database's format, and the statements that make its tables. It is empty while there are none."""
    if "alembic_version" not in _names(connection, "table"):
        return ""
    (version,) = connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()
    rows = connection.execute(
        "SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL ORDER BY type != 'table', name"
    )
    statements = [sql for name, sql in rows if not name.startswith((OWN, "sqlite_"))]
    return json.dumps({"format": version, "statements": statements}, indent=1)


def format_of(layout: str) -> str | None:
    return str(json.loads(layout)["format"]) if layout else None


def dump(connection: sqlite3.Connection, old: Files) -> Iterator[tuple[str, bytes | None]]:
    """The files that differ from `old`, which are the base's. One that is to go has no content."""
    if (now := layout(connection)) == base(connection).layout:
        changed = _changed(connection)
        yield from ((path, None) for path in old if path != LAYOUT and Chunk.of(path) in changed)
    else:
        changed = _every_chunk(connection)
        yield from ((path, None) for path in old)
        yield LAYOUT, now.encode()
    tables = _tables(connection)
    for chunk in sorted(changed):
        table = tables[chunk.table]
        rows = connection.execute(f"SELECT {', '.join(table.columns)} FROM {table.rows_of(chunk)}").fetchall()
        # A line for each column puts like values side by side, where they compress better.
        columns = (
            json.dumps(column, separators=(",", ":"), default=_from_bytes)
            for column in zip(*rows, strict=True)
        )
        content = "\n".join(columns).encode()
        for piece, start in enumerate(range(0, len(content), FILE_BYTES)):
            yield chunk.path(piece), content[start : start + FILE_BYTES]


def load(connection: sqlite3.Connection, new: Files, old: Files | None, new_layout: str, read: Read) -> None:
    """Make the copy what the files `new` hold. `old` are the base's, if those are still known.

    Foreign keys must be off.
    """
    pieces = sorted((Chunk.of(path), path) for path in new if path != LAYOUT)
    if old is not None and new_layout == layout(connection) == base(connection).layout:
        different = {path for path in (*new, *old) if new.get(path) != old.get(path)}
        stale = _changed(connection) | set(map(Chunk.of, different))
        tables = _tables(connection)
        for chunk in stale:
            connection.execute(f"DELETE FROM {tables[chunk.table].rows_of(chunk)}")
        pieces = [(chunk, path) for chunk, path in pieces if chunk in stale]
    else:
        for name in _names(connection, "table"):
            connection.execute(f"DROP TABLE {_quoted(name)}")
        for statement in json.loads(new_layout)["statements"] if new_layout else ():
            if not statement.startswith("CREATE "):
                raise ValueError(f"{LAYOUT} holds a statement that makes no table")
            connection.execute(statement)
        tables = _tables(connection)
    contents = zip((chunk for chunk, _ in pieces), read([new[path] for _, path in pieces]), strict=True)
    for chunk, own in groupby(contents, lambda each: each[0]):
        lines = b"".join(content for _, content in own).split(b"\n")
        columns = [json.loads(line, object_hook=_to_bytes) for line in lines]
        table = tables[chunk.table]
        names, marks = ", ".join(table.columns), ", ".join("?" for _ in table.columns)
        connection.executemany(
            f"INSERT INTO {table.name} ({names}) VALUES ({marks})", zip(*columns, strict=True)
        )


def _tables(connection: sqlite3.Connection) -> dict[str, _Table]:
    return {name: _Table.read(connection, name) for name in _names(connection, "table")}


def _changed(connection: sqlite3.Connection) -> set[Chunk]:
    return {Chunk(*row) for row in connection.execute(f"SELECT * FROM {OWN}changed")}


def _every_chunk(connection: sqlite3.Connection) -> set[Chunk]:
    return {
        Chunk(name, number)
        for name, table in _tables(connection).items()
        for (number,) in connection.execute(
            f"SELECT DISTINCT {table.number_of(table.name)} FROM {table.name}"
        )
    }


def _names(connection: sqlite3.Connection, kind: str, are_own: bool = False) -> list[str]:
    rows = connection.execute("SELECT name FROM sqlite_master WHERE type = ?", [kind]).fetchall()
    return [name for (name,) in rows if name.startswith(OWN) == are_own and not name.startswith("sqlite_")]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _from_bytes(value: bytes) -> dict[str, str]:
    return {"hex": value.hex()}


def _to_bytes(value: dict[str, str]) -> bytes:
    return bytes.fromhex(value["hex"])
