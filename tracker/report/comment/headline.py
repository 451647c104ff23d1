"""The top of a report: one line that says whether to read on, then the incidents, then what is absent."""

from collections.abc import Mapping, Sequence

from tracker.domain.globs import name_matches
from tracker.domain.incidents import Incident
from tracker.domain.night import NightReport
from tracker.domain.reasons import Reason
from tracker.domain.results import Status
from tracker.report import decision_text, incident_text, markdown, why_text
from tracker.report.comment import mermaid
from tracker.report.phrases import Phrases

MOST_CHARTS = 3

Mentions = Mapping[int, Sequence[str]]  # owners, by the id of an incident


def active(incidents: Sequence[Incident]) -> list[Incident]:
    """The regressions and failures that are open or suspected, the worst first."""
    found = [each for each in incidents if each.is_active and each.kind != "improvement"]
    return sorted(found, key=_worst_first)


def mentions(report: NightReport, owners: Mapping[str, Sequence[str]]) -> dict[int, list[str]]:
    """For each incident that opened on this night, its owners."""
    return {
        incident.id: sorted(
            {
                owner.removeprefix("@")
                for pattern, names in owners.items()
                for owner in names
                if any(name_matches(series.case, [pattern]) for series in incident.members)
            }
        )
        for incident in report.incidents
        if incident.confirmed_on == report.night
        and incident.state == "open"
        and incident.kind != "improvement"
    }


def _worst_first(incident: Incident) -> tuple[bool, bool, float]:
    """Open comes before suspected, a regression before a failure, and large before small."""
    largest = max(series.size for series in incident.current)
    return incident.state != "open", incident.kind == "failure", -largest


def headline(report: NightReport, say: Phrases) -> str:
    mark, words = judgement(report, say)
    return " · ".join(filter(None, [f"{mark} {report.night}", commits(report), words]))


def commits(report: NightReport) -> str:
    return ", ".join(dict.fromkeys(markdown.commit(r.revision.sha, r.revision.repo_url) for r in report.runs))


def judgement(report: NightReport, say: Phrases) -> tuple[str, str]:
    """The night's mark, and the same in words."""
    results = [(run.testbed, result) for run in report.runs for result in run.results]
    build_failed = any(run.build_failure for run in report.runs)
    regressions = [each.state for each in active(report.incidents) if each.kind == "regression"]
    failing = {(testbed.name, result.case.name) for testbed, result in results if result.status.is_failure}
    in_active_failure: set[tuple[str, str]] = set()
    in_accepted_failure: set[tuple[str, str]] = set()
    for incident in report.incidents:
        if incident.kind == "failure" and incident.is_active:
            in_active_failure |= {(incident.testbed, series.case) for series in incident.current}
        elif incident.kind == "failure" and incident.state == "accepted":
            in_accepted_failure |= {(incident.testbed, series.case) for series in incident.live}
        elif incident.kind == "failure" and (incident.ending, incident.closed_on) == (
            "dismissed",
            report.night,
        ):
            in_accepted_failure |= {(incident.testbed, series.case) for series in incident.members}
    excused = in_accepted_failure - in_active_failure
    missing = {result.case.name for _, result in results if result.status is Status.MISSING}
    counts = {
        "build_failed": int(build_failed),
        "idle_gpus": len(report.idle_gpus),
        "open": regressions.count("open"),
        "suspected": regressions.count("suspected"),
        "worse": len({(key.testbed, key.case) for key in report.worse_without_incident}),
        "failing": len(failing),
        "unsteady": len(in_active_failure - failing),
        "short": sum(each.falls_short for each in report.derived),
        "missing": 0 if build_failed else len(missing | set(report.gaps.cases)),
        "disturbed": sum(result.is_disturbed for _, result in results),
        "no_graph": len(_without_graphs(report)),
        "lost": len(report.gaps.lost_baselines),
        "misdated": len(report.gaps.misdated),
    }
    words = [say(f"verdict.{key}", n=number) for key, number in counts.items() if number]
    measured = len({(testbed, result.case) for testbed, result in results if result.points})
    judged = report.is_judged
    if build_failed or report.idle_gpus or counts["open"] or failing - excused:
        mark = "🔴"
    elif words or not measured:
        mark = "🟡"
    elif judged:
        mark = "🟢"
    else:
        mark = "⚪"
    if not measured and not build_failed:
        words.insert(0, say("verdict.nothing"))
    elif not words:
        words = [say("verdict.measured", n=measured), say("verdict.fine" if judged else "verdict.unjudged")]
    return mark, say("pause").join(words)


