"""The top of a report: one line that says whether to read on, and the notes on what ended or is absent."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tracker.domain.globs import name_matches
from tracker.domain.incidents import Incident
from tracker.domain.night import Night
from tracker.domain.reasons import Reason
from tracker.report import decision_text, incident_text, markdown, output_text, sensitivity_text, why_text
from tracker.report.comment import tally
from tracker.report.phrases import Phrases

Mentions = Mapping[int, Sequence[str]]  # owners, by the id of an incident

LARGE = 0.2  # of the level: a change that nobody should have to wait for


def active(incidents: Sequence[Incident]) -> list[Incident]:
    """The regressions and failures that are open or suspected, the worst first."""
    found = [each for each in incidents if each.is_active and each.is_bad_news]
    return sorted(found, key=_worst_first)


def mentions(report: Night, owners: Mapping[str, Sequence[str]]) -> dict[int, list[str]]:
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
        if incident.confirmed_on == report.night and incident.state == "open" and incident.is_bad_news
    }


def _worst_first(incident: Incident) -> tuple[bool, bool, float]:
    """A regression comes before a failure, and large before small. A small suspicion comes last."""
    largest = max(series.size for series in incident.current)
    return incident.state != "open" and largest < LARGE, incident.kind == "failure", -largest


def headline(report: Night, say: Phrases) -> str:
    mark, words = judgement(report, say)
    return " · ".join(filter(None, [f"{mark} {report.night}", commits(report), words]))


def commits(report: Night) -> str:
    return ", ".join(dict.fromkeys(markdown.commit(r.revision.sha, r.revision.repo_url) for r in report.runs))


def judgement(report: Night, say: Phrases) -> tuple[str, str]:
    """The night's mark, and the same in words."""
    counts = tally.of(report)

    def words(numbers: Mapping[str, int]) -> str:
        return say("pause").join(say(f"verdict.{key}", n=n) for key, n in numbers.items() if n)

    new, caveats, known = words(counts.new), words(counts.caveats), words(counts.known)
    parts = [say("verdict.new", what=new)] if new else []
    if caveats:
        parts.append(caveats)
    if known:
        parts = [*(parts or [say("verdict.nothing_new")]), say("verdict.known", what=known)]
    if not parts:
        verdict = sensitivity_text.claim(report, say)
        parts = [say("pause").join([say("verdict.measured", n=report.measured), verdict])]
    if put_off := {result.case.name for _, result in report.unusual if result.reason.key == "put_off"}:
        parts.append(say("verdict.put_off", n=len(put_off)))
    return counts.mark, " · ".join(parts)


class Note(NamedTuple):
    text: str
    testbed: str = ""  # empty unless it speaks of one alone


def notes(report: Night, say: Phrases) -> list[Note]:
    """The lines below the incidents: what ended tonight, and what is absent or cannot be trusted."""

    def on(testbed: str, text: str) -> Note:
        return Note(incident_text.on_testbed(text, testbed, report), testbed)

    found = []
    for testbed, why in report.idle_gpus.items():
        reason = say("semicolon").join(map(say.reason, why))
        found.append(Note(say("gaps.idle_gpus", testbed=markdown.text(testbed), reason=reason), testbed))
    found += [
        on(incident.testbed, line)
        for incident in report.incidents
        if incident.id in report.changed
        for line in incident_text.endings(incident, report, say)
    ]
    found += [Note(decision_text.line(each, say), each.selector.testbed) for each in report.decisions]
    found += [on(testbed, line) for testbed, line in _worse(report, say)]
    found += map(Note, _of_all_testbeds(report, say))
    for silent in report.gaps.silent:
        words = ["tracker", "retire", "*", "--testbed", silent.testbed, "--note", "gone"]
        name, command = markdown.text(silent.testbed), markdown.code(shlex.join(words))
        line = say("gaps.silent", testbed=name, night=silent.last_night, command=command)
        found.append(Note(line, silent.testbed))
    for testbed, names in tally.unexpectedly_missing(report).items():
        found.append(on(testbed, say("gaps.cases", n=len(names), who=say.join(map(markdown.text, names), 4))))
    found += [on(testbed, line) for testbed, line in _disturbed(report, say)]
    for testbed, slowdown in report.host_slowdowns.items():
        phrase = (
            "host.odd" if testbed in report.odd_hosts else "host.slower" if slowdown >= 0 else "host.faster"
        )
        found.append(on(testbed, say(phrase, size=f"{abs(slowdown):.1%}")))
    branches = dict.fromkeys(run.branch for run in report.runs if not run.tracked)
    return found + [Note(say("other_branch", branch=markdown.code(branch))) for branch in branches]


