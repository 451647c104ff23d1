"""A hash of the benchmark's own code, so that a report can say when the benchmark changed."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from tracker.domain.plans import CasePlan

_IMPORT = re.compile(r"^\s*(?:from ([\w.]+) import (?:\(([^)]*)|(.*))|import ([\w.]+))", re.MULTILINE)


def workload_hash(plan: CasePlan) -> str:
    """It covers the command, its environment, the script, and what the script imports from its folder."""
    digest = hashlib.sha256(repr((plan.command, dict(plan.env))).encode())
    if plan.workload:
        files = [plan.workload]
        for path in files:
            source = path.read_bytes()
            digest.update(source)
            for imported in _imported_files(source.decode(errors="replace"), plan.workload.parent):
                if imported not in files:
                    files.append(imported)
    return digest.hexdigest()[:12]


def _imported_files(source: str, folder: Path) -> Iterator[Path]:
    """The source is not parsed, since it may be written for a newer Python than the tracker's."""
    for package, bracketed, listed, module in _IMPORT.findall(source):
        names = re.findall(r"\w+", bracketed or listed)
        for dotted in [package or module, *(f"{package}.{name}" for name in names)]:
            stem = folder.joinpath(*dotted.split("."))
            yield from (path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file())
