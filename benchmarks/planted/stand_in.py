"""What a trial of benchmarks/hunks.py runs in place of a project: python stand_in.py KNOWN_FAULTS FILE...

It fails as importing the files would: on a syntax error, on a global name that nothing defines, and on an
import of what the project lacks. Then it times some work, and any planted statement that the files hold.
It takes the CPU time, so that it can share a machine.
"""

import ast
import builtins
import symtable
import sys
import time
from collections.abc import Iterator
from pathlib import Path

PLANTED = "sum(range(50_000))"  # a quarter of the work


def faults(texts: dict[str, str | None]) -> set[str]:
    """A file that does not exist has no text."""
    found, names, imports = set(), {}, []
    for path, text in texts.items():
        if text is None:
            continue
        try:
            tree, table = ast.parse(text), symtable.symtable(text, path, "exec")
        except SyntaxError:
            found.add(f"{path} does not parse")
            continue
        symbols = [each for scope in _scopes(table) for each in scope.get_symbols()]
        bound = [each for each in symbols if each.is_assigned() or each.is_imported()]
        names[path] = {each.get_name() for each in bound if each.is_global()}
        used = {each.get_name() for each in symbols if each.is_global() and each.is_referenced()}
        found |= {f"{path} lacks {name}" for name in used - names[path] - set(dir(builtins))}
        imports += [(path, node) for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    for path, node in imports:
        module = f"{(node.module or '').replace('.', '/')}.py"
        for source in {module, str(Path(path).parent / module)} & texts.keys():
            lacking = {each.name for each in node.names} - names.get(source, set())
            found |= {f"{path} cannot import {name}" for name in lacking}
    return found


def _scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _scopes(child)


def main() -> None:
    known, *paths = sys.argv[1:]  # `known` lists the faults of the commit itself and of its parent.
    texts = {path: Path(path).read_text(errors="replace") if Path(path).exists() else None for path in paths}
    if new := faults(texts) - set(Path(known).read_text().splitlines()):
        sys.exit(min(new))
    planted = [PLANTED for text in texts.values() if text and PLANTED in text]
    step = compile("\n".join(["sum(range(200_000))", *planted]), "step", "exec")
    for _ in range(7):
        started_at = time.process_time()
        exec(step)
        print("took", 1000 * (time.process_time() - started_at))


if __name__ == "__main__":
    main()