def paragraphs(
    report: NightReport, incidents: Sequence[Incident], say: Phrases, mentions: Mentions
) -> list[str]:
    retracted = {each.id: each for each in report.retracted}
    testbeds = {each.testbed for each in incidents} | {run.testbed.name for run in report.runs}
    found = []
    for incident in incidents:
        parts = []
        if incident.id in retracted:
            parts.append(f"**{incident_text.retraction(retracted[incident.id], say)}**")
        parts.append(incident_text.paragraph(incident, report, say))
        if len(testbeds) > 1:
            parts.append(f"({markdown.text(incident.testbed)})")
        parts += [f"@{owner}" for owner in mentions.get(incident.id, ())]
        found.append(" ".join(parts))
    return found


def illustrated(
    report: NightReport, incidents: Sequence[Incident], say: Phrases, mentions: Mentions
) -> list[str]:
    """A paragraph for each incident. The first few that are new tonight also get a chart."""
    new = [each for each in incidents if report.night in (each.opened_on, each.confirmed_on)]
    drawn = [(each.id, chart) for each in new if (chart := mermaid.chart(each, report, say))]
    charts = dict(drawn[:MOST_CHARTS])
    return [
        f"{text}\n\n{charts[incident.id]}" if incident.id in charts else text
        for incident, text in zip(incidents, paragraphs(report, incidents, say, mentions), strict=True)
    ]


def notes(report: NightReport, say: Phrases) -> list[str]:
    """The lines below the incidents: what ended tonight, and what is absent or cannot be trusted."""
    lines = [
        say(
            "gaps.idle_gpus",
            testbed=markdown.text(testbed),
            reason=say("semicolon").join(map(say.reason, why)),
        )
        for testbed, why in report.idle_gpus.items()
    ]
    lines += [
        line
        for incident in report.incidents
        for line in incident_text.endings(incident, report.night, report.repo_url, say)
    ]
    lines += [decision_text.line(each, say) for each in report.decisions]
    has_incident = {
        series.case
        for each in active(report.incidents)
        for series in each.current
        if each.opened_on == report.night
    }
    if alone := [each for each in report.counts if each.case not in has_incident]:
        lines.append(why_text.moved_counts(alone, say))
    if eager := _without_graphs(report):
        lines.append(say("gaps.no_graph", who=say.join(map(markdown.text, eager), 4)))
    if worse := sorted({key.case.name for key in report.worse_without_incident}):
        lines.append(say("gaps.worse", who=say.join(map(markdown.text, worse), 4)))
    lines += [say("gaps.misdated", night=night) for night in report.gaps.misdated]
    for each in report.derived:
        if each.falls_short and each.minimum is not None:
            value, limit = (derived_value(each.name, number) for number in (each.value, each.minimum))
            name = markdown.text(each.name) or say("headroom")
            lines.append(say("gaps.short", who=markdown.text(each.case), name=name, value=value, limit=limit))
    gaps = report.gaps
    if gaps.nights:
        lines.append(say("gaps.nights", n=len(gaps.nights), nights=say.join(map(str, gaps.nights), 4)))
    for key, names in (("cases", gaps.cases), ("lost", gaps.lost_baselines)):
        if names:
            lines.append(say(f"gaps.{key}", n=len(names), who=say.join(map(markdown.text, names), 4)))
    lines += [say("gaps.decoder", old=markdown.code(a), new=markdown.code(b)) for a, b in gaps.decoders]
    disturbed: dict[Reason, list[str]] = {}
    for result in (result for run in report.runs for result in run.results if result.is_disturbed):
        reason = result.disturbance or result.reason
        disturbed.setdefault(reason, []).append(markdown.text(result.case.name))
    for reason, cases in disturbed.items():
        lines.append(say("gaps.disturbed", who=say.join(cases, 4), reason=say.reason(reason)))
    branches = dict.fromkeys(run.branch for run in report.runs if not run.tracked)
    return lines + [say("other_branch", branch=markdown.code(branch)) for branch in branches]


def _without_graphs(report: NightReport) -> list[str]:
    """The cases that should replay a CUDA graph, and fell back to launching each kernel."""
    results = (result for run in report.runs for result in run.results)
    return sorted({result.case.name for result in results if result.details.get("cuda_graphs") == "none"})


def derived_value(name: str, value: float) -> str:
    """A named value is a ratio. The one with no name is the share of the GPU's memory that is left."""
    if not name:
        return f"{value:.0%}"
    return f"{value:#.2g}×" if 0 < value < 0.1 else f"{value:.2f}×"
