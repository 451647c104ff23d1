"""Name each case and metric, so that settings tell cases apart and a stored series still goes on."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from tracker.domain import units
from tracker.domain.metrics import Metric
from tracker.domain.results import Scalar
from tracker.readers import metric_names, settings
from tracker.readers.rows import NO_CASE, Column, Naming, Pairs, Source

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


def settled(
    entries: Sequence[Entry], stored: Stored, metrics: Mapping[tuple[str, str], Metric]
) -> list[Column]:
    """Each entry's column, under its final names. `metrics` are the stored ones, by case and name."""
    entries = _told_apart(_continued(entries, stored), stored)
    known = {each.column.case for each in entries if not each.naming.is_partial}
    entries = _as_stored([_completed(each, known, stored) for each in entries], stored)
    return _metrics_as_stored(entries, metrics)


def params(column: Column) -> dict[str, Scalar]:
    return {key: _typed(value) for key, value in (column.naming or Naming()).settings if value}


def _continued(entries: Sequence[Entry], stored: Stored) -> list[Entry]:
    """A series that began without some of its settings goes on, unless two cases of one run could be it."""
    wishes = [(_shorter_name(each, stored), each) for each in entries]
    contested = {
        name for name, group in _groups(wishes).items() if _meet(group, [each.column.case for each in group])
    }
    continued = []
    for name, entry in wishes:
        if name != entry.column.case and entry.column.case not in stored and name not in contested:
            keys = ", ".join(sorted(key for key, _ in _not_in(name, entry.naming.settings)))
            entry.source.notes[f"left {keys} out of the cases' names; --case-column puts one in"] = 1
            entry = entry.named(name)
        continued.append(entry)
    return continued


def _shorter_name(entry: Entry, stored: Stored) -> str:
    """That of a series which the entry may go on with; or else its own."""
    naming = entry.naming
    for name in naming.shorter:
        if name in stored:
            # The first entry that goes on with a series gives it its parameters. Later ones must agree.
            own = {key: _typed(value) for key, value in _not_in(name, naming.binding)}
            theirs = {key: stored[name][key] for key in own if key in stored[name]}
            if not theirs or theirs == own:
                return name
        elif naming.starts_short:
            return name
    return entry.column.case


def _told_apart(entries: Sequence[Entry], stored: Stored) -> list[Entry]:
    """Entries of one run and name that differ in a field get that field in their names."""
    groups = _groups((each.column.case, each) for each in entries if each.naming.further)
    keys = {case: _telling_keys(group, _keys_in_use(case, group, stored)) for case, group in groups.items()}
    renamed = []
    for entry in entries:
        case = entry.column.case
        if added := [(key, value) for key, value in _fields(entry).items() if key in keys[case]]:
            naming = entry.naming._replace(settings=(*entry.naming.settings, *added))
            column = entry.column._replace(case=settings.extended(case, added), naming=naming)
            entry = entry._replace(column=column)
        renamed.append(entry)
    return renamed


def _keys_in_use(case: str, group: Sequence[Entry], stored: Stored) -> set[str]:
    """The fields that an earlier import added to this name. They stay, also for an entry that comes alone."""
    start = "" if case == NO_CASE else f"{case} "
    endings = [name.removeprefix(start) for name in stored if name.startswith(start)]
    fields = {pair for entry in group for pair in _fields(entry).items()}
    return {key for key, value in fields if any(_holds(ending, key, value) for ending in endings)}


def _telling_keys(group: Sequence[Entry], in_use: set[str]) -> set[str]:
    """The keys in use, and then each further key that parts entries of a run which are still alike."""
    fields = [_fields(entry) for entry in group]

    def parted_by(keys: Collection[str]) -> int:
        return _meetings(group, [tuple(each.get(key) for key in keys) for each in fields])

    chosen = set(in_use)
    for key in sorted({key for each in fields for key in each}, key=_best_for_a_name):
        varies = len({each.get(key) for each in fields}) > 1
        if varies and parted_by(chosen | {key}) > parted_by(chosen):
            chosen.add(key)
    return chosen


def _best_for_a_name(key: str) -> tuple[bool, int, str]:
    """Steady fields come before those that may change each night, and outer ones before nested ones."""
    return settings.may_change_nightly(key), key.count("."), key


def _fields(entry: Entry) -> dict[str, str]:
    return dict(_not_in(entry.column.case, entry.naming.further))


def _not_in(name: str, pairs: Pairs) -> list[tuple[str, str]]:
    return [(key, value) for key, value in pairs if value and not _holds(name, key, value)]


def _holds(name: str, key: str, value: str) -> bool:
    return f" {key}={value} " in f" {name} "


def _meet(entries: Sequence[Entry], labels: Sequence[object]) -> bool:
    """Whether one run has entries with different labels."""
    return len(set(labels)) > 1 and _meetings(entries, labels) > 0


def _meetings(entries: Sequence[Entry], labels: Sequence[object]) -> int:
    """How many labels the runs have beyond one each."""
    pairs = {(run, label) for entry, label in zip(entries, labels, strict=True) for run in entry.runs}
    return len(pairs) - len({run for run, _ in pairs})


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
        if not _meet(group, spellings):
            # A suite has no stored names to go by, so its cases keep the file's spelling.
            first = _whole_numbers(min(spellings)) if group[0].source.options.command else min(spellings)
            names |= {name: by_plain_name.get(plain, first) for name in spellings if name not in stored}
    return [each.named(names.get(each.column.case, each.column.case)) for each in entries]


def _metrics_as_stored(entries: Sequence[Entry], stored: Mapping[tuple[str, str], Metric]) -> list[Column]:
    """A metric goes on when its header is respelt. Spellings that one run has together stay apart."""
    known = {(case, metric_names.plain(name)): metric for (case, name), metric in stored.items()}
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.column.case, metric_names.plain(entry.column.metric)].append(entry)
    names: dict[Column, str] = {}
    for key, group in groups.items():
        first = min((each.column for each in group), key=lambda column: column.metric)
        name, unit = (known[key].name, known[key].unit) if key in known else (first.metric, first.unit)
        others = [each.column for each in group if each.column.metric != name]
        if others and not _meet(group, [each.column.metric for each in group]):
            names |= {
                each: name for each in others if (each.case, each.metric) not in stored and _fits(each, unit)
            }
    return [each.column._replace(metric=names.get(each.column, each.column.metric)) for each in entries]


def _fits(column: Column, unit: str) -> bool:
    return not unit or not column.unit or units.factor(column.unit, unit) is not None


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
