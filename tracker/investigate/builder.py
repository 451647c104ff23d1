"""Get a revision ready to be measured: read its cases, and build it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tracker.config import selection
from tracker.domain import packages
from tracker.domain.packages import Packages
from tracker.domain.plans import CasePlan
from tracker.domain.progress import Progress
from tracker.domain.reasons import Reason
from tracker.domain.results import BuildFailure, Case
from tracker.history.continuity import Past
from tracker.measure import server, software
from tracker.measure.revisions import copies
from tracker.measure.revisions.base import LocalRevision, RevisionSource
from tracker.measure.revisions.workspace import Workspace
from tracker.measure.rig import Rig


@dataclass(frozen=True)
class Built:
    """What building a revision showed."""

    environment: dict[str, str]
    failure: BuildFailure | None
    why_not: dict[Case, Reason]  # for the cases that it cannot run
    packages: Packages
    workspace: Workspace  # in which its trials import this revision, and no other copy of the project
    own_packages: frozenset[str]  # They are the revision itself, and so are no dependency.
    uses_gpus: bool = False  # Its torch has been seen to.


@dataclass(frozen=True)
class Builder:
    source: RevisionSource
    rig: Rig
    progress: Progress
    past: Past
    suites: Sequence[str]
    trials: int | None  # It overrides the suites'.
    has_build: bool
    facts: Callable[[], Mapping[str, str]]  # for a run's environment; they are read once `setup` has run

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """It lets go of its checkout afterwards. Another builder would wait for that commit's folder."""
        try:
            yield
        finally:
            self.source.release()

    def plans(self, local: LocalRevision, only: Sequence[str] = (), quiet: bool = False) -> list[CasePlan]:
        """The cases of the suites, as this revision has them."""
        progress = Progress() if quiet else self.progress
        root, checkout = self.source.work_tree, local.workspace.checkout
        found = selection.load_plans(self.suites, only, root, checkout, progress)
        selection.check_data(self.rig.data, found)
        every = server.with_warm_up([self._as_it_runs(plan) for plan in found.every])
        by_name = {plan.case.name: plan for plan in every}
        return [by_name[plan.case.name] for plan in found.chosen]

    def build(
        self, local: LocalRevision, plans: Sequence[CasePlan], log: Path, tries_gpus: bool = True
    ) -> Built:
        """Build the revision, and see which of the cases it can run. Trying the GPUs imports torch."""
        plans = list({each.case: each for plan in plans for each in (*plan.warmed_by, plan)}.values())
        workspace, root, own = local.workspace, self.source.work_tree, {}
        failure = local.setup_failure or self.source.build(local, log)
        found = software.Software() if failure else self.rig.probe(workspace, plans, tries_gpus)
        if found.error:
            failure = BuildFailure(found.error, "")
        why_not = {plan.case: why for plan in plans if (why := self.rig.why_not(plan, found, workspace))}
        if root and workspace.checkout and not failure:
            own = copies.installs_of_the_project(found, root, workspace.checkout, self.has_build)
            workspace = copies.redirected(workspace, found, own, root)
        return Built(
            environment={**found.versions, **local.facts, **self.facts()},
            failure=failure,
            why_not=why_not,
            packages=packages.without(found.packages, own),
            workspace=workspace,
            own_packages=self.source.own_packages.union(own),
            uses_gpus=bool(found.gpus),
        )

    def _as_it_runs(self, plan: CasePlan) -> CasePlan:
        stats = {source.metric.name: source.stat for source in (*plan.metrics, *plan.file_metrics.values())}
        return replace(
            plan,
            case=self.past.form_of(plan.case, stats),
            trials=self.trials or plan.trials,
            rules=replace(plan.rules, stats=stats),
        )
