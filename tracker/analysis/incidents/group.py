"""Which incident a new change belongs to: one commit must be able to have caused both."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from tracker.analysis import floors
from tracker.analysis.order import Order
from tracker.domain.incidents import AffectedSeries, Incident, Kind
from tracker.domain.results import Testbed
from tracker.domain.series import Place


class News(NamedTuple):
    """A change or a failure that no incident holds yet."""

    testbed: Testbed
    kind: Kind
    change: AffectedSeries
    widest: tuple[Place | None, Place]  # the good and bad ends, where noise leaves the step's place in doubt


def family_of(change: AffectedSeries) -> str:
    return floors.family(change.metric) if change.metric else ""


def narrowest_first(news: Iterable[News], order: Order) -> list[News]:
    """In this order a wide range cannot join two causes into one incident."""

    def key(each: News) -> tuple[object, ...]:
        good, bad = each.change.good, each.change.bad
        days = (bad.night - good.night).days if good else 0
        is_placed = each.widest == (good, bad)
        return (
            each.kind == "failure",
            days,
            not is_placed,
            order.rank(bad),
            each.change.case,
            each.change.metric_name,
            each.testbed.name,
            each.testbed.fingerprint,
        )

    return sorted(news, key=key)


def home_of(news: News, incidents: Iterable[Incident], order: Order) -> Incident | None:
    change = news.change
    candidates = [
        each
        for each in incidents
        if (each.machine, each.kind, family_of(each.affected[0]))
        == (news.testbed, news.kind, family_of(change))
        and each.is_of_outputs == bool(change.output)
        and (each.state != "accepted" or _was_accepted_with(each, change))
    ]
    for good, bad in ((change.good, change.bad), news.widest):
        # Where the range allows several, the cause that reaches most cases is the likeliest.
        for incident in sorted(candidates, key=lambda each: -len(each.affected)):
            if _overlaps(incident, good, bad, order) and all(
                each.key != change.key for each in incident.affected
            ):
                return incident
    return None


def _was_accepted_with(incident: Incident, change: AffectedSeries) -> bool:
    """Whether the change is like those that someone accepted, and had already begun when they did."""
    is_alike = change.metric is not None and change.size <= 1.5 * max(each.size for each in incident.affected)
    is_alike = is_alike and not change.output  # Whoever accepted one curve has not seen another.
    return is_alike and incident.closed_on is not None and change.bad.night <= incident.closed_on


def narrowed(incident: Incident, order: Order) -> Incident:
    """The range of commits that the series agree on. One that disagrees with the first is passed over."""
    first, *others = incident.current
    good, bad = first.good, first.bad
    for each in others:
        if order.is_before(each.bad, bad) and (good is None or order.is_before(good, each.bad)):
            bad = each.bad
        if (
            each.good
            and order.is_before(each.good, bad)
            and (good is None or order.is_before(good, each.good))
        ):
            good = each.good
    return replace(incident, good=good, bad=bad)


def _overlaps(incident: Incident, good: Place | None, bad: Place, order: Order) -> bool:
    """Whether one moment could lie in both ranges."""
    if good is None or incident.good is None or incident.kind == "failure":
        return bad.night == incident.bad.night
    pairs = ((incident.good, bad), (good, incident.bad))
    return all(earlier != later and not order.is_before(later, earlier) for earlier, later in pairs)
