"""`tracker bisect`: for an incident, or between any two commits."""

from collections.abc import Sequence
from dataclasses import replace

from tracker.analysis import floors
from tracker.config.settings import Settings
from tracker.domain.findings import Finding
from tracker.domain.globs import name_matches
from tracker.domain.metrics import SECONDARY
from tracker.domain.progress import Progress
from tracker.domain.results import Case, Result
from tracker.errors import TrackerError, suggest
from tracker.history import History
from tracker.investigate import investigation
from tracker.investigate.profiles import explained
from tracker.investigate.runner import Lab, OutOfBudget, Unmeasurable
from tracker.investigate.trials import Inquiry, Question
from tracker.jobs import plan as planning
from tracker.measure.revisions.git import Repository

FAILURE = "status"  # in place of a metric


def repository_of(settings: Settings) -> Repository:
    if settings.repo is None:
        raise TrackerError(
            "Only commits of a repository can be built and measured, not wheels. "
            "Add --repo DIR, or `repo: .` to tracker.yaml."
        )
    return Repository.open(settings.repo)


def bisect_incident(settings: Settings, number: int, again: bool, progress: Progress) -> Finding:
    """Goes on with the night's search. The answer is kept, and shows in the latest night's report."""
    with History.open(settings) as history:
        incident = history.incident(number)
        if incident.finding and investigation.is_settled(incident) and not again:
            return incident.finding
        if incident.kind == "improvement" or not incident.is_active:
            what = "an improvement" if incident.is_active else incident.state
            raise TrackerError(f"Incident {number} is {what}. Use --good and --bad to search its commits.")
        if incident.good is None or incident.good.sha != incident.bad.sha:
            repository_of(settings)
        here = planning.machine_for(settings).testbed(settings.testbed)
        if incident.fingerprint and (incident.testbed, incident.fingerprint) != (here.name, here.fingerprint):
            raise TrackerError(
                f"Incident {number} is on {incident.testbed}, and this is {here.name}. Run it there."
            )
        found = investigation.investigate(history, history.nights()[-1], [incident], progress, anew=again)
        return [finding for each, finding in found if each.id == incident.id][-1]


def bisect_range(
    settings: Settings, only: str, metric: str | None, refs: Sequence[str], progress: Progress
) -> Finding:
    repository = repository_of(settings)
    good, bad = (repository.revision(ref).sha for ref in refs)
    if good == bad:
        raise TrackerError(f"--good and --bad are the same commit, {good[:7]}. Name an older one as --good.")
    commits = repository.first_parent_range(good, bad)
    with Lab.open(settings, progress) as lab:
        inquiry = Inquiry(lab, Finding(good=good, bad=bad))
        try:
            question = _question(lab, only, metric, good, bad)
            name = question.metric.name if question.metric else ""
            inquiry.finding = replace(inquiry.finding, case=question.case.name, metric=name)
            ends = inquiry.confirm(question, good, bad)
            if ends == "no_worse":
                return replace(inquiry.finding, outcome="gone", verdict="no_change", is_final=True)
            if ends == "unsure":
                failed = any(trial.value is None for trial in inquiry.finding.trials)
                return replace(inquiry.finding, obstacle="unbuildable" if failed else "noisy", is_final=True)
            inquiry.finding = replace(inquiry.finding, outcome="code")
            inquiry.bisect(question, commits)
            return replace(explained(lab, question, inquiry.finding), is_final=True)
        except OutOfBudget:
            return replace(inquiry.finding, obstacle="budget")


def _question(lab: Lab, only: str, metric: str | None, good: str, bad: str) -> Question:
    """A first trial of each end shows what the case reports, and whether it is a failure that is sought."""
    old, new = (_first_trial(lab, only, sha) for sha in (good, bad))
    if old.status.is_failure:
        raise TrackerError(
            f"{old.case.name} fails at --good {good[:7]}: {old.reason}. Name a commit that passes."
        )
    if metric == FAILURE or (metric is None and new.status.is_failure):
        return Question(old.case, None)
    if new.status.is_failure:
        fix = f"Use --metric {FAILURE} to find the commit that broke it."
        raise TrackerError(f"{new.case.name} fails at --bad {bad[:7]}: {new.reason}. {fix}")
    names = [point.metric.name for point in old.points]
    main = sorted(names, key=lambda name: (name in SECONDARY, name == "memory"))
    if not main or (point := old.point(metric or main[0])) is None:
        raise TrackerError(
            f"{old.case.name} has no metric '{metric}'. {suggest(metric or '', [*names, FAILURE])}"
        )
    least = floors.least_change(point.metric, point.value, old, lab.settings.default_floors())
    return Question(old.case, point.metric, least / 2 or 1e-12)


def _first_trial(lab: Lab, only: str, sha: str) -> Result:
    names = lab.cases(sha, [only])
    if len(names) > 1:
        raise TrackerError(f"--only '{only}' matches {len(names)} cases, such as {names[0]}. Name one.")
    try:
        own, *inner = lab.measure(sha, Case(names[0]))
    except Unmeasurable as error:
        raise TrackerError(f"{names[0]} cannot be measured at {sha[:7]}: {error}.") from None
    found = [
        each
        for each in (own, *inner)
        if name_matches(each.case.name, [only]) and (each.points or each.status.is_failure)
    ]
    if own.status.is_failure or len(found) == 1:
        return own if own.status.is_failure else found[0]
    raise TrackerError(
        f"--only '{only}' must match one benchmark. {suggest(only, (each.case.name for each in inner))}"
    )
