"""One branch's data as JSON: an index that its views need, and files for its cases and nights."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from tracker.domain.dashboard import BranchData, CaseHistory, DashboardData, ShownCase
from tracker.domain.globs import natural
from tracker.domain.incidents import Incident
from tracker.domain.metrics import COLLAPSED, SECONDARY, Metric
from tracker.domain.night import Stack
from tracker.report.comment import headline, tables, tally
from tracker.report.dashboard import filters, incidents, words
from tracker.report.dashboard.columns import File, Reasons, gaps, rounded, short
from tracker.report.phrases import Phrases

WIDTH_DIGITS = 3  # A noise band is only drawn.

Row = dict[str, Any]


def files(
    data: DashboardData, own: BranchData, cases: Sequence[Row], reasons: Reasons, languages: Sequence[Phrases]
) -> Iterator[File]:
    """`cases` are what `rows` gives."""
    for number, case_history in own.cases.items():
        yield f"case-{number}", _case(data.cases[number], case_history, reasons)
    shown, peaks = shown_incidents(own), incidents.Peaks()
    yield from _nights(own, peaks, languages)
    yield (
        "index",
        {
            "nights": [str(each.night) for each in own.nights],
            "start": own.start,
            "cases": [_with_marks(row, own.cases.get(n), len(own.nights)) for n, row in enumerate(cases)],
            "incidents": [
                incidents.fields(each, peaks, own.nights[-1].repo_url, languages) for each in shown
            ],
            "events": {each.id: data.events.get(each.id, []) for each in shown},
        },
    )


def shown_incidents(own: BranchData) -> list[Incident]:
    """As they are now. One that ended before the first night has nothing to show."""
    first, last = own.nights[0], own.nights[-1]
    return [each for each in last.incidents if not each.closed_on or each.closed_on >= first.night]


def _nights(own: BranchData, peaks: incidents.Peaks, languages: Sequence[Phrases]) -> Iterator[File]:
    """The index has each incident as it is now. An earlier state is in a file for its first night."""
    latest = {each.id: each for each in shown_incidents(own)}
    written: dict[int, tuple[Incident, int]] = {}
    for number, (night, figures) in enumerate(zip(own.nights, own.figures, strict=True)):
        shown = _worst_first([each for each in night.incidents if each.id in latest])
        outdated = {each.id: each for each in shown if each is not latest[each.id]}
        new = [
            each for each in outdated.values() if each.id not in written or written[each.id][0] is not each
        ]
        written |= {each.id: (each, number) for each in new}
        if new:
            peaks.learn(new)
            yield (
                f"incidents-{number}",
                [incidents.fields(each, peaks, night.repo_url, languages) for each in new],
            )
        yield (
            f"night-{number}",
            {
                "words": {say.lang: words.of_night(night, say) for say in languages},
                "incidents": [
                    (each.id, written[each.id][1] if each.id in outdated else None) for each in shown
                ],
                "begun": [each.id for each in headline.active(shown) if tally.has_begun(each, night)],
                "stacks": list(map(_stack, night.stacks)),
                "values": short(figures.values),
                "baselines": short(figures.baselines),
                "verdicts": figures.verdicts,
            },
        )
        yield f"levels-{number}", {"series": gaps(figures.series), "values": short(figures.levels)}


def _worst_first(found: Collection[Incident]) -> list[Incident]:
    """The active ones come as in the comment, and the others follow, the newest first."""
    ranks = {incident.id: n for n, incident in enumerate(headline.active(list(found)))}
    return sorted(found, key=lambda each: (ranks.get(each.id, len(ranks)), -each.id))


def _stack(stack: Stack) -> dict[str, object]:
    testbed, case, metric = stack.key
    return {
        "testbed": testbed.name,
        "case": case.name,
        "metric": metric.name,
        **stack.total._asdict(),
        "steps": [incident.id for incident, _ in stack.steps],
    }


def rows(cases: Sequence[ShownCase]) -> list[Row]:
    """What every branch's index says of each case."""

    def place_in_grid(number: int) -> tuple[str, list[str], list[str]]:
        each = cases[number]
        return each.testbed, natural(each.case.table), natural(each.case.name)

    order = sorted(range(len(cases)), key=place_in_grid)
    axes = filters.of_cases([cases[number].case for number in order])
    found = {number: _row(cases[number], rank, axes[rank]) for rank, number in enumerate(order)}
    return [found[number] for number in range(len(cases))]


def _row(shown: ShownCase, rank: int, own_axes: dict[str, str]) -> Row:
    order = tables.in_order((metric.name for metric in shown.metrics), shown.suite_order)
    return {
        "name": shown.case.name,
        "testbed": shown.testbed,
        "group": shown.case.table,
        "family": shown.family,
        "rank": rank,
        "axes": own_axes,
        "metrics": [_metric(metric, order.index(metric.name)) for metric in shown.metrics],
    }


def _metric(metric: Metric, rank: int) -> Row:
    collapsed = COLLAPSED if metric.is_loss else None
    return asdict(metric) | {"rank": rank, "secondary": metric.name in SECONDARY, "collapsed": collapsed}


def _with_marks(row: Row, case_history: CaseHistory | None, nights: int) -> Row:
    return row | {
        "marks": case_history.marks if case_history else "." * nights,
        "metrics": [
            metric | {"marks": case_history.tracks[n].marks if case_history else ""}
            for n, metric in enumerate(row["metrics"])
        ],
    }


def _case(shown: ShownCase, case_history: CaseHistory, reasons: Reasons) -> dict[str, object]:
    return {
        "params": dict(shown.case.params),
        "tracks": [
            {
                "stops": gaps(each.stops),
                "values": short(each.values),
                "baselines": short(each.baselines),
                "widths": rounded(each.widths, WIDTH_DIGITS),
                "verdicts": each.verdicts,
                "breaks": each.breaks,
            }
            for each in case_history.tracks
        ],
        "lapses": [
            {"stop": each.stop, "status": each.status, "reason": reasons[each.reason]}
            for each in case_history.lapses
        ],
        "exclusions": [{"stop": stop, "decision": decision.id} for stop, decision in case_history.exclusions],
        "changes": [{"stop": stop, "differences": differences} for stop, differences in case_history.changes],
    }
