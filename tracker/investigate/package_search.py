"""Find the package that made a commit worse, by measuring that commit with earlier versions put back."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tracker.analysis import package_order
from tracker.domain import packages
from tracker.domain.findings import Finding, PackageSearch
from tracker.domain.packages import PackageChange, Packages, Swaps
from tracker.domain.results import Revision
from tracker.investigate.target import STEP_SHARE, Target
from tracker.investigate.trials import TrialLog
from tracker.measure.packages import index
from tracker.measure.revisions.base import Unavailable


def search(log: TrialLog, target: Target, sha: str, earlier: Packages) -> None:
    """It goes on from any trials that the finding has. `target.least` is half of the change to explain."""
    runner = log.runner
    moved = packages.changes(packages.without(earlier, runner.own_packages(sha)), runner.packages(sha))
    if not moved:
        return
    trials = log.finding.packages.trials if log.finding.packages else ()
    found = PackageSearch(moved, candidates=_names(moved), trials=trials)
    log.change(packages=found)
    if runner.settings.bisect_packages:
        runner.progress.note(f"Packages that have moved: {', '.join(found.candidates)}.")
        _Crossing(log, target, sha, found).run()


class _Crossing:
    """Each environment on the way from the earlier packages to the present ones is searched like a commit."""

    def __init__(self, outer: TrialLog, target: Target, sha: str, found: PackageSearch) -> None:
        self.outer, self.runner, self.target, self.sha, self.found = outer, outer.runner, target, sha, found
        self.environments = self.runner.context.environments
        self.log = TrialLog(
            self.runner, Finding(trials=found.trials), lambda own: self._note(trials=own.trials)
        )

    def run(self) -> None:
        try:
            groups, lacking = self._groups()
        except Unavailable as error:
            return self._note(reason=str(error.reason))
        if not groups:
            return None
        swaps = [
            {each.name: each.before for group in groups[n:] for each in group} for n in range(len(groups) + 1)
        ]
        names = [self.runner.variant(self.sha, each) for each in swaps]
        ends = self.log.confirm(self.target, names[0], names[-1], list(map(Revision, names)))
        if ends == "no_worse":
            return self._note(candidates=_names(lacking))
        if ends == "unsure":
            failed = (each.reason for each in self.log.finding.trials if each.value is None)
            return self._note(reason=next(failed, self.found.reason))
        target = (
            replace(self.target, least=2 * STEP_SHARE * self.target.least)
            if self.target.metric
            else self.target
        )
        searched = self.log.bisect(target, list(map(Revision, names)))
        low, high = map(names.index, searched.remaining) if searched.remaining else (0, 0)
        candidates, blamed = [each for group in groups[low:high] for each in group], []
        for number in (names.index(culprit.parent) for culprit in searched.culprits):
            if len(groups[number]) == 1:
                blamed.append(self._narrowed(target, groups[number][0], swaps[number]))
            else:
                candidates += groups[number]
        if blamed or candidates:
            self._note(blamed=tuple(blamed), candidates=_names(candidates), reason="")

    def _groups(self) -> tuple[list[list[PackageChange]], list[PackageChange]]:
        """The packages in the order of their upgrades, and those whose earlier version cannot be had."""
        workspace = self.runner.workspace(self.sha)
        installed = self.environments.installed(workspace).installed
        old, lacking = {}, []
        for each in self.found.moved:
            self.runner.check_budget()
            try:
                if each.before:
                    folder = self.environments.fetch(workspace, each.name, each.before)
                    old[each.name] = index.requirements(folder, each.name)
            except Unavailable as error:
                lacking.append(each)
                self._note(reason=str(error.reason))
        usable = [each for each in self.found.moved if each not in lacking]
        new = {n: index.requirements(installed[n].folder, n) for n in _names(usable) if n in installed}
        return package_order.groups(usable, old, new), lacking

    def _narrowed(self, target: Target, change: PackageChange, others: Swaps) -> PackageChange:
        """The change, from the last good version that the index has to the first bad one."""
        try:
            listed = self.environments.index(self.runner.workspace(self.sha)).versions(change.name)
        except Unavailable:
            return change
        names = {
            self.runner.variant(self.sha, {**others, change.name: version}): version
            for version in (change.before, *index.between(listed, change.before, change.after))
        }
        # The last is left as it is installed, since the index need not have that.
        rest = {name: version for name, version in others.items() if name != change.name}
        names[self.runner.variant(self.sha, rest)] = change.after
        searched = self.log.bisect(target, list(map(Revision, names)))
        ends = next(((each.parent, each.sha) for each in searched.culprits), searched.remaining)
        return PackageChange(change.name, names[ends[0]], names[ends[1]]) if ends else change

    def _note(self, **fields: Any) -> None:
        self.found = replace(self.found, **fields)
        self.outer.update(packages=self.found)


def _names(changes: Sequence[PackageChange]) -> tuple[str, ...]:
    return tuple(each.name for each in changes)
