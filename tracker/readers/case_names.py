"""Choose each case's name, so that settings tell cases apart and a stored series still goes on."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from tracker.domain.results import Scalar
from tracker.readers import settings
from tracker.readers.rows import NO_CASE, Column, Naming, Source

Stored = Mapping[str, Mapping[str, Scalar]]  # the parameters of each stored case, by its name


class Entry(NamedTuple):
    source: Source
    column: Column
    runs: set[int]  # the numbers of the runs that have it

    @property
    def naming(self) -> Naming:
        return self.column.naming or Naming()

    def named(self, case: str) -> "Entry":
        return self._replace(column=self.column._replace(case=case))


def settled(entries: Sequence[Entry], stored: Stored) -> list[Entry]:
    by_former = _groups((each.naming.former, each) for each in entries if each.naming.former)
    clashing = {former for former, group in by_former.items() if meet(group, [e.column.case for e in group])}
    entries = [_former_or_full(each, clashing, stored) for each in entries]
    entries = _told_apart([_with_telling(each, stored) for each in entries], stored)
    known = {each.column.case for each in entries if not each.naming.is_partial}
    return _as_stored([_completed(each, known, stored) for each in entries], stored)


def meet(entries: Sequence[Entry], labels: Sequence[object]) -> bool:
    """Whether one run has entries with different labels."""
    return _meetings(entries, labels) > 0


def params(column: Column) -> dict[str, Scalar]:
    naming = column.naming or Naming()
    return {key: _typed(value) for key, value in (*naming.settings, *naming.telling) if value}


def _former_or_full(entry: Entry, clashing: Collection[str], stored: Stored) -> Entry:
    naming, case = entry.naming, entry.column.case
    if naming.former in ("", case) or naming.former in clashing or case in stored:
        return entry
    if naming.is_preferred and naming.former not in stored:
        return entry
    added = sorted({key for key, value in naming.settings if value and f"{key}={value}" not in naming.former})
    entry.source.notes[f"left {', '.join(added)} out of the cases' names; --case-column puts one in"] = 1
    return entry.named(naming.former)


def _with_telling(entry: Entry, stored: Stored) -> Entry:
    """A case that was stored without these settings goes on, and from then on has them as parameters."""
    case, telling = entry.column.case, dict(entry.naming.telling)
    if not telling:
        return entry
    in_name = {value for word in case.split() for value in (word, word.partition("=")[2])}
    full = _extended(case, [pair for pair in telling.items() if pair[0] != "model" or pair[1] not in in_name])
    is_unclaimed = case in stored and not stored[case].keys() & telling.keys()
    is_own = case in stored and all(stored[case].get(key) == _typed(value) for key, value in telling.items())
    return entry if full not in stored and (is_unclaimed or is_own) else entry.named(full)


def _told_apart(entries: Sequence[Entry], stored: Stored) -> list[Entry]:
    """Entries of one run and name that differ in a field get that field in their names."""
    with_fields = ((each.column.case, each) for each in entries if each.naming.further or each.naming.telling)
    keys = {case: _telling_keys(case, group, stored) for case, group in _groups(with_fields).items()}
    renamed = []
    for entry in entries:
        added = [pair for pair in _fields(entry).items() if pair[0] in keys.get(entry.column.case, ())]
        if added:
            naming = entry.naming._replace(settings=(*entry.naming.settings, *added))
            entry = entry._replace(column=entry.column._replace(naming=naming))
        renamed.append(entry.named(_extended(entry.column.case, added)) if added else entry)
    return renamed


def _telling_keys(case: str, group: Sequence[Entry], stored: Stored) -> list[str]:
    """As few fields as will tell the entries apart. Those in stored names stay, also for an entry alone."""
    fields = [_fields(each) for each in group]
    keys = sorted({key for each in fields for key in each}, key=lambda key: (key.count("."), key))
    start = "" if case == NO_CASE else f"{case} "
    longer = [f" {name.removeprefix(start)} " for name in stored if name.startswith(start)]
    used = {
        key for each in fields for key, value in each.items() if any(f" {key}={value} " in n for n in longer)
    }
    chosen = sorted(used - {key for each in group for key, _ in each.naming.telling if case in stored})

    def kinds(by: Sequence[str]) -> int:
        return _meetings(group, [tuple(map(each.get, by)) for each in fields])

    varying = [key for key in keys if len({each.get(key) for each in fields}) > 1]
    for key in sorted(varying, key=settings.may_change_nightly):
        if kinds([*chosen, key]) > kinds(chosen):
            chosen.append(key)
    return chosen


def _fields(entry: Entry) -> dict[str, str]:
    """Those that are not in its name yet."""
    pairs = (*entry.naming.further, *entry.naming.telling)
    return {key: value for key, value in pairs if f" {key}={value} " not in f" {entry.column.case} "}


def _meetings(entries: Sequence[Entry], labels: Sequence[object]) -> int:
    """How many labels the runs have beyond one each."""
    pairs = {(run, label) for entry, label in zip(entries, labels, strict=True) for run in entry.runs}
    return len(pairs) - len({run for run, _ in pairs})


def _extended(case: str, pairs: Sequence[tuple[str, str]]) -> str:
    return settings.name("" if case == NO_CASE else case, pairs) or NO_CASE


def _groups(pairs: Iterable[tuple[str, Entry]]) -> dict[str, list[Entry]]:
    groups = defaultdict(list)
    for name, entry in pairs:
        groups[name].append(entry)
    return groups


def _completed(entry: Entry, in_file: Collection[str], stored: Collection[str]) -> Entry:
    """A crash belongs to the one known case that it could be. The file's own cases are asked first."""
    if not entry.naming.is_partial:
        return entry
    words = entry.column.case.split()
    for names in (in_file, stored):
        alike = [name for name in names if name.split()[0] == words[0] and set(words) < set(name.split())]
        if len(alike) == 1:
            return entry._replace(column=entry.column._replace(case=alike[0], naming=None))
    return entry


def _as_stored(entries: Sequence[Entry], stored: Stored) -> list[Entry]:
    """A case goes on when a tool respells its settings, as pandas writes 4 as 4.0."""
    new = _groups((_plain(e.column.case), e) for e in entries if e.column.naming)
    by_plain_name = {_plain(name): name for name in sorted(stored)} if new else {}
    names: dict[str, str] = {}
    for plain, group in new.items():
        spellings = [each.column.case for each in group]
        if not meet(group, spellings):
            # A suite has no stored names to go by, so its cases keep the file's spelling.
            first = _whole_numbers(min(spellings)) if group[0].source.options.command else min(spellings)
            names |= {name: by_plain_name.get(plain, first) for name in spellings if name not in stored}
    return [each.named(names.get(each.column.case, each.column.case)) for each in entries]


def _plain(name: str) -> str:
    return " ".join(sorted(re.sub(r"_(?=\w*=)", "", _whole_numbers(name)).split()))


def _whole_numbers(name: str) -> str:
    return re.sub(r"(?<==)\d+(\.0|(,\d{3})+)(?= |$)", lambda match: settings.spelled(match[0]), name)


def _typed(text: str) -> Scalar:
    if re.fullmatch(r"0|[1-9]\d{0,17}", text):
        return int(text)
    if re.fullmatch(r"\d+\.\d+", text):
        return float(text)
    return text
