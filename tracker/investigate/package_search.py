"""Find the package that made a commit worse, by measuring that commit with earlier versions put back."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from tracker.analysis import package_order
from tracker.domain import packages
from tracker.domain.findings import PackageSearch, Variant
from tracker.domain.packages import PackageChange, Packages, Swaps
from tracker.investigate.trials import STEP_SHARE, Target, TrialLog
from tracker.measure.packages import index
from tracker.measure.revisions.base import Unavailable


def search(log: TrialLog, target: Target, sha: str, earlier: Packages) -> None:
    """It goes on from any trials that the finding has. `target.least` is half of the change to explain."""
    runner = log.runner
    moved = packages.changes(packages.without(earlier, runner.own_packages(sha)), runner.packages(sha))
    if not moved:
        return
    found = PackageSearch(moved, candidates=_names(moved))
    log.finding = replace(log.finding, packages=found)
    if runner.settings.bisect_packages:
        runner.progress.note(f"Packages that have moved: {', '.join(found.candidates)}.")
        log.drop_stale_trials({each.variant for each in log.finding.trials if not each.variant.is_plain})
        _Upgrades(log, Variant(sha), found).bisect(target)


@dataclass
class _Upgrades:
    """The way from the earlier packages to the present ones. Each environment on it is a variant."""

    log: TrialLog
    commit: Variant
    found: PackageSearch

    def bisect(self, target: Target) -> None:
        try:
            groups, lacking = self._groups()
        except Unavailable as error:
            return self._save(replace(self.found, reason=str(error.reason)))
        if not groups:
            return None
        swaps = [
            {each.name: each.before for group in groups[n:] for each in group} for n in range(len(groups) + 1)
        ]
        variants = list(map(self.commit.with_packages, swaps))
        ends = self.log.confirm(target, variants[0], variants[-1], variants)
        if ends == "no_worse":
            return self._save(replace(self.found, candidates=_names(lacking)))
        if ends == "unsure":
            failed = (t.reason for t in self.log.finding.trials if t.variant in variants and t.value is None)
            return self._save(replace(self.found, reason=next(failed, self.found.reason)))
        if target.metric:
            target = replace(target, least=2 * STEP_SHARE * target.least)
        bisected = self.log.bisect(target, variants)
        low, high = map(variants.index, bisected.remaining) if bisected.remaining else (0, 0)
        candidates, blamed = [each for group in groups[low:high] for each in group], []
        for number in (variants.index(step.old) for step in bisected.steps):
            if len(groups[number]) == 1:
                blamed.append(self._narrowed(target, groups[number][0], swaps[number]))
            else:
                candidates += groups[number]
        if blamed or candidates:
            self._save(PackageSearch(self.found.moved, _names(candidates), tuple(blamed)))

    def _groups(self) -> tuple[list[list[PackageChange]], list[PackageChange]]:
        """The packages in the order of their upgrades, and those whose earlier version cannot be had."""
        runner = self.log.runner
        workspace = runner.workspace(self.commit.sha)
        installed = runner.environments.installed(workspace).installed
        old, lacking = {}, []
        for each in self.found.moved:
            runner.check_budget()
            try:
                if each.before:
                    folder = runner.environments.fetch(workspace, each.name, each.before)
                    old[each.name] = index.requirements(folder, each.name)
            except Unavailable as error:
                lacking.append(each)
                self._save(replace(self.found, reason=str(error.reason)))
        usable = [each for each in self.found.moved if each not in lacking]
        new = {n: index.requirements(installed[n].folder, n) for n in _names(usable) if n in installed}
        return package_order.groups(usable, old, new), lacking

    def _narrowed(self, target: Target, change: PackageChange, others: Swaps) -> PackageChange:
        """The change, from the last good version that the index has to the first bad one."""
        runner = self.log.runner
        try:
            listed = runner.environments.index(runner.workspace(self.commit.sha)).versions(change.name)
        except Unavailable:
            return change
        versions = {
            self.commit.with_packages({**others, change.name: version}): version
            for version in (change.before, *index.between(listed, change.before, change.after))
        }
        # The last is left as it is installed, since the index need not have that.
        rest = {name: version for name, version in others.items() if name != change.name}
        versions[self.commit.with_packages(rest)] = change.after
        bisected = self.log.bisect(target, list(versions))
        ends = next(((step.old, step.new) for step in bisected.steps), bisected.remaining)
        return PackageChange(change.name, versions[ends[0]], versions[ends[1]]) if ends else change

    def _save(self, found: PackageSearch) -> None:
        self.found = found
        self.log.save(replace(self.log.finding, packages=found))


def _names(changes: Iterable[PackageChange]) -> tuple[str, ...]:
    return tuple(each.name for each in changes)
