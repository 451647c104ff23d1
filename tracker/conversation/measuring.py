"""Carry out the commands that need the machine. Each function returns its answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tracker.config import selection
from tracker.config.settings import Settings
from tracker.conversation.nights import Poster
from tracker.domain.comparison import Comparison
from tracker.domain.findings import Finding
from tracker.domain.globs import name_matches
from tracker.domain.progress import Progress
from tracker.domain.requests import Measurement
from tracker.errors import TrackerError
from tracker.github import pulls
from tracker.measure.revisions.git import Repository, work_tree_of
from tracker.report import finding_text, markdown
from tracker.report.comment import split
from tracker.report.comparison import measured


@dataclass(frozen=True)
class Measurer:
    """The jobs that do the measuring."""

    bisect: Callable[[int], Finding]  # takes an incident's number
    compare: Callable[[str, str, Sequence[str]], Comparison]  # takes the base, the head and patterns of cases


def has_commit(poster: Poster, number: int, wanted: Measurement) -> bool:
    """Whether the clone has the newest commit to be measured. Any other fault is left to the command."""
    if poster.settings.repo is None:
        return True
    try:
        repository = Repository.open(poster.settings.repo)
        if wanted.head:
            return _fetched(repository, number, wanted.head)
        return repository.find(poster.history.incident(wanted.incident).bad.sha) is not None
    except TrackerError:
        return True


def bisect(poster: Poster, wanted: Measurement, measurer: Measurer) -> str:
    history, say = poster.history, poster.templates.say
    finding = measurer.bisect(wanted.incident)
    branch = history.on(history.incident(wanted.incident).line)
    told = finding_text.sentences(finding, branch.night(branch.nights()[-1]).repo_url, say)
    return say("answer.bisect", id=wanted.incident, text=say("space").join(told) or say("ending.refuted"))


def compare(poster: Poster, number: int, wanted: Measurement, measurer: Measurer) -> str:
    issues, say, settings = poster.issues, poster.templates.say, poster.settings
    part = () if _chooses_every_case(settings, wanted.only) else wanted.only
    pulls.set_status(issues, wanted.head, part, "pending", say("status_check.pending"))
    try:
        found = measurer.compare(_merge_base(settings, number, wanted), wanted.head, wanted.only)
    except TrackerError:
        pulls.set_status(issues, wanted.head, part, "error", say("status_check.error"))
        raise
    text = measured.as_comment(found, poster.templates, is_pull_request=True)
    address = issues.put_comments(number, pulls.comment_key(found.part), split.split(text))
    state: pulls.State = "failure" if found.losses else "success" if found.is_settled else "error"
    # The pull request's own suites decide. They may have more cases than the working tree's, or fewer.
    for each in {found.part, part or found.part}:
        pulls.set_status(issues, wanted.head, each, state, measured.tally(found, say), address)
    commit = markdown.commit(wanted.head, found.repo_url)
    return say("answer.compare", commit=commit, counts=markdown.link(measured.tally(found, say), address))


def _chooses_every_case(settings: Settings, only: Sequence[str]) -> bool:
    if not only:
        return True
    root = work_tree_of(settings.repo) if settings.repo else None
    plans = selection.load_plans(settings.suites, (), root, root, Progress()).every
    return all(name_matches(plan.case.name, only) for plan in plans)


def _merge_base(settings: Settings, number: int, wanted: Measurement) -> str:
    if settings.repo is None:
        raise TrackerError("A pull request can be measured only with `repo: .` in tracker.yaml.")
    repository = Repository.open(settings.repo)
    if not _fetched(repository, number, wanted.head):
        raise TrackerError(
            f"The clone lacks {wanted.head[:7]}, and could not fetch it. Push it to a branch here."
        )
    base = repository.merge_base(wanted.head, *filter(None, map(repository.find, wanted.bases)))
    if base is None:
        raise TrackerError(
            "The pull request shares no commit with its base. Check out with `fetch-depth: 0`."
        )
    return base


def _fetched(repository: Repository, number: int, head: str) -> bool:
    if repository.find(head) is None:
        repository.fetch(f"refs/pull/{number}/head")
    return repository.find(head) is not None
