"""Profile a culprit and its parent, and say what kind of thing happened between them."""

from pathlib import Path

from tracker.analysis.explain import kinds, operators
from tracker.domain import units
from tracker.domain.findings import Culprit, Profiles, Variant
from tracker.domain.metrics import Metric
from tracker.domain.shas import short
from tracker.domain.work import Profile
from tracker.investigate.runner import CommitRunner
from tracker.investigate.trials import Target
from tracker.measure.revisions.base import Unavailable
from tracker.measure.traces import files
from tracker.text.sanitise import file_name


def of_culprit(runner: CommitRunner, target: Target, culprit: Culprit) -> Profiles | None:
    """It is None unless a PyTorch workload got slower or larger.

    Each commit is profiled twice. What differs between two runs of the same code is noise.
    """
    if not target.metric or target.is_gain or target.family not in ("speed", "memory"):
        return None
    profiles: dict[str, list[Profile]] = {culprit.parent: [], culprit.sha: []}
    for sha in (culprit.parent, culprit.sha, culprit.sha, culprit.parent):
        if (profile := _profile(runner, target, sha)) is None:
            return None
        profiles[sha].append(profile)
    before, after = profiles.values()
    folders = (_folder(runner, target, sha).relative_to(runner.settings.home) for sha in profiles)
    traces = tuple(str(folder / files.TRACE) for folder in folders)
    if target.family == "memory":
        return Profiles(traces, kinds.of_memory(before, after))
    change_ms = _change_ms(culprit, target.metric, min(each.step_ms for each in before))
    return Profiles(
        traces, kinds.of_time(before, after, change_ms), operators.grown(before, after, change_ms)
    )


def _profile(runner: CommitRunner, target: Target, sha: str) -> Profile | None:
    folder = _folder(runner, target, sha)
    try:
        plan, checkout = runner.plan_for(sha, target.case), runner.workspace(sha).checkout
        if plan.workload is None:
            return None
        runner.progress.note(f"profile {short(sha)} {target.case.name}")
        (folder / files.PROFILE).unlink(missing_ok=True)
        runner.measure(Variant(sha), target.case, profile=folder)
        return files.read_profile(folder, [checkout or plan.suite_file.parent])
    except Unavailable:
        return None
    finally:
        for name in (files.LINES, files.CONTEXT):  # They are large, and of no use to a reader.
            (folder / name).unlink(missing_ok=True)


def _folder(runner: CommitRunner, target: Target, sha: str) -> Path:
    return runner.settings.traces / file_name(f"{short(sha)}-{target.case.name}")


def _change_ms(culprit: Culprit, metric: Metric, step_ms: float) -> float:
    """How much longer one step takes. A metric may be a rate, or the time of many steps."""
    less, more = sorted([abs(culprit.before), abs(culprit.after)])
    in_proportion = step_ms * (more - less) / (less or more)
    return (
        min(in_proportion, (more - less) * factor)
        if (factor := units.factor(metric.unit, "ms"))
        else in_proportion
    )
