"""A hash of the benchmark's own code, so that a report can say when the benchmark changed."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tracker import bundled
from tracker.domain import stats
from tracker.domain.plans import CasePlan

_IMPORT = re.compile(r"^\s*(?:from ([\w.]+) import (?:\(([^)]*)|(.*))|import ([\w.]+))", re.MULTILINE)


def workload_hash(plan: CasePlan) -> str:
    """It covers the commands, `env`, `stat`, the script, and its imports from its folder or the harness."""
    digest = hashlib.sha256(repr((plan.command, dict(plan.env))).encode())
    for each in plan.metrics:
        if each.stat != stats.MEDIAN:
            digest.update(f"{each.metric.name} {each.stat}".encode())
    if plan.steps or plan.step or plan.batch_size or plan.folder:
        digest.update(repr((plan.steps, plan.step, plan.batch_size, plan.folder)).encode())
    if plan.server:
        digest.update(repr(plan.server.command).encode())
    if plan.workload:
        files = [plan.workload]
        for path in files:
            source = path.read_bytes()
            digest.update(source)
            for imported in _imported_files(
                source.decode(errors="replace"), [plan.workload.parent, bundled.HARNESS]
            ):
                if imported not in files:
                    files.append(imported)
    return digest.hexdigest()[:12]


def _imported_files(source: str, folders: Sequence[Path]) -> Iterator[Path]:
    """The source is not parsed, since it may be written for a newer Python than the tracker's."""
    for package, bracketed, listed, module in _IMPORT.findall(source):
        names = re.findall(r"\w+", bracketed or listed)
        for dotted in [package or module, *(f"{package}.{name}" for name in names)]:
            stems = [folder.joinpath(*dotted.split(".")) for folder in folders]
            paths = (path for stem in stems for path in (stem / "__init__.py", stem.with_suffix(".py")))
            if found := next(filter(Path.is_file, paths), None):
                yield found
