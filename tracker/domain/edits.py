"""The difference between two commits, in the smallest parts that can be applied one without the other."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

SUBMODULE = "160000"  # git's mode


class Entry(NamedTuple):
    """A file of a commit, as git lists it."""

    path: str
    mode: str
    blob: str


@dataclass(frozen=True, eq=False)
class ChangedFile:
    old: Entry | None
    new: Entry | None
    old_lines: tuple[bytes, ...] = ()  # Only text has lines.
    new_lines: tuple[bytes, ...] = ()

    @property
    def path(self) -> str:
        entry = self.new or self.old
        assert entry is not None
        return entry.path

    @property
    def has_submodule(self) -> bool:
        return any(entry and entry.mode == SUBMODULE for entry in (self.old, self.new))

    @property
    def has_two_texts(self) -> bool:
        """Its lines are then changed hunk by hunk. Any other file is changed as a whole."""
        return bool(self.old_lines and self.new_lines)

    def text_with(self, edits: Iterable["Edit"]) -> bytes:
        """The old text, with these of its edits."""
        lines = list(self.old_lines)
        for edit in sorted(edits, key=lambda each: -each.old.start):
            if not edit.is_of_entry:
                lines[edit.old.start : edit.old.stop] = edit.added
        return b"".join(lines)


@dataclass(frozen=True)
class Edit:
    """A hunk with no context, or a change to a file's entry."""

    file: ChangedFile
    old: range  # of lines, from 0
    new: range
    is_of_entry: bool = False  # It adds, removes, renames or replaces the file, or changes its mode.

    @property
    def removed(self) -> tuple[bytes, ...]:
        return self.file.old_lines[self.old.start : self.old.stop]

    @property
    def added(self) -> tuple[bytes, ...]:
        return self.file.new_lines[self.new.start : self.new.stop]
