"""Learn from the issue alone when the last report came, and say once that no other has followed."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache

from tracker.github import comments
from tracker.github.comments import Comment
from tracker.github.issues import ACTIONS_BOT, Issue, Issues
from tracker.report.comment.tally import COLOURS

MONTHS = 3  # how many are searched for a report

_REPORT = re.compile(r"<!-- tracker:comment (\d{4}-\d\d-\d\d)( [0-9a-f]{8})? part 1 -->\Z")


@dataclass(frozen=True)
class LastReport:
    night: date
    colour: str
    posted_at: datetime  # An edit, such as after an acceptance, is no sign that nights are being measured.
    issue: int
    is_silence_told: bool


def last_report(issues: Issues, issue_of: Callable[[date], Issue], today: date) -> LastReport | None:
    """`issue_of` gives a month's issue, from its first day."""
    month = today.replace(day=1)
    for _ in range(MONTHS):
        if (number := issues.find(issue_of(month))) and (found := _last_on(issues, number, today)):
            return found
        month = (month - timedelta(1)).replace(day=1)
    return None


def tell(issues: Issues, last: LastReport, text: str) -> str:
    """On the issue of the last report, since that is the one which people follow. Returns its address."""
    return issues.put_comments(last.issue, _key(last.night), [text])


def _last_on(issues: Issues, number: int, today: date) -> LastReport | None:
    posted = _of_trackers(issues, number)
    reports = [
        (date.fromisoformat(match[1]), each) for each in posted if (match := _REPORT.search(each.text))
    ]
    # A night that is dated ahead would otherwise stay the last one.
    reports = [(night, each) for night, each in reports if night <= today + timedelta(1)]
    if not reports:
        return None
    night, comment = max(reports, key=lambda report: report[0])
    colour = next((COLOURS[each] for each in comment.text if each in COLOURS), "white")
    is_told = any(f"<!-- tracker:comment {_key(night)} part 1 -->" in each.text for each in posted)
    return LastReport(night, colour, comment.created_at, number, is_told)


def _of_trackers(issues: Issues, number: int) -> list[Comment]:
    """The nights may be posted with another token than this job's. Only a stranger's copy does not count."""

    @cache
    def is_trusted(login: str) -> bool:
        return login == ACTIONS_BOT or issues.api.retrying(lambda: issues.may_write(login))

    marked = (each for each in comments.on(issues, number) if "<!-- tracker:comment " in each.text)
    return [each for each in marked if each.key or is_trusted(each.author)]


def _key(night: date) -> str:
    return f"silence {night}"
