"""Measure two commits in turns, until each case's difference is known."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from tracker.analysis import compare
from tracker.context import Context
from tracker.domain import reasons
from tracker.domain.comparison import Compared, Comparison
from tracker.domain.globs import name_matches
from tracker.domain.results import Case, Result, Revision, Status
from tracker.errors import TrackerError
from tracker.investigate import benchmark_files, footing
from tracker.investigate.runner import CommitRunner, PutOff
from tracker.measure.revisions.base import Unavailable
from tracker.measure.server import ServerSlot

MOST_PAIRS = 10


class _Pairs:
    """The trials of one of a suite's cases. Each gives its own result, and any from its result file."""

    def __init__(self, name: str, runner: CommitRunner) -> None:
        self.name, self.runner = name, runner
        self.base: defaultdict[str, list[Result]] = defaultdict(list, {name: []})
        self.head: defaultdict[str, list[Result]] = defaultdict(list, {name: []})

    def measure(self, sha: str, is_head: bool, slot: ServerSlot) -> None:
        try:
            results = self.runner.measure(sha, Case(self.name), slot=slot)
        except Unavailable as error:
            if error.reason.key in reasons.REFUSALS:
                raise TrackerError(f"{self.name} cannot be measured at {sha[:7]}: {error.reason}.") from None
            results = [Result(Case(self.name), Status.SKIPPED, error.reason)]
        side = self.head if is_head else self.base
        for result in results:
            side[result.case.name].append(result)

    def rows(self) -> list[Compared]:
        floors = self.runner.context.rules
        names = dict.fromkeys([*self.head, *self.base])
        return [row for name in names for row in compare.rows(name, self.base[name], self.head[name], floors)]

    def is_settled(self) -> bool:
        return not any(row.is_unsure for row in self.rows())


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
            of_base = runner.cases(base, ["*"])  # This says so if the base does not build.
            every, chosen = runner.cases(head, ["*"]), runner.cases(head, only or ["*"])
            lost = [name for name in runner.unable(head) if name in of_base]
            chosen += [name for name in lost if not only or name_matches(name, only)]
            if set(chosen) != {*every, *lost} or not all(
                name_matches(name, only or ["*"]) for name in chosen
            ):
                found = replace(found, part=tuple(only))
            cases = [_Pairs(name, runner) for name in chosen]
            footing.equalise(runner, base, head)
            files = benchmark_files.changed(runner, (pairs.name for pairs in cases), base, head)
            found = replace(found, benchmark_files=files, packages=footing.differences(runner, base, head))
            left = cases
            for number in range(1, MOST_PAIRS + 1):
                # Each commit goes first in turn. Its cases run together, since a change may mean building.
                turns = [(head, True), (base, False)]
                for sha, is_head in turns if number % 2 else reversed(turns):
                    with closing(ServerSlot()) as slot:
                        for pairs in left:
                            context.progress.note(f"Round {number}: {sha[:7]} {pairs.name}")
                            pairs.measure(sha, is_head, slot)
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
