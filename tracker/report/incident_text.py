"""Incidents in words."""

import shlex
from collections.abc import Callable, Sequence
from datetime import date
from statistics import median

from tracker.domain import units
from tracker.domain.findings import Finding
from tracker.domain.incidents import AffectedSeries, Ending, Incident
from tracker.domain.night import NightReport
from tracker.domain.shas import same_commit
from tracker.report import finding_text, markdown
from tracker.report.dashboard import links
from tracker.report.phrases import Phrases

Quote = Callable[[object], str]


def summary(incident: Incident, say: Phrases, quote: Quote = markdown.text) -> str:
    """One sentence. `quote` makes the cases' names safe for where it goes."""
    members, scope = incident.current, incident.scope
    names = sorted({member.case for member in members})
    if incident.kind == "failure":
        return say("story.stop", text=say("semicolon").join(_failures(members, say, quote)))
    metric = members[0].metric
    assert metric is not None
    rose = (members[0].after or 0) > (members[0].before or 0)
    is_speed = units.kind(metric.unit) not in (None, "bytes") and metric.name != "prepare"
    way = (
        ("slower" if incident.kind == "regression" else "faster")
        if is_speed
        else "higher"
        if rose
        else "lower"
    )
    words = {"amount": _amount(members, say), "metric": say.term("metric", metric.name, quote)}
    if len(names) == 1:
        return say("story.stop", text=say(f"story.{way}", who=quote(names[0]), **words))
    if len(names) <= 3 and (len(names) < scope.cases or not scope.terms):  # few, and no words single them out
        what = say("story.among", what=say(f"story.{way}_bare", **words), who=say.join(map(quote, names)))
        return say("story.stop", text=what)
    what = (
        say(f"story.{way}", who=quote(" ".join(scope.terms)), **words)
        if scope.terms
        else say(f"story.{way}_bare", **words)
    )
    text = say(
        "story.in_all" if len(names) >= scope.cases else "story.in_some",
        what=what,
        n=len(names),
        total=scope.cases,
    )
    if scope.spared:
        text = say("story.spared", text=text, n=len(scope.spared), who=say.join(map(quote, scope.spared), 4))
    return say("story.stop", text=text)


def paragraph(incident: Incident, day: NightReport, say: Phrases) -> str:
    is_open = incident.state == "open"
    number = markdown.link(str(incident.id), links.incident(day.site_url, incident.id))
    return say("space").join(
        [
            f"{'🔴' if is_open else '🟡'} **{summary(incident, say)}**",
            *[say("story.suspected")] * (not is_open),
            say("story.age", id=number, n=(day.night - incident.opened_on).days + 1),
            *evidence(incident, day.repo_url, say),
            say("story.reproduce", command=markdown.code(command(incident))),
        ]
    )


def evidence(incident: Incident, repo_url: str, say: Phrases) -> list[str]:
    """Sentences on what is to blame."""
    sentences = []
    good, bad = incident.good, incident.bad
    finding = incident.finding or Finding()
    if good and good.sha == bad.sha:
        sentences.append(say("story.same_commit", commit=markdown.commit(bad.sha, repo_url)))
    elif good and not finding.culprits and incident.cause != "machine":
        is_one = same_commit(bad.parent, good.sha)
        commits = markdown.commit_range(good.sha, bad.sha, repo_url, markdown.short(bad.sha) * is_one)
        sentences.append(
            say("story.commit", commit=commits) if is_one else say("story.commits", commits=commits)
        )
    sentences += finding_text.sentences(finding, repo_url, say)
    if incident.differences:
        changes = (
            f"{say.term('fact', k)} {markdown.code(a)} → {markdown.code(b)}"
            for k, a, b in incident.differences
        )
        sentences.append(say("story.also_changed", changes=say("comma").join(changes)))
    elif finding.outcome == "machine":
        sentences.append(say("finding.nothing_differs"))
    return sentences


