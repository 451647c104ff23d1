"""Measure two commits in turns, until each case's difference is known."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from tracker.analysis import compare
from tracker.context import Context
from tracker.domain.comparison import Compared, Comparison
from tracker.domain.globs import name_matches
from tracker.domain.results import Case, Result, Revision, Status
from tracker.errors import TrackerError
from tracker.investigate import benchmark_files, footing
from tracker.investigate.runner import CommitRunner, PutOff
from tracker.measure.revisions.base import Unavailable

MOST_PAIRS = 10


class _Pairs:
    """The trials of one of a suite's cases. Each gives its own result, and any from its result file."""

    def __init__(self, name: str, runner: CommitRunner) -> None:
        self.name, self.runner = name, runner
        self.base: defaultdict[str, list[Result]] = defaultdict(list, {name: []})
        self.head: defaultdict[str, list[Result]] = defaultdict(list, {name: []})

    def measure(self, sha: str, is_head: bool) -> None:
        try:
            results = self.runner.measure(sha, Case(self.name))
        except Unavailable as error:
            results = [Result(Case(self.name), Status.SKIPPED, error.reason)]
        side = self.head if is_head else self.base
        for result in results:
            side[result.case.name].append(result)

    def rows(self) -> list[Compared]:
        floors = self.runner.settings.for_analysis()
        names = dict.fromkeys([*self.head, *self.base])
        return [row for name in names for row in compare.rows(name, self.base[name], self.head[name], floors)]

    def is_settled(self) -> bool:
        return not any(row.verdict == "unsure" and row.metric for row in self.rows())


def measure_in_turns(
    context: Context, base_revision: Revision, head_revision: Revision, only: Sequence[str]
) -> Comparison:
    """Nothing is stored, so no baseline moves."""
    base, head = base_revision.sha, head_revision.sha
    found = Comparison(
        base_revision, head_revision, (), context.settings.repo_url or head_revision.repo_url, context.testbed
    )
    cases: list[_Pairs] = []
    with CommitRunner.open(context) as runner:
        try:
            runner.cases(base, ["*"])  # This says so if the base does not build.
            cases = [_Pairs(name, runner) for name in runner.cases(head, only or ["*"])]
            footing.equalise(runner, base, head)
            files = benchmark_files.changed(runner, (pairs.name for pairs in cases), base, head)
            found = replace(found, benchmark_files=files, packages=footing.differences(runner, base, head))
            left = cases
            for number in range(1, MOST_PAIRS + 1):
                # Each commit goes first in turn. Its cases run together, since a change may mean building.
                turns = [(head, True), (base, False)]
                for sha, is_head in turns if number % 2 else reversed(turns):
                    for pairs in left:
                        context.progress.note(f"Round {number}: {sha[:7]} {pairs.name}")
                        pairs.measure(sha, is_head)
                left = [pairs for pairs in left if not pairs.is_settled()]
        except PutOff as why:
            cause = "The GPU stayed busy" if why.obstacle == "busy" else "The budget ran out"
            context.progress.note(f"{cause}; what is not settled is shown as unsure.")
    rows = [
        row
        for pairs in cases
        for row in pairs.rows()
        if not only or not row.metric or name_matches(pairs.name, only) or name_matches(row.case, only)
    ]
    if not any(row.metric or row.reason for row in rows):
        raise TrackerError("Nothing was measured on both commits. Check --only, or raise --budget-s.")
    return replace(found, rows=tuple(rows))