def _worse(report: Night, say: Phrases) -> Iterator[tuple[str, str]]:
    """Each line comes after the name of its testbed."""
    cases: dict[tuple[str, str], set[str]] = {}
    for key in report.worse_without_incident:
        phrase = "gaps.worse_earlier" if key in report.worse_earlier else "gaps.worse"
        cases.setdefault((key.testbed.name, phrase), set()).add(key.case.name)
    for (testbed, phrase), names in sorted(cases.items()):
        yield testbed, say(phrase, who=say.join(map(markdown.text, sorted(names)), 4))


def _disturbed(report: Night, say: Phrases) -> Iterator[tuple[str, str]]:
    """Each line comes after the name of its testbed."""
    cases: dict[tuple[str, Reason], list[str]] = {}
    for testbed, result in report.unusual:
        if result.is_disturbed:
            reason = result.disturbance or result.reason
            cases.setdefault((testbed.name, reason), []).append(markdown.text(result.case.name))
    for (name, reason), names in cases.items():
        yield name, say("gaps.disturbed", who=say.join(names, 4), reason=say.reason(reason))


def _of_all_testbeds(report: Night, say: Phrases) -> list[str]:
    lines = []
    told = {
        series.case for each in report.incidents if _has_told_counts(each, report) for series in each.current
    }
    if alone := [each for each in report.counts if each.case not in told]:
        lines.append(why_text.moved_counts(alone, say))
    lines += output_text.unrepeatable(report.unrepeatable, say)
    if eager := tally.without_graphs(report):
        lines.append(say("gaps.no_graph", who=say.join(map(markdown.text, eager), 4)))
    lines += sensitivity_text.notes(report, say)
    lines += [say("gaps.stopped_wheel", night=night) for night in report.stopped_wheels]
    lines += [say("gaps.misdated", night=night) for night in report.gaps.misdated]
    for each in report.derived:
        if each.falls_short and each.minimum is not None:
            value, limit = (derived_value(each.name, number) for number in (each.value, each.minimum))
            name = markdown.text(each.name) or say("headroom")
            lines.append(say("gaps.short", who=markdown.text(each.case), name=name, value=value, limit=limit))
    gaps = report.gaps
    if gaps.nights:
        lines.append(say("gaps.nights", n=len(gaps.nights), nights=say.join(map(str, gaps.nights), 4)))
    if lost := gaps.lost_baselines:
        lines.append(say("gaps.lost", n=len(lost), who=say.join(map(markdown.text, lost), 4)))
    lines += [say("gaps.decoder", old=markdown.code(a), new=markdown.code(b)) for a, b in gaps.decoders]
    return lines


def _has_told_counts(incident: Incident, report: Night) -> bool:
    """Whether tonight's moved counts belong to the incident's own paragraph: as it begins, or as it ends."""
    fix = incident.finding.fix if incident.finding else None
    if fix and fix.counts and incident.closed_on == report.night:
        return True
    return incident.is_active and incident.is_bad_news and incident.opened_on == report.night


def derived_value(name: str, value: float) -> str:
    """A named value is a ratio. The one with no name is the share of the GPU's memory that is left."""
    if not name:
        return f"{value:.0%}"
    return f"{value:#.2g}×" if 0 < value < 0.1 else f"{value:.2f}×"