def endings(incident: Incident, night: date, say: Phrases) -> list[str]:
    """A line for each way in which the incident, or some of its cases, came to an end on this night."""

    def who(ending: Ending) -> str:
        names = {each.case for each in incident.affected if (each.ended_on, each.ending) == (night, ending)}
        return say.join(map(markdown.text, sorted(names)), 4)

    if incident.kind == "improvement":
        is_news = incident.confirmed_on == night and not incident.is_retracted
        return [say("story.improved", text=summary(incident, say))] if is_news else []
    if incident.state == "accepted":
        note = markdown.code(incident.note)
        line = say("story.accepted", id=incident.id, text=summary(incident, say), note=note)
        return [line] if incident.closed_on == night else []
    if incident.is_retracted:
        return [retraction(incident, say)] if incident.closed_on == night else []
    lines = []
    if who("refuted"):
        lines.append(say("finding.gone", who=who("refuted")))
    if who("recovered") and incident.confirmed_on:
        lines.append(say("story.recovered", id=incident.id, who=who("recovered")))
    if who("unmeasured"):
        lines.append(say("story.unmeasured", id=incident.id, who=who("unmeasured")))
    return lines


def retraction(incident: Incident, say: Phrases) -> str:
    claim = summary(incident, say)
    return say(
        "story.retracted", id=incident.id, night=incident.closed_on, text=claim, why=why_closed(incident, say)
    )


def state_in_full(incident: Incident) -> str:
    """`dismissed` alone would read as a false alarm."""
    is_plain = incident.state != "dismissed" or incident.ending in ("passed", "refuted")
    return incident.state if is_plain else f"{incident.state} ({incident.ending})"


def why_closed(incident: Incident, say: Phrases) -> str:
    """For one that was dismissed."""
    return say(f"ending.{incident.ending}", id=incident.merged_into)


def _failures(members: Sequence[AffectedSeries], say: Phrases, quote: Quote) -> list[str]:
    groups: dict[tuple[str, int], list[str]] = {}
    for member in members:
        how = (
            "flaky"
            if member.flaky
            else "failed"
            if member.ended_on
            else "new"
            if member.nights == 1
            else "failing"
        )
        groups.setdefault((how, member.nights * (how == "failing")), []).append(member.case)
    return [
        say(f"story.{how}", who=say.join(map(quote, sorted(names)), 4), n=len(names), nights=nights)
        for (how, nights), names in groups.items()
    ]


def _amount(members: Sequence[AffectedSeries], say: Phrases) -> str:
    metric = members[0].metric
    assert metric is not None
    steps = [abs((m.after or 0) - (m.before or 0)) for m in members if m.metric == metric]
    if metric.unit == "%":
        return say("story.points", n=markdown.number(median(steps)))
    is_even = len(steps) == 1 or sorted(steps)[len(steps) * 3 // 4] < 2 * sorted(steps)[len(steps) // 4]
    if (units.kind(metric.unit) == "bytes" and is_even) or not members[0].before:
        amount = say.amount(float(f"{median(steps):.2g}"), metric.unit)
        return say("story.about", amount=amount)
    sizes = sorted(100 * member.size for member in members)
    return (
        "–".join(dict.fromkeys(f"{size:.{0 if size >= 10 else 1}f}" for size in (sizes[0], sizes[-1]))) + "%"
    )


def command(incident: Incident) -> str:
    names = sorted({member.case for member in incident.current})
    cases = names[0] if len(names) == 1 else "*".join(["", *incident.scope.terms, ""])
    if incident.good is None or incident.cause == "machine":
        return shlex.join(["tracker", "history", cases])
    shas, finding = [incident.good.sha, incident.bad.sha], incident.finding
    if finding and finding.culprits:
        shas, cases = [finding.culprits[0].parent, finding.culprits[0].sha], finding.case
    flags = ["--measure"] * (incident.cause == "code") + ["--only", cases] * (cases != "*")
    return shlex.join(["tracker", "compare", *map(markdown.short, shas), *flags])
