"""A change in what cases compute, in words."""

from collections.abc import Iterator, Sequence

from tracker.domain.comparison import ComparedOutput
from tracker.domain.incidents import Incident
from tracker.domain.outputs import Curve, Divergence, Unrepeatable, step_at
from tracker.report import markdown
from tracker.report.markdown import Quote
from tracker.report.phrases import Phrases

MOST_NAMED = 3


def summary(incident: Incident, say: Phrases, quote: Quote) -> str:
    """The figures are those of the case that moved most."""
    changes = {each.case: each.output for each in incident.current if each.output}
    names = sorted(changes, key=lambda name: (-changes[name].size, name))
    who, worst = say.join(map(quote, names), MOST_NAMED), changes[names[0]]
    if isinstance(worst.baseline, str) or isinstance(worst.found, str):
        return say("output.digest", who=who)
    if incident.kind == "rounding":
        return say("output.rounding", who=who, size=share(worst.size))
    figures = curves(worst.baseline, worst.found, say)
    if len(names) > 1:
        figures = say("output.of_case", text=figures, who=quote(names[0]))
    return say("output.loss", who=who, figures=figures)


def curves(old: Curve, new: Curve, say: Phrases) -> str:
    """Where they end; or where they lie furthest apart, if they come together again."""
    gaps = [abs(b - a) / (max(abs(a), abs(b)) or 1) for a, b in zip(old, new, strict=False)]
    is_at_the_end = gaps[-1] >= max(gaps) / 4
    index = len(gaps) - 1 if is_at_the_end else gaps.index(max(gaps))
    before, after = apart(old[index], new[index])
    return say("output.after" if is_at_the_end else "output.at", before=before, after=after, n=step_at(index))


def apart(before: float, after: float) -> tuple[str, str]:
    """Both, with enough digits to show two of their difference."""
    digits = next(
        (n for n in range(3, 9) if abs(after - before) >= max(abs(before), abs(after)) * 10 ** (2 - n)), 9
    )
    return f"{before:#.{digits}g}".rstrip("."), f"{after:#.{digits}g}".rstrip(".")


def share(size: float) -> str:
    if size < 1e-4:
        return f"{size:.0e}"
    return f"{100 * size:.2g}%" if size < 0.1 else f"{size:,.0%}"


def divergence(found: Divergence, say: Phrases, code: Quote = markdown.code) -> str:
    if found.part is None:
        return say("diverges.step", step=found.step)

    def module(name: str) -> str:
        return code(name) if name else say("diverges.model")

    key = "diverges.input" if found.caller is not None else f"diverges.{found.part}"
    place = say(
        key, step=found.step, at=found.part_step, name=module(found.name), caller=module(found.caller or "")
    )
    if found.cosine is not None and found.max_abs_diff is not None:
        figures = {"cosine": markdown.number(found.cosine), "largest": markdown.number(found.max_abs_diff)}
        place = say("diverges.figures", text=place, **figures)
    if found.part == "weights":
        return say("story.stop", text=place)
    return say("diverges.identical" if found.is_exact else "diverges.alike", text=place)


def unrepeatable(found: Sequence[Unrepeatable], say: Phrases) -> Iterator[str]:
    """A line for each cause."""
    for cause in dict.fromkeys(each.cause for each in found):
        own = [each for each in found if each.cause == cause]
        who = say.join(map(markdown.text, sorted({each.case for each in own})), 4)
        yield say(f"unrepeatable.{cause}", who=who, size=share(max(each.size for each in own)))


def compared(who: str, found: ComparedOutput, say: Phrases, code: Quote) -> list[str]:
    """A paragraph with what the table of a comparison cannot say, if there is any. `who` is safe already."""
    old, new, told = found.base, found.head, []
    if found.degree == "real" and isinstance(old, tuple) and isinstance(new, tuple):
        told.append(say("story.stop", text=say("output.loss", who=who, figures=curves(old, new, say))))
    elif found.degree == "rounding":
        told.append(say("story.stop", text=say("output.rounding", who=who, size=share(found.size))))
    if found.divergence:
        told.append(divergence(found.divergence, say, code))
    if why := found.unrepeatable:
        told.append(say(f"unrepeatable.{why.cause}", who=who, size=share(why.size)))
    return [say("space").join(told)] if told else []
