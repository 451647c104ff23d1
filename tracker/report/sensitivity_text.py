"""What a night could have seen, and what it could not, in words."""

from tracker.domain.night import Night
from tracker.domain.sensitivity import Unseen
from tracker.report import markdown
from tracker.report.phrases import Phrases


def size(share: float) -> str:
    percent = float(f"{100 * share:.3g}" if share >= 1 else f"{100 * share:.2g}")
    return f"{percent:,f}".rstrip("0").rstrip(".") + "%"


def claim(report: Night, say: Phrases) -> str:
    """The verdict of a night on which nothing was found."""
    sight, noisy = report.sight, len(report.too_noisy)
    if not report.is_judged:
        return say("verdict.unjudged")
    if sight.detects is None:
        return say("verdict.too_noisy", n=noisy) if noisy else say("verdict.fine")
    verdict = say("verdict.others_fine", n=noisy) if noisy else say("verdict.fine")
    return say(
        "verdict.sees_speed" if sight.is_of_speed else "verdict.sees",
        verdict=verdict,
        size=size(sight.detects),
    )


def notes(report: Night, say: Phrases) -> list[str]:
    """The cases that are too noisy to judge. Those that look worse have a line of their own."""

    def named(unseen: Unseen, phrase: str) -> str:
        testbed, case, metric = unseen.key
        who = markdown.text(f"{case.name} ({testbed.name})" if report.has_several_testbeds else case.name)
        change = size(abs(unseen.change))
        return say(
            phrase,
            who=who,
            metric=say.term("metric", metric.name).lower(),
            size=size(unseen.detects),
            change=change,
        )

    lines = []
    if worse := [named(each, "unseen.worse_case") for each in report.too_noisy if each.looks_worse]:
        lines.append(say("unseen.worse", who=say.join(worse, 4)))
    if others := [named(each, "unseen.case") for each in report.too_noisy if not each.looks_worse]:
        lines.append(say("unseen.cases", who=say.join(others, 4)))
    return lines
