"""What the text of a commit's hunks suggests about the order in which to try them.

All of it is a guess. A wrong one costs trials, and never decides which hunk is named.
"""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from pathlib import PurePosixPath

from tracker.analysis.narrowing import Hints
from tracker.domain.edits import ChangedFile, Edit, Entry
from tracker.domain.work import Site

SHORTEST_MOVED_LINE = 12  # characters; `return x` comes and goes by chance
_DOCS = re.compile(r".*\.(md|rst|adoc)|(.*/)?(LICEN[CS]E|NOTICE|AUTHORS|CODEOWNERS|\.gitignore)|\.github/.*")
_COMMENTS = {
    rb"#(?!!)": ".py .pyi .pyx .sh .yaml .yml .toml .cfg .ini .cmake .txt .r .rb .pl .jl .mk",
    rb"//|/\*|\*/|\*(\s|$)": ".c .cc .cpp .cu .cuh .h .hpp .rs .go .java .js .ts .kt .scala .swift .cs",
    rb"--": ".lua .sql .hs",
}
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_WORD = re.compile(rb"[A-Za-z_]\w*")
_IMPORTS = re.compile(rb"\s*(import|from|use|using|#\s*include)\b.*|\s*\w+,\s*$")
_DEFINES = re.compile(
    rb"\s*(\w+\s+)?(def|class|fn|func|function|struct|enum|#\s*define)\s.*"  # with its parameters
    rb"|[\w\s.,:*&<>\[\]]+=(?!=)"
    rb"|\w[\w\s:*&<>]*\s[*&]?\w+\("  # a function of C
)

Pair = tuple[int, int]  # of hunks, by their numbers


def hints(edits: Sequence[Edit], sites: Collection[Site] = ()) -> Hints:
    """`sites` are the lines to which a profile points."""
    idle, pairs = set(), list(_moved(edits))
    for file, own in groupby(range(len(edits)), lambda number: edits[number].file):
        syntax = _Syntax(file)
        for run in syntax.whole_runs({number: edits[number] for number in own}):
            pairs += zip(run, [*run[1:], run[0]], strict=True)
            if syntax.is_idle([edits[number] for number in run]):
                idle.update(run)
    pairs += _users_and_definers(edits, is_added=True)
    pairs += [(definer, user) for user, definer in _users_and_definers(edits, is_added=False)]
    needs: list[set[int]] = [set() for _ in edits]
    for one, other in pairs:
        if one not in idle and other not in idle:
            needs[one].add(other)
    suspects = {
        number
        for number, edit in enumerate(edits)
        if any(site.file == edit.file.path and site.line - 1 in edit.new for site in sites)
    }
    return Hints(tuple(map(frozenset, needs)), frozenset(idle), frozenset(suspects - idle))


class _Syntax:
    """Python is parsed. Of any other language, only the brackets and the marks of comments are known."""

    def __init__(self, file: ChangedFile) -> None:
        self.file, self.suffix = file, PurePosixPath(file.path).suffix.lower()
        is_python = self.suffix == ".py" and file.has_two_texts and _program(b"".join(file.new_lines))
        self.program = _program(b"".join(file.old_lines)) if is_python else None

    def whole_runs(self, edits: dict[int, Edit]) -> Iterator[list[int]]:
        """Single hunks, or neighbours such as one that opens a bracket and one that closes it."""
        run: list[int] = []
        for number in edits:
            run.append(number)
            if self._is_whole([edits[each] for each in run]):
                yield run
                run = []
        yield from ([number] for number in run)

    def is_idle(self, edits: Sequence[Edit]) -> bool:
        """Whether they change nothing but documents, comments and blank lines."""
        if _DOCS.fullmatch(self.file.path):
            return True
        if any(edit.is_of_entry for edit in edits):
            return False
        if self.program:
            return _program(self.file.text_with(edits)) == self.program
        marks = next(
            (marks for marks, suffixes in _COMMENTS.items() if self.suffix in suffixes.split()), None
        )
        lines = (line.strip() for edit in edits for line in (*edit.removed, *edit.added))
        return marks is not None and all(not line or re.match(marks, line) for line in lines)

    def _is_whole(self, edits: Sequence[Edit]) -> bool:
        if self.program:
            return _program(self.file.text_with(edits)) is not None
        removed = b"".join(line for edit in edits for line in edit.removed)
        added = b"".join(line for edit in edits for line in edit.added)
        return _open_brackets(removed) == _open_brackets(added)


def _open_brackets(text: bytes) -> int:
    return sum(map(text.count, b"([{")) - sum(map(text.count, b")]}"))


def _program(text: bytes) -> str | None:
    """Python's syntax tree without its docstrings, if it parses."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
        for node in ast.walk(tree):
            if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
                del node.body[0]
        return ast.dump(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _moved(edits: Sequence[Edit]) -> Iterator[Pair]:
    """With half of a move, work is done twice or not at all, which would pass for a change."""
    gone: dict[bytes, list[int]] = defaultdict(list)
    come: dict[bytes, list[int]] = defaultdict(list)
    for number, edit in enumerate(edits):
        removed, added = ({line.strip() for line in side} for side in (edit.removed, edit.added))
        for line in removed - added:
            gone[line].append(number)
        for line in added - removed:
            come[line].append(number)
    for line in gone.keys() & come.keys():
        is_code = len(line) >= SHORTEST_MOVED_LINE and b"(" in line
        if is_code and len(gone[line]) == len(come[line]) == 1:
            yield from ((gone[line][0], come[line][0]), (come[line][0], gone[line][0]))


def _users_and_definers(edits: Sequence[Edit], is_added: bool) -> Iterator[Pair]:
    """Of the names that the commit brings into a file, or else of those that it takes out."""
    files = {edit.file for edit in edits}
    other_side = {f: set(_WORD.findall(b"".join(f.old_lines if is_added else f.new_lines))) for f in files}
    in_file: dict[tuple[ChangedFile, bytes], int] = {}
    exported: dict[bytes, int] = {}
    used = []
    for number, edit in enumerate(edits):
        file, lines = edit.file, edit.added if is_added else edit.removed
        if edit.is_of_entry:
            exported.update(dict.fromkeys(_module_names(file.new if is_added else file.old), number))
        for line in lines:
            imported, defined = _IMPORTS.match(line), _DEFINES.match(line)
            found = imported or defined
            for word in set(_WORD.findall(found[0] if found else b"")) - other_side[file]:
                in_file.setdefault((file, word), number)
                if not imported and (b"(" in line.partition(b"=")[0] or not line[:1].isspace()):
                    exported.setdefault(word, number)
        used.append(set(_WORD.findall(b"".join(lines))) - other_side[file])
    for number, words in enumerate(used):
        for word in words:
            definers = (in_file.get((edits[number].file, word)), exported.get(word))
            yield from ((number, definer) for definer in definers if definer is not None)


def _module_names(entry: Entry | None) -> list[bytes]:
    if entry is None:
        return []
    path = PurePosixPath(entry.path)
    return [(path.parent.name if path.stem == "__init__" else path.stem).encode(errors="replace")]
