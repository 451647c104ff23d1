"""What people have decided, in words."""

from collections.abc import Sequence

from tracker.domain.decisions import Decision, Signature
from tracker.domain.shas import short
from tracker.report import markdown
from tracker.report.markdown import Quote
from tracker.report.phrases import Phrases
from tracker.report.terminal.columns import aligned


def signed(signature: Signature | None, say: Phrases, code: Quote = markdown.code) -> list[str]:
    """An acceptance from an earlier release has no signature."""
    return [say("decision.signed", who=code(signature.by), day=signature.at.date())] if signature else []


def subject(decision: Decision, say: Phrases, code: Quote = markdown.code) -> str:
    selector = decision.selector
    parts = (*selector.cases, selector.night, short(selector.commit), selector.testbed)
    return say("comma").join(code(part) for part in parts if part)


def line(decision: Decision, say: Phrases) -> str:
    told = say(
        f"decision.{decision.kind}",
        id=decision.id,
        what=subject(decision, say),
        note=markdown.code(decision.note),
    )
    return say("space").join([told, *signed(decision.signature, say)])


def listing(decisions: Sequence[Decision]) -> str:
    rows = [["number", "what", "by", "on", "state", "note"]]
    for each in decisions:
        state = f"undone by {each.undone.by} on {each.undone.at.date()}" if each.undone else "in force"
        what = subject(each, Phrases("en"), str)
        rows.append([str(each.id), what, each.signature.by, str(each.signature.at.date()), state, each.note])
    return aligned(rows, left=5)
