"""Profile a case at two commits, and say what kind of thing happened between them."""

from functools import cached_property
from pathlib import Path

from tracker.analysis import floors
from tracker.analysis.explain import kinds, operators
from tracker.domain import units
from tracker.domain.findings import Culprit, Profiles, Variant
from tracker.domain.metrics import Metric
from tracker.domain.results import Case
from tracker.domain.shas import short
from tracker.domain.work import Profile
from tracker.investigate.runner import CommitRunner
from tracker.investigate.trials import Target
from tracker.measure.revisions.base import Unavailable
from tracker.measure.traces import files
from tracker.text.sanitise import file_name


class Profiled:
    """One case at two commits. Each is profiled twice: what differs between two runs of one is noise."""

    def __init__(self, runner: CommitRunner, case: Case, old: str, new: str) -> None:
        self.runner, self.case, self.old, self.new = runner, case, old, new

    def explain(self, metric: Metric, before: float, after: float) -> Profiles | None:
        """Why the metric went from `before` to `after`. It is None unless torch's steps could be profiled."""
        family = floors.family(metric)
        if family not in ("speed", "memory") or self._profiles is None:
            return None
        old, new = self._profiles
        folders = (self._folder(sha).relative_to(self.runner.settings.home) for sha in (self.old, self.new))
        traces = tuple(str(folder / files.TRACE) for folder in folders)
        if family == "memory":
            return Profiles(traces, kinds.of_memory(old, new))
        change_ms = _change_ms(before, after, metric, min(each.step_ms for each in old))
        return Profiles(traces, kinds.of_time(old, new, change_ms), operators.grown(old, new, change_ms))

    @cached_property
    def _profiles(self) -> tuple[list[Profile], list[Profile]] | None:
        found: dict[str, list[Profile]] = {self.old: [], self.new: []}
        for sha in (self.old, self.new, self.new, self.old):
            if (profile := self._profile(sha)) is None:
                return None
            found[sha].append(profile)
        return found[self.old], found[self.new]

    def _profile(self, sha: str) -> Profile | None:
        runner, folder = self.runner, self._folder(sha)
        try:
            plan, checkout = runner.plan_for(sha, self.case), runner.workspace(sha).checkout
            if not (plan.workload or plan.is_attached or runner.was_counted(self.case)):
                return None
            runner.progress.note(f"profile {short(sha)} {self.case.name}")
            (folder / files.PROFILE).unlink(missing_ok=True)
            runner.measure(Variant(sha), self.case, profile=folder)
            return files.read_profile(folder, [checkout or plan.suite_file.parent])
        except Unavailable:
            return None
        finally:
            for name in files.OF_NO_USE_TO_A_READER:
                (folder / name).unlink(missing_ok=True)

    def _folder(self, sha: str) -> Path:
        return self.runner.settings.traces / file_name(f"{short(sha)}-{self.case.name}")


def of_culprit(runner: CommitRunner, target: Target, culprit: Culprit) -> Profiles | None:
    """It is None unless a PyTorch script got slower or larger."""
    if not target.metric or target.is_gain:
        return None
    profiled = Profiled(runner, target.case, culprit.parent, culprit.sha)
    return profiled.explain(target.metric, culprit.before, culprit.after)


def _change_ms(before: float, after: float, metric: Metric, step_ms: float) -> float:
    """How much longer one step takes. A metric may be a rate, or the time of many steps."""
    less, more = sorted([abs(before), abs(after)])
    in_proportion = step_ms * (more - less) / (less or more)
    return (
        min(in_proportion, (more - less) * factor)
        if (factor := units.factor(metric.unit, "ms"))
        else in_proportion
    )
