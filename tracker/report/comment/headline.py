"""The top of a report: one line that says whether to read on, then the incidents, then what is absent."""

from collections.abc import Mapping, Sequence

from tracker.domain.incidents import Incident
from tracker.domain.night import NightReport
from tracker.domain.reasons import Reason
from tracker.domain.results import Status
from tracker.report import incident_text, markdown
from tracker.report.comment import mermaid
from tracker.report.phrases import Phrases

MOST_CHARTS = 3

Mentions = Mapping[int, Sequence[str]]  # owners, by the id of an incident


def active(incidents: Sequence[Incident]) -> list[Incident]:
    """The worst first: open before suspected, regressions before failures, large before small."""
    found = [each for each in incidents if each.is_active and each.kind != "improvement"]
    return sorted(
        found, key=lambda i: (i.state != "open", i.kind == "failure", -max(m.size for m in i.current))
    )


def headline(day: NightReport, say: Phrases) -> str:
    mark, words = judgement(day, say)
    return " · ".join(filter(None, [f"{mark} {day.night}", commits(day), words]))


def commits(day: NightReport) -> str:
    return ", ".join(dict.fromkeys(markdown.commit(r.revision.sha, r.revision.repo_url) for r in day.runs))


def judgement(day: NightReport, say: Phrases) -> tuple[str, str]:
    """The night's mark, and the same in words."""
    results = [(run.testbed, result) for run in day.runs for result in run.results]
    broken, incidents = any(run.build_failure for run in day.runs), active(day.incidents)
    regressions = [each.state for each in incidents if each.kind == "regression"]
    failing = {(testbed.name, result.case.name) for testbed, result in results if result.status.is_failure}
    troubled = {(each.testbed, m.case) for each in incidents if each.kind == "failure" for m in each.current}
    accepted = {
        (i.testbed, m.case)
        for i in day.incidents
        if (i.kind, i.state) == ("failure", "accepted")
        for m in i.live
    }
    missing = {result.case.name for _, result in results if result.status is Status.MISSING}
    counts = {
        "build_failed": int(broken),
        "open": regressions.count("open"),
        "suspected": regressions.count("suspected"),
        "worse": len({(key.testbed, key.case) for key in day.worse_without_incident}),
        "failing": len(failing),
        "unsteady": len(troubled - failing),
        "short": sum(each.falls_short for each in day.derived),
        "missing": 0 if broken else len(missing | set(day.gaps.cases)),
        "disturbed": sum(result.is_disturbed for _, result in results),
        "lost": len(day.gaps.lost_baselines),
        "misdated": len(day.gaps.misdated),
    }
    words = [say(f"verdict.{key}", n=number) for key, number in counts.items() if number]
    measured = len({(testbed, result.case) for testbed, result in results if result.points})
    judged = day.is_judged
    if broken or counts["open"] or failing - (accepted - troubled):
        mark = "🔴"
    else:
        mark = "🟡" if words or not measured else "🟢" if judged else "⚪"
    if not measured and not broken:
        words.insert(0, say("verdict.nothing"))
    elif not words:
        words = [say("verdict.measured", n=measured), say("verdict.fine" if judged else "verdict.unjudged")]
    return mark, say("pause").join(words)


def paragraphs(
    day: NightReport, incidents: Sequence[Incident], say: Phrases, mentions: Mentions
) -> list[str]:
    retracted = {each.id: each for each in day.retracted}
    several = len({each.testbed for each in incidents} | {run.testbed.name for run in day.runs}) > 1
    return [
        " ".join(
            [
                *(
                    [f"**{incident_text.retraction(retracted[incident.id], say)}**"]
                    if incident.id in retracted
                    else []
                ),
                incident_text.paragraph(incident, day, say),
                *[f"({markdown.text(incident.testbed)})"] * several,
                *(f"@{owner}" for owner in mentions.get(incident.id, ())),
            ]
        )
        for incident in incidents
    ]


def illustrated(
    day: NightReport, incidents: Sequence[Incident], say: Phrases, mentions: Mentions
) -> list[str]:
    """Their paragraphs, with a chart after each of the first few that are new."""
    new = [each for each in incidents if day.night in (each.opened_on, each.confirmed_on)]
    drawn = [(each.id, chart) for each in new if (chart := mermaid.chart(each, day, say))]
    charts = dict(drawn[:MOST_CHARTS])
    return [
        f"{text}\n\n{charts[incident.id]}" if incident.id in charts else text
        for incident, text in zip(incidents, paragraphs(day, incidents, say, mentions), strict=True)
    ]


def notes(day: NightReport, say: Phrases) -> list[str]:
    lines = [line for incident in day.incidents for line in incident_text.endings(incident, day.night, say)]
    if worse := sorted({key.case.name for key in day.worse_without_incident}):
        lines.append(say("gaps.worse", who=say.join(map(markdown.text, worse), 4)))
    lines += [say("gaps.misdated", night=night) for night in day.gaps.misdated]
    for each in day.derived:
        if each.falls_short and each.minimum is not None:
            value, limit = (derived_value(each.name, number) for number in (each.value, each.minimum))
            name = markdown.text(each.name) or say("headroom")
            lines.append(say("gaps.short", who=markdown.text(each.case), name=name, value=value, limit=limit))
    gaps = day.gaps
    if gaps.nights:
        lines.append(say("gaps.nights", n=len(gaps.nights), nights=say.join(map(str, gaps.nights), 4)))
    for key, names in (("cases", gaps.cases), ("lost", gaps.lost_baselines)):
        if names:
            lines.append(say(f"gaps.{key}", n=len(names), who=say.join(map(markdown.text, names), 4)))
    lines += [say("gaps.decoder", old=markdown.code(a), new=markdown.code(b)) for a, b in gaps.decoders]
    disturbed: dict[Reason, list[str]] = {}
    for result in (result for run in day.runs for result in run.results if result.is_disturbed):
        reason = result.disturbance or result.reason
        disturbed.setdefault(reason, []).append(markdown.text(result.case.name))
    for reason, cases in disturbed.items():
        lines.append(say("gaps.disturbed", who=say.join(cases, 4), reason=say.reason(reason)))
    branches = dict.fromkeys(run.branch for run in day.runs if not run.tracked)
    return lines + [say("other_branch", branch=markdown.code(branch)) for branch in branches]


def derived_value(name: str, value: float) -> str:
    if not name:
        return f"{value:.0%}"
    return f"{value:#.2g}×" if 0 < value < 0.1 else f"{value:.2f}×"
