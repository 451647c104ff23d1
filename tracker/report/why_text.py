"""Explanations and counts, in words."""

from collections import defaultdict
from collections.abc import Sequence

from tracker.domain.findings import OUTSIDE, Operator
from tracker.domain.work import CountChange, Explanation, Site
from tracker.report import markdown
from tracker.report.markdown import Quote
from tracker.report.phrases import Phrases

MIB = 1 << 20
MOST_COUNTS = 3


def explanation(found: Explanation, say: Phrases, code: Quote = markdown.code) -> str:
    """A clause. Its figures are for one step."""
    names = say.join(map(code, found.names))
    text = say(
        f"why.{found.kind}",
        n=found.count,
        time=say.amount(found.ms, "ms"),
        size=_size(found.size, say),
        names=names,
        old=code(found.old),
        new=code(found.new),
    )
    if names and found.kind in ("host_waits", "graph_breaks", "recompilations"):
        text = say("why.remark", text=text, remark=names)
    if found.site.in_optimiser:
        text = say("why.in_optimiser", text=text)
    if found.module:
        text = say("why.in_module", text=text, module=code(found.module))
    if found.library.file:
        text = say("why.in_library", text=text, place=_place(found.library, say, code))
    if found.site.file:
        text = say("why.from", text=text, place=_place(found.site, say, code))
    if found.share:
        tenths = round(10 * found.share)
        text = (
            say("why.share", text=text, percent=10 * tenths) if tenths < 10 else say("why.whole", text=text)
        )
    return text


def clauses(found: Sequence[Explanation], say: Phrases, code: Quote = markdown.code) -> str:
    return say("semicolon").join(explanation(each, say, code) for each in found)


def operators(grown: Sequence[Operator], say: Phrases, code: Quote = markdown.code) -> str:
    """A sentence."""
    each_grown = (
        say(
            "finding.operator",
            name=say("finding.outside") if each.name == OUTSIDE else code(each.name),
            before=say.amount(each.before_ms, "ms"),
            after=say.amount(each.after_ms, "ms"),
        )
        for each in grown
    )
    return say("finding.operators", operators=say("semicolon").join(each_grown))


def counts(changes: Sequence[CountChange], say: Phrases) -> str:
    return say.join(
        (
            say(
                "count.change",
                name=say(f"count.{each.name}"),
                before=f"{each.before:,}",
                after=f"{each.after:,}",
            )
            for each in changes
        ),
        limit=MOST_COUNTS + 1,
    )


def moved_counts(changes: Sequence[CountChange], say: Phrases) -> str:
    """One line for the night, with the figures of the first case."""
    by_case = defaultdict(list)
    for each in sorted(changes, key=lambda each: each.case):
        by_case[each.case].append(each)
    first, *others = by_case
    line = say("count.moved", who=markdown.text(first), counts=counts(by_case[first], say))
    return say("count.also", text=line, who=say.join(map(markdown.text, others), 4)) if others else line


def _place(site: Site, say: Phrases, code: Quote) -> str:
    line = code(f"{site.file}:{site.line}")
    is_named = site.function and not site.function.startswith("<")
    return say("why.in_function", line=line, function=code(site.function)) if is_named else line


def _size(size: int, say: Phrases) -> str:
    return say.amount(float(f"{size / MIB:.3g}"), "MiB") if size >= MIB / 10 else say.amount(size, "B")
