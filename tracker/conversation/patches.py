"""Carry out `/tracker patch`. It runs none of the project's code."""

from tracker.conversation.intake import Declined
from tracker.conversation.nights import Poster
from tracker.domain.findings import PatchedFile
from tracker.errors import TrackerError
from tracker.github import drafts
from tracker.github.api import Refused
from tracker.history import patches, project
from tracker.measure.revisions.drafts import patched_files
from tracker.report import incident_text, markdown


def open_draft(poster: Poster, number: int, issue: int) -> str:
    """Returns the answer. `issue` is the one on which it was asked for."""
    issues, say, settings = poster.issues, poster.templates.say, poster.settings
    incident = poster.history.incident(number)
    # The commit keeps the name apart from that of another database's incident.
    branch = f"tracker/incident-{number}-{markdown.short(incident.bad.sha)}"
    if known := issues.api.retrying(lambda: drafts.find(issues, branch)):
        return say("answer.patch", id=number, number=known["number"])
    patch = patches.on_offer(incident)
    assert incident.finding is not None
    repository = project.repository_of(settings)
    if repository is None:
        raise TrackerError("The suites are no longer in a repository, so the patch has nowhere to go.")

    def files() -> list[PatchedFile]:
        return patched_files(repository, patch.tip, patch.text)

    history = poster.history.on(incident.line)
    repo_url = history.night(history.nights()[-1]).repo_url
    title = say("patch.title", id=number, commit=markdown.short(incident.finding.culprits[0].sha))
    draft = drafts.Draft(
        branch=branch,
        base=poster.branch_of(incident.line) if settings.repo else repository.default_branch(),
        title=title,
        body=incident_text.for_draft(incident, issue, repo_url, say),
        patch=patch,
        files=files,
    )
    try:
        drafts.push(issues, draft)
    except Refused as refusal:
        if refusal.status not in (403, 404):
            raise
        raise Declined(say("answer.not_pushed", id=number)) from None
    try:
        return say("answer.patch", id=number, number=drafts.open_request(issues, draft)["number"])
    except Refused as refusal:
        if refusal.status != 403:
            raise
        link = markdown.link(
            markdown.code(branch), repo_url and f"{repo_url}/compare/{draft.base}...{branch}"
        )
        raise Declined(say("answer.not_opened", branch=link)) from None
