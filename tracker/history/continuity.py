"""Which testbed, branch and form a new run continues, going by the runs that are stored."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from tracker.domain.results import SUITE_COMMIT, Case, Testbed, case_identity
from tracker.measure.revisions.base import LocalRevision
from tracker.measure.revisions.git import Repository
from tracker.store import reading
from tracker.store.database import Connection


@dataclass(frozen=True)
class Past:
    """What a database held when a command began. Without arguments, it is that of a new one."""

    main_branch: str = ""
    tracked_commits: Sequence[str] = ()  # those that have been measured on the tracked branch
    suite_commit: str | None = None  # of the latest run
    # For each testbed: its last night, and whether several hosts have taken turns as it.
    testbeds: Mapping[Testbed, tuple[date, bool]] = field(default_factory=dict)
    first_stats: Mapping[Case, Mapping[str, str]] = field(default_factory=dict)  # by metric

    @classmethod
    def read(cls, connection: Connection, tracked_branch: str | None) -> "Past":
        return cls(
            main_branch=reading.latest_names(connection)[1],
            tracked_commits=reading.tracked_commits(connection, tracked_branch),
            suite_commit=reading.latest_environment(connection).get(SUITE_COMMIT),
            testbeds=reading.nights_by_testbed(connection),
            first_stats=reading.first_stats(connection),
        )

    def testbed_of(self, host: Testbed, today: date) -> Testbed:
        """Machines with the same hardware are one testbed, which has the name of the first."""
        if any(each.name == host.name for each in self.testbeds):
            return host
        # One that has had the night to itself would leave this host nothing to measure.
        passing = {
            each: last
            for each, (last, has_had_others) in self.testbeds.items()
            if each.fingerprint == host.fingerprint and (has_had_others or last < today)
        }
        return max(passing, key=passing.__getitem__, default=host)

    def testbed_of_shard(self, host: Testbed) -> Testbed:
        """Shards that start together must agree on a new name, so it is made from their hardware."""
        found = self.testbed_of(host, date.max)
        if found in self.testbeds or any(each.name == host.name for each in self.testbeds):
            return found
        return replace(host, name=f"pool-{hashlib.sha256(host.fingerprint.encode()).hexdigest()[:4]}")

    def form_of(self, case: Case, stats: Mapping[str, str]) -> Case:
        """A case whose `stat` differs from the first that was recorded is in another form."""
        first = self.first_stats.get(case, {})
        changed = {name: stat for name, stat in stats.items() if first.get(name, stat) != stat}
        return replace(case, identity=case_identity(changed, case.identity)) if changed else case

    def other_branch_of(self, suites: Repository, commit: str) -> str | None:
        """With no `repo`, the suites' working tree may have left the branch that was measured so far."""
        main, last = suites.default_branch(), self.suite_commit
        has_left = last is not None and suites.is_on(last, main) and not suites.is_on(commit, main)
        return suites.branch_of("HEAD", commit, main) if has_left else None

    def is_of_main_line(self, local: LocalRevision, repository: Repository | None, is_named: bool) -> bool:
        """The first branch that a database tracks is its main one, also once that has been renamed.

        `is_named` says whether the settings name the branch.
        """
        main = self.main_branch
        if not main or local.branch == main or not local.tracked:
            return local.tracked or local.branch == main
        if repository is None:
            return not is_named
        if repository.find(main) is None:
            return True
        # A runner's clone keeps the old name as a stale branch, which lies behind the new default one.
        is_default = local.branch == repository.default_branch()
        return is_default and all(repository.is_on(tip, local.branch) for tip in repository.tips(main))
