"""Try every way in which a night may launch a case, and say whether each worked."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tracker.domain import reasons
from tracker.domain.plans import CasePlan
from tracker.domain.results import Result, Status, Trial
from tracker.measure import launch
from tracker.measure.case import CaseRunner
from tracker.measure.traces import files as trace_files

BRIEF = {"warmup_s": 0.5, "measure_s": 0.5}  # The times mean nothing, so they need not settle.
CHECKS = ("rank_weights", "cuda_graphs")  # the built-in workloads' notes on what they checked


@dataclass(frozen=True)
class Rehearsed:
    step: str  # trial, profile, pause or resume
    result: Result
    trials: list[Trial]

    @property
    def has_worked(self) -> bool:
        return self.result.status is Status.OK or self.result.reason.key == "paused"

    @property
    def checks(self) -> dict[str, str]:
        return {name: self.result.details[name] for name in CHECKS if name in self.result.details}


def rehearse(runner: CaseRunner, plan: CasePlan, folder: Path, profile: bool) -> Iterator[Rehearsed]:
    """`folder` is the case's own, for a compile cache, a checkpoint and a profile."""
    plan = replace(plan, trials=1, timing={**plan.timing, **BRIEF})
    if plan.long:
        yield from _pause_and_resume(runner, plan, folder)
    elif profile and plan.workload:
        yield _profile(runner, plan, folder)
    else:
        yield _launch("trial", runner, plan, folder)


def _pause_and_resume(runner: CaseRunner, plan: CasePlan, folder: Path) -> Iterator[Rehearsed]:
    checkpoint = folder / "checkpoint"
    checkpoint.mkdir(parents=True)
    first = _launch("pause", runner, plan, folder, launch.Resumable(checkpoint, lambda: True))
    if first.result.reason.key != "paused":  # It failed, or ended before its first chance to pause.
        yield replace(first, step="trial")
        return
    yield first
    yield _launch("resume", runner, plan, folder, launch.Resumable(checkpoint, lambda: False))


def _profile(runner: CaseRunner, plan: CasePlan, folder: Path) -> Rehearsed:
    done = _launch("profile", runner, plan, folder, profile=folder / "profile")
    if done.has_worked and trace_files.read_profile(folder / "profile") is None:
        reason = reasons.say("no_file", text=trace_files.PROFILE)
        return replace(done, result=replace(done.result, status=Status.FAILED, reason=reason))
    return done


def _launch(
    step: str,
    runner: CaseRunner,
    plan: CasePlan,
    folder: Path,
    resumable: launch.Resumable | None = None,
    profile: Path | None = None,
) -> Rehearsed:
    runner = replace(runner, logs=runner.logs / step)
    results, trials = runner.measure(plan, folder / "compiled", resumable, profile)
    return Rehearsed(step, next((each for each in results if each.status.is_failure), results[0]), trials)
