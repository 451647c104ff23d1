"""`tracker watch`: raise the alarm when the reports stop, and keep the badge true. It opens no database."""

import sys
import tempfile
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from tracker.config.settings import Settings, load
from tracker.conversation import chat, nights, silence
from tracker.conversation.silence import LastReport
from tracker.domain.progress import Progress
from tracker.errors import TrackerError
from tracker.github.issues import Issue, Issues
from tracker.jobs.parts import Parts
from tracker.measure.remote_ref import Address, RemoteRef
from tracker.measure.revisions.git import Repository
from tracker.report import badge
from tracker.report.comment import comment
from tracker.report.phrases import Phrases

BADGE_BRANCH, BADGE_FILE = "tracker-badge", "badge.svg"


@dataclass(frozen=True)
class State:
    words: str
    colour: str
    is_reporting: bool


def watch(
    config: Path | None, lang: str | None, after_hours: int, with_badge: bool, progress: Progress
) -> State:
    """Whatever goes wrong, the badge must not stay as it was. Broken settings stop the nights too."""
    settings, say = Settings(), Phrases(lang or "en")
    state = State(say("watch.unknown"), "white", False)
    try:
        settings = load(config, lang=lang)
        issues, say = nights.connect(settings), Phrases(settings.lang, settings.templates)
        project, branch = _names(settings)

        def issue_of(month: date) -> Issue:
            return Issue(comment.issue_title(settings.github.issue_title, month, project, branch), "", month)

        last = silence.last_report(issues, issue_of, settings.today())
        state = _state(last, timedelta(hours=after_hours), say)
        if last is None:
            progress.note(
                f"No report is on '{issue_of(settings.today()).title}', or on the issues before it."
            )
        elif not state.is_reporting and not last.is_silence_told:
            _raise_alarm(settings, issues, last, f"{project} {branch}", say, progress)
    finally:
        if with_badge:
            _push_badge(settings, badge.render(say("watch.label"), state.words, state.colour), progress)
    return state


def _names(settings: Settings) -> tuple[str, str]:
    """The project and the branch. This machine has none of the night's Python, cache or other branches."""
    if settings.project and settings.branch:
        return settings.project, settings.branch
    bare = Settings(project=settings.project, repo=settings.repo, python=sys.executable)
    project, default_branch = Parts(bare, Progress()).source.names()
    return project, settings.branch or default_branch


def _state(last: LastReport | None, limit: timedelta, say: Phrases) -> State:
    if last is None:
        return State(say("watch.no_report"), "white", False)
    if datetime.now(UTC) - last.posted_at < limit:
        return State(say(f"watch.{last.colour}", night=last.night), last.colour, True)
    return State(say("watch.silent", night=last.night), "red", False)


def _raise_alarm(
    settings: Settings, issues: Issues, last: LastReport, title: str, say: Phrases, progress: Progress
) -> None:
    """The comment is the record that it has been said, so a chat is tried only once."""
    text = say("watch.alarm", night=last.night)
    owners = sorted({f"@{name.removeprefix('@')}" for names in settings.owners.values() for name in names})
    progress.note(f"Posted: {silence.tell(issues, last, ' '.join([text, *owners]))}")
    for each in chat.connect():
        if not each.send(title, text):
            progress.note(each.fault or f"{chat.VARIABLE}: address {each.number} did not take the message.")


def _push_badge(settings: Settings, image: str, progress: Progress) -> None:
    """The branch holds one commit, with no parent, which is replaced when the image changes."""
    if not Repository(Path.cwd()).has_origin():
        raise TrackerError(
            "--badge pushes to `origin`. Run it in a clone of the repository that shows the badge."
        )
    address = Address.of("origin", Path.cwd())
    with tempfile.TemporaryDirectory(prefix="tracker-") as folder:
        remote = RemoteRef(address, Path(folder), settings.github.api_url, f"refs/heads/{BADGE_BRANCH}")
        old, tree = remote.fetch(), remote.make_tree("", [(BADGE_FILE, image.encode())])
        if not old or remote.describe(old)[0] != tree:
            remote.push(remote.make_commit(tree, "Show the state of the nightly reports", ""), old)
    progress.note(f"The badge is {BADGE_FILE} on the branch {BADGE_BRANCH} of {address.shown}.")
