"""Which of a benchmark's own files differ between two commits. Its figures may then mean something else."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from tracker.domain.globs import name_matches
from tracker.domain.plans import CasePlan
from tracker.domain.results import Case
from tracker.investigate.runner import CommitRunner
from tracker.measure.revisions import overlay
from tracker.measure.revisions.base import Unavailable


def changed(runner: CommitRunner, cases: Iterable[str], base: str, head: str) -> tuple[str, ...]:
    """The suite, if it defines a case otherwise; a script that only measures; and the files that it reads.

    A training script is the code under test, and so is any script whose steps the tracker times.
    """
    files = list(map(Path, runner.source.changed_files(base, head)))
    if not files:
        return ()
    cases = list(cases)
    old, new = (dict(_plans(runner, sha, cases)) for sha in (base, head))
    found: set[Path] = set()
    for name in old.keys() & new.keys():
        (old_plan, old_checkout), (plan, checkout) = old[name], new[name]
        scripts = [] if plan.is_attached else overlay.scripts(plan, checkout)
        own = [script for script in scripts if overlay.only_measures(plan, script, checkout)]
        own += overlay.inputs(plan, checkout, files)
        if _definition(old_plan, old_checkout) != _definition(plan, checkout):
            own.append(plan.suite_file)
        found |= {file for file in files if checkout / file in own}
    found |= {file for file in files if name_matches(str(file), runner.settings.benchmark_files)}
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
    return repr((how, plan.folder, plan.steps, plan.step, plan.batch_size)).replace(str(checkout), "")
