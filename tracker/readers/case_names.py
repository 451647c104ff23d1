"""Choose each case's name, so that settings tell cases apart and a stored series still goes on."""

import re
from collections.abc import Collection, Iterable, Sequence

from tracker.readers import settings
from tracker.readers.rows import Column, Source


def settled(
    source: Source, columns: Sequence[Column], together: Iterable[tuple[int, int]], stored: Collection[str]
) -> list[Column]:
    """`together` pairs each run of the file with each column that it has, by their numbers."""
    seen: dict[tuple[int, str], str] = {}
    clashing = set()
    for run, number in together:
        column = columns[number]
        if column.naming and seen.setdefault((run, column.naming.former), column.case) != column.case:
            clashing.add(column.naming.former)
    renamed = [_one(source, column, clashing, stored) for column in columns]
    known = {column.case for column in renamed if not (column.naming and column.naming.is_partial)}
    return [_completed(column, known, stored) for column in renamed]


def as_stored(columns: Sequence[Column], stored: Collection[str]) -> list[Column]:
    """A stored case goes on when a tool respells a whole number in its name, as pandas writes 4 as 4.0."""
    in_file = {column.case for column in columns}
    new = {column.case for column in columns if column.naming and column.case not in stored}
    if not new:
        return list(columns)
    by_plain_name = {_plain(name): name for name in sorted(stored) if name not in in_file}
    names = {name: by_plain_name.get(_plain(name), name) for name in new}
    return [
        column._replace(case=names[column.case]) if column.naming and column.case in new else column
        for column in columns
    ]


def _plain(name: str) -> str:
    whole_number = r"(?<==)\d+(\.0|(,\d{3})+)(?= |$)"
    return re.sub(whole_number, lambda match: settings.spelled(match[0]), name)


def _one(source: Source, column: Column, clashing: Collection[str], stored: Collection[str]) -> Column:
    naming = column.naming
    if not naming or naming.former in ("", column.case) or naming.former in clashing or column.case in stored:
        return column
    if naming.is_preferred and naming.former not in stored:
        return column
    added = sorted({key for key, value in naming.settings if value and f"{key}={value}" not in naming.former})
    source.notes[f"left {', '.join(added)} out of the cases' names; --case-column puts one in"] = 1
    return column._replace(case=naming.former)


def _completed(column: Column, in_file: Collection[str], stored: Collection[str]) -> Column:
    """A crash belongs to the one known case that it could be. The file's own cases are asked first."""
    if not column.naming or not column.naming.is_partial:
        return column
    words = column.case.split()
    for names in (in_file, stored):
        alike = [name for name in names if name.split()[0] == words[0] and set(words) < set(name.split())]
        if len(alike) == 1:
            return column._replace(case=alike[0], naming=None)
    return column
