"""Which of a benchmark's own files differ between two commits. Its figures may then mean something else."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tracker.domain.plans import CasePlan
from tracker.domain.results import Case
from tracker.investigate.runner import CommitRunner
from tracker.measure.revisions.base import Unavailable

# A file of these kinds is the code under test, unless it is the very script that the case runs.
SOURCE = {".py", ".pyi", ".pyx", ".c", ".cc", ".cpp", ".cu", ".cuh", ".h", ".hpp", ".rs", ".sh", ".md"}


def changed(runner: CommitRunner, cases: Iterable[str], base: str, head: str) -> tuple[str, ...]:
    """The suite, if it defines a case otherwise; the script that a case runs; and the files that it reads."""
    files = list(map(Path, runner.context.source.changed_files(base, head)))
    if not files:
        return ()
    cases = list(cases)
    old, new = (dict(_plans(runner, sha, cases)) for sha in (base, head))
    found: set[Path] = set()
    for name in old.keys() & new.keys():
        (old_plan, old_checkout), (plan, checkout) = old[name], new[name]
        own = _files_of(plan, checkout, files)
        if _definition(old_plan, old_checkout) != _definition(plan, checkout):
            own.append(plan.suite_file)
        found |= {file for file in files if checkout / file in own}
    return tuple(sorted(map(str, found)))


def _plans(
    runner: CommitRunner, sha: str, cases: Iterable[str]
) -> Iterator[tuple[str, tuple[CasePlan, Path]]]:
    for name in cases:
        try:
            yield name, (runner.plan_for(sha, Case(name)), runner.workspace(sha).checkout or Path())
        except Unavailable:
            continue


def _definition(plan: CasePlan, checkout: Path) -> str:
    """What the suite says of how to run the case, wherever its commit is checked out."""
    how = (plan.case.identity, plan.workload, plan.command, plan.spelled, plan.env, plan.timing, plan.metrics)
    return repr(how).replace(str(checkout), "")


def _files_of(plan: CasePlan, checkout: Path, files: list[Path]) -> list[Path]:
    """Those of the files that are the case's script, or an input that its suite or its script names."""
    given = " ".join([*plan.command, *plan.spelled.values(), *plan.env.values()])
    words = re.split(r"[\s=,;'\"]+", given.replace("{checkout}", str(checkout)))
    named = {checkout / word for word in words} - {checkout}
    scripts = [plan.workload] if plan.workload else [each for each in named if each.suffix in (".py", ".sh")]
    text = "".join(each.read_text(errors="replace") for each in scripts if each.is_file())
    quoted = {Path(word).name for word in re.findall(r"""["']([^"'\s]+)["']""", text)}
    return [
        path
        for path in (checkout / file for file in files)
        if path in scripts
        or (
            path.suffix not in SOURCE and (path.name in quoted or not named.isdisjoint([path, *path.parents]))
        )
    ]
