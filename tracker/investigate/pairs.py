"""Measure two commits in turns, until each case's difference is known."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from tracker.analysis import compare, floors
from tracker.analysis.outputs import is_worth_a_nudge
from tracker.domain import reasons
from tracker.domain.comparison import Compared, Comparison
from tracker.domain.findings import Variant
from tracker.domain.globs import name_matches
from tracker.domain.outputs import Reach
from tracker.domain.results import Case, Result, Revision, Status, Testbed
from tracker.errors import TrackerError
from tracker.investigate import benchmark_files, divergence, outputs, profiles
from tracker.investigate.runner import CommitRunner, PutOff
from tracker.measure.revisions.base import Unavailable
from tracker.measure.server import ServerSlot

MOST_PAIRS = 10
ENOUGH_AFTER_A_LOSS = 8  # trials, of both commits together
MOST_EXPLAINED = 3  # cases; each takes four more launches


class _Pairs:
    """The trials of one of a suite's cases. Each gives its own result, and any from its result file."""

    def __init__(self, name: str, runner: CommitRunner) -> None:
        self.name, self.runner = name, runner
        self.base: defaultdict[str, list[Result]] = defaultdict(list, {name: []})
        self.head: defaultdict[str, list[Result]] = defaultdict(list, {name: []})
        self.was_nudged = False
        self.rounding: Reach | None = None  # what that did to the loss

    def measure(self, sha: str, is_head: bool, slot: ServerSlot) -> None:
        try:
            results = self.runner.measure(Variant(sha), Case(self.name), slot=slot)
        except Unavailable as error:
            if error.reason.key in reasons.REFUSALS:
                raise TrackerError(f"{self.name} cannot be measured at {sha[:7]}: {error.reason}.") from None
            results = [Result(Case(self.name), Status.SKIPPED, error.reason)]
        if not self.head[self.name] and (step := results[0].details.get("step")):
            self.runner.progress.note(f"A step of {self.name} ends with {step}.")
        side = self.head if is_head else self.base
        for result in results:
            side[result.case.name].append(result)

    def rows(self) -> list[Compared]:
        rules = self.runner.settings.rules
        names = dict.fromkeys([*self.head, *self.base])
        return [
            row
            for name in names
            for row in compare.rows(name, self.base[name], self.head[name], rules, self.rounding)
        ]

    def nudge_if_need_be(self, base: str) -> None:
        for loss in (row.output for row in self.rows() if row.output and not self.was_nudged):
            if is_worth_a_nudge(loss.base, loss.head, loss.tolerance):
                known = outputs.with_nudge(
                    self.runner, Case(self.name), Variant(base), loss.base, loss.tolerance
                )
                self.was_nudged, self.rounding = True, known.rounding

    def is_settled(self) -> bool:
        """Once a case is known to be worse, another of its figures is not worth many more rounds."""
        rows = self.rows()
        is_worse = any(row.is_loss and row.trials >= ENOUGH_AFTER_A_LOSS for row in rows)
        return is_worse or not any(row.is_unsure for row in rows)


def measure_in_turns(
    runner: CommitRunner, base: Revision, head: Revision, only: Sequence[str], testbed: Testbed, repo_url: str
) -> Comparison:
    """Nothing is stored, so no baseline moves."""
    found = Comparison(base, head, (), repo_url, testbed)
    cases: list[_Pairs] = []
    try:
        chosen, is_part = _chosen(runner, base.sha, head.sha, only)
        found = replace(found, part=tuple(only) if is_part else ())
        cases = [_Pairs(name, runner) for name in chosen]
        runner.match_packages(base.sha, head.sha)
        files = benchmark_files.changed(runner, chosen, base.sha, head.sha)
        found = replace(found, benchmark_files=files, packages=runner.package_changes(base.sha, head.sha))
        _take_turns(runner, cases, base.sha, head.sha)
    except PutOff as why:
        cause = "The GPU stayed busy" if why.obstacle == "busy" else "The budget ran out"
        runner.progress.note(f"{cause}; what is not settled is shown as unsure.")
    rows = [
        row
        for pairs in cases
        for row in pairs.rows()
        if not only or not row.metric or name_matches(pairs.name, only) or name_matches(row.case, only)
    ]
    if not any(row.metric or row.reason for row in rows):
        raise TrackerError("Nothing was measured on both commits. Check --only, or raise --budget-s.")
    return replace(found, rows=tuple(_explained(runner, rows, base.sha, head.sha)))


def _explained(runner: CommitRunner, rows: Sequence[Compared], base: str, head: str) -> list[Compared]:
    """The largest losses gain their reasons, once for a case's speed and once for its memory.

    A curve that really differs gains the place where it parts.
    """
    found = list(rows)
    losses = [n for n, row in enumerate(rows) if row.metric and row.difference.verdict == "worse"]
    cases: dict[str, profiles.Profiled] = {}
    explained = set()
    try:
        for number in sorted(losses, key=lambda n: -abs(rows[n].difference.change or 0)):
            row = rows[number]
            if row.output:
                found[number] = _with_divergence(runner, row, base, head)
                continue
            assert row.metric and row.difference.before is not None and row.difference.after is not None
            subject = row.case, floors.family(row.metric)
            if subject in explained or (row.case not in cases and len(cases) == MOST_EXPLAINED):
                continue
            explained.add(subject)
            profiled = cases.setdefault(row.case, profiles.Profiled(runner, Case(row.case), base, head))
            why = profiled.explain(row.metric, row.difference.before, row.difference.after)
            found[number] = replace(row, profiles=why)
    except PutOff:
        runner.progress.note("There was no time left to find out why.")
    return found


def _with_divergence(runner: CommitRunner, row: Compared, base: str, head: str) -> Compared:
    loss = row.output
    if loss is None or isinstance(loss.base, str) or loss.unrepeatable:
        return row
    sides = divergence.Sides(runner, Case(row.case), Variant(base), Variant(head), loss.tolerance)
    return replace(row, output=replace(loss, divergence=sides.part(loss.base, loss.head)))


def _chosen(runner: CommitRunner, base: str, head: str, only: Sequence[str]) -> tuple[list[str], bool]:
    """The cases to measure, and whether they are only a part of all that there is."""
    patterns = only or ["*"]
    of_base = runner.cases(base, ["*"])  # This says so if the base does not build.
    every, chosen = runner.cases(head, ["*"]), runner.cases(head, patterns)
    lost = [name for name in runner.unable(head) if name in of_base]
    chosen += [name for name in lost if name_matches(name, patterns)]
    is_whole = set(chosen) == {*every, *lost} and all(name_matches(name, patterns) for name in chosen)
    return chosen, not is_whole


def _take_turns(runner: CommitRunner, cases: Sequence[_Pairs], base: str, head: str) -> None:
    """Each commit goes first in turn. Its cases run together, since a change of commit may mean building."""
    turns = [(head, True), (base, False)]
    for number in range(1, MOST_PAIRS + 1):
        for sha, is_head in turns if number % 2 else reversed(turns):
            with closing(ServerSlot()) as slot:
                for pairs in cases:
                    runner.progress.note(f"Round {number}: {sha[:7]} {pairs.name}")
                    pairs.measure(sha, is_head, slot)
        for pairs in cases:
            pairs.nudge_if_need_be(base)
        cases = [pairs for pairs in cases if not pairs.is_settled()]
