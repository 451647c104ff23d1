"""`tracker watch`: raise the alarm when the reports stop, and keep the badge true. It opens no database."""

import tempfile
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from tracker.config.settings import Settings
from tracker.conversation import chat, nights, silence
from tracker.conversation.silence import LastReport
from tracker.domain.progress import Progress
from tracker.github.issues import Issue, Issues
from tracker.jobs.parts import Parts
from tracker.measure.remote_ref import Address, RemoteRef
from tracker.report import badge
from tracker.report.comment import comment
from tracker.report.phrases import Phrases

BADGE_BRANCH, BADGE_FILE = "tracker-badge", "badge.svg"


@dataclass(frozen=True)
class State:
    words: str
    colour: str
    is_reporting: bool


def watch(settings: Settings, after_hours: float, with_badge: bool, progress: Progress) -> State:
    issues, say = nights.connect(settings), Phrases(settings.lang, settings.templates)
    # The job's clone has only the default branch.
    project, default = Parts(
        settings.model_copy(update={"branch": None, "ref": "HEAD"}), Progress()
    ).source.names()
    branch = settings.branch or default

    def issue_of(month: date) -> Issue:
        return Issue(comment.issue_title(settings.github.issue_title, month, project, branch), "", month)

    last = silence.last_report(issues, issue_of, settings.today())
    if last is None:
        state = State(say("watch.no_report"), "white", False)
        progress.note(
            f"No report was found under '{issue_of(settings.today()).title}', or in earlier months."
        )
    elif datetime.now(UTC) - last.posted_at < timedelta(hours=after_hours):
        state = State(say(f"watch.{last.colour}", night=last.night), last.colour, True)
    else:
        state = State(say("watch.silent", night=last.night), "red", False)
    try:
        if last and not state.is_reporting and not last.is_silence_told:
            _raise_alarm(settings, issues, last, f"{project} {branch}", say, progress)
    finally:  # A locked issue must not leave the badge green.
        if with_badge:
            _push_badge(settings, badge.render(say("watch.label"), state.words, state.colour), progress)
    return state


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
    address = Address.of("origin", settings.repo or Path.cwd())
    with tempfile.TemporaryDirectory(prefix="tracker-") as folder:
        remote = RemoteRef(address, Path(folder), settings.github.api_url, f"refs/heads/{BADGE_BRANCH}")
        old, tree = remote.fetch(), remote.make_tree("", [(BADGE_FILE, image.encode())])
        if not old or remote.describe(old)[0] != tree:
            remote.push(remote.make_commit(tree, "Show the state of the nightly reports", ""), old)
    progress.note(f"The badge is {BADGE_FILE} on the branch {BADGE_BRANCH} of {address.shown}.")
