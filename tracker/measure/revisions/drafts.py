"""Commits that nobody made: a part of a culprit, a branch's commit as it would have landed, a patched tip.

They are written to a repository of the tracker's own, which borrows the objects of the user's clone. A
draft's SHA follows from its files alone, so a later night finds the trials that were made of it.
"""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tracker.domain.edits import ChangedFile, Edit, Entry
from tracker.domain.findings import PatchedFile
from tracker.measure.revisions.git import GitError, Repository, run_git

MOST_TEXT_BYTES = 2 << 20  # A larger file is changed as a whole.
_SIGNATURE = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "tracker"), ("EMAIL", "tracker@invalid"), ("DATE", "946684800 +0000"))
}
_NO_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIFF_OPTS": ""}
_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class Drafts:
    """Those of one commit, their `home`. They are all built in its folder, one after the other."""

    def __init__(self, folder: Path, repository: Repository, home: str) -> None:
        self.folder, self.repository, self.home = folder, repository, home
        self.made: set[str] = set()
        self._lenders: set[Path] = set()
        folder.mkdir(parents=True, exist_ok=True)
        self._git("init", "-q", "--bare", *(["--object-format=sha256"] if len(home) > 40 else []))
        self.borrow_from(repository)

    def borrow_from(self, repository: Repository) -> None:
        self._lenders.add(repository.objects())
        _write_alternates(self.folder / "objects", self._lenders)

    def of(self, commit: str) -> str:
        """The draft with the same files as a commit or a tree."""
        flags = ["--no-gpg-sign", "-p", self.home, "-m", "A draft"]
        sha = self._git("commit-tree", *flags, f"{commit}^{{tree}}", env=_SIGNATURE).decode().strip()
        self.made.add(sha)
        return sha

    def edits(self, old: str, new: str) -> list[Edit]:
        """In the order of their files and lines."""
        found = []
        for file in self._changed_files(old, new):
            if file.old and file.new and file.has_two_texts:
                if (file.old.path, file.old.mode) != (file.new.path, file.new.mode):
                    found.append(Edit(file, range(0), range(0), is_of_entry=True))
                found += [Edit(file, *each) for each in self._hunks(file.old.blob, file.new.blob)]
            else:
                lines = range(len(file.old_lines)), range(len(file.new_lines))
                found.append(Edit(file, *lines, is_of_entry=True))
        return found

    def with_edits(self, old: str, edits: Iterable[Edit]) -> str:
        by_file: dict[ChangedFile, list[Edit]] = defaultdict(list)
        for edit in edits:
            by_file[edit.file].append(edit)
        entries = []
        for file, own in by_file.items():
            entry = file.new if any(edit.is_of_entry for edit in own) else file.old
            if entry and file.has_two_texts:
                blob = self._git("hash-object", "-w", "--stdin", given=file.text_with(own))
                entry = entry._replace(blob=blob.decode().strip())
            entries += [entry] if entry else []
        return self.with_entries(old, entries, without=[file.old for file in by_file if file.old])

    def with_entries(self, commit: str, entries: Iterable[Entry], without: Iterable[Entry] = ()) -> str:
        lines = [f"0 {each.blob}\t{each.path}\0" for each in without]
        lines += [f"{each.mode} {each.blob}\t{each.path}\0" for each in entries]
        with self._index(commit) as index:
            self._git("update-index", "-z", "--index-info", given=os.fsencode("".join(lines)), env=index)
            return self._written(index)

    def patch(self, old: str, new: str) -> bytes:
        return self._git("diff-tree", "-r", "-p", "-M", "--binary", "--full-index", old, new)

    def patched(self, commit: str, patch: bytes, may_merge: bool = True) -> str | None:
        """It is None if the patch conflicts. Without `may_merge`, it must apply as `git apply` takes it."""
        if not patch:
            return self.of(commit)
        with self._index(commit) as index:
            try:
                flags = ["--cached", "--whitespace=nowarn", *(["--3way"] if may_merge else [])]
                self._git("apply", *flags, given=patch, env=index)
            except GitError:
                return None
            return self._written(index)

    def files_apart(self, old: str, new: str) -> Iterator[PatchedFile]:
        """What must be deleted and written to get from one commit to the other."""
        for file in self._changed_files(old, new):
            if file.old and (file.new is None or file.new.path != file.old.path):
                yield PatchedFile(file.old.path, file.old.mode, None)
            if file.new:
                yield PatchedFile(file.new.path, file.new.mode, self._git("cat-file", "blob", file.new.blob))

    def line_in(self, commit: str, edit: Edit) -> int:
        """Where an edit's lines begin in another commit's copy of its file, from 0."""
        line, entry = edit.new.start, edit.file.new
        if entry is None or edit.is_of_entry:
            return line
        try:
            hunks = self._hunks(entry.blob, f"{commit}:{entry.path}")
        except GitError:  # That commit has the file under another name.
            return line
        return line + sum(len(new) - len(old) for old, new in hunks if old.stop <= line)

    def check_out(self, sha: str, checkout: Path, clone: Path | None = None) -> None:
        """Switch a checkout and its submodules to a draft. Files that stay the same keep their times."""
        _write_alternates(Repository(checkout).objects(), [self.folder / "objects"])
        run_git(checkout, "checkout", "-q", "-f", "--detach", sha)
        for path, pinned in Repository(checkout).submodules().items():
            own, inner = Repository((clone or self.repository.root) / path), checkout / path
            if (own.root / ".git").exists():
                self.borrow_from(own)
                if not (inner / ".git").exists():
                    own.check_out(own.find(pinned) or "HEAD", inner)
            if (inner / ".git").exists() and Repository(self.folder).find(pinned):
                self.check_out(pinned, inner, own.root)

    def _changed_files(self, old: str, new: str) -> Iterator[ChangedFile]:
        fields = iter(os.fsdecode(self._git("diff-tree", "-r", "-z", "-M", old, new)).split("\0")[:-1])
        for about in fields:
            old_mode, new_mode, old_blob, new_blob, status = about.removeprefix(":").split()
            path = next(fields)
            before = None if status == "A" else Entry(path, old_mode, old_blob)
            path = next(fields) if status.startswith("R") else path
            after = None if status == "D" else Entry(path, new_mode, new_blob)
            yield ChangedFile(before, after, self._lines(before), self._lines(after))

    def _lines(self, entry: Entry | None) -> tuple[bytes, ...]:
        if entry is None or not entry.mode.startswith("100"):  # a link or a submodule
            return ()
        text = self._git("cat-file", "blob", entry.blob)
        if len(text) > MOST_TEXT_BYTES or b"\0" in text or text.startswith(b"version https://git-lfs"):
            return ()
        return tuple(re.findall(rb"[^\n]*\n|[^\n]+", text))

    def _hunks(self, old_blob: str, new_blob: str) -> list[tuple[range, range]]:
        def lines(start: bytes, count: bytes) -> range:
            length = int(count or 1)
            first = int(start) - 1 if length else int(start)  # Git names the line before an empty side.
            return range(first, first + length)

        diff = self._git("diff", "--no-ext-diff", "--no-color", "--text", "-U0", old_blob, new_blob)
        return [(lines(*each[:2]), lines(*each[2:])) for each in _HUNK.findall(diff)]

    @contextmanager
    def _index(self, commit: str) -> Iterator[dict[str, str]]:
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            index = {"GIT_INDEX_FILE": f"{folder}/index"}
            self._git("read-tree", commit, env=index)
            yield index

    def _written(self, index: Mapping[str, str]) -> str:
        return self.of(self._git("write-tree", "--missing-ok", env=index).decode().strip())

    def _git(self, *args: str, given: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        """The user's settings would change what a hunk is, and what a patch looks like."""
        own = {"GIT_DIR": str(self.folder), **_NO_SETTINGS, **(env or {})}
        return run_git(self.folder, *args, given=given, env=own)


def patched_files(repository: Repository, commit: str, patch: str) -> list[PatchedFile]:
    """What a patch makes of a commit's files."""
    with tempfile.TemporaryDirectory() as folder:
        drafts = Drafts(Path(folder), repository, commit)
        patched = drafts.patched(commit, patch.encode(), may_merge=False)
        if patched is None:
            raise GitError(f"The patch does not apply to {commit[:7]}.")
        return list(drafts.files_apart(commit, patched))


def _write_alternates(objects: Path, lenders: Iterable[Path]) -> None:
    """What it borrowed before stays, if that is still there. A clone borrows whatever its source does."""
    file = objects / "info" / "alternates"
    file.parent.mkdir(exist_ok=True)
    known = os.fsdecode(file.read_bytes()).splitlines() if file.is_file() else []
    kept = {*map(str, lenders), *(each for each in known if (objects / each).is_dir())}
    file.write_bytes(os.fsencode("".join(f"{each}\n" for each in sorted(kept))))
