"""Follow one case's passes and failures from night to night."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import takewhile

from tracker.analysis.window import Entry, differences
from tracker.domain.incidents import Member

FLAKY_WITHIN = timedelta(days=7)  # failing again so soon after a recovery is the same trouble
STEADY = 3  # passes in a row that end flakiness


def is_failing(entries: Sequence[Entry]) -> bool:
    return entries[-1].result.status.is_failure


def begin(entries: Sequence[Entry]) -> Member:
    streak = _streak(entries)
    good, bad = (entries[-len(streak) - 1] if len(entries) > len(streak) else None), streak[-1]
    case, changed = bad.result.case, differences(good, bad) if good else ()
    reason = entries[-1].result.reason
    return Member(
        case.name, case.identity, good and good.place, bad.place, reason=reason, differences=changed
    )


def follow(member: Member, entries: Sequence[Entry], night: date) -> Member:
    streak = _streak(entries)
    if is_failing(entries):
        nights = len({entry.place.night for entry in streak})
        flaky = (member.flaky or member.ended_on is not None) and nights < STEADY
        return replace(member, nights=nights, flaky=flaky, reason=entries[-1].result.reason, ended_on=None)
    if member.ended_on or (member.flaky and len(streak) < STEADY):
        return replace(member, nights=0)
    return replace(member, nights=0, ended_on=night)


def _streak(entries: Sequence[Entry]) -> list[Entry]:
    """The latest entries that ended alike, newest first."""
    failing = is_failing(entries)
    return list(takewhile(lambda entry: entry.result.status.is_failure == failing, reversed(entries)))
