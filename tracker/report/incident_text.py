"""Incidents in words."""

import glob
import shlex
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from statistics import median

from tracker.domain import units
from tracker.domain.findings import Culprit, Finding
from tracker.domain.globs import name_matches
from tracker.domain.incidents import AffectedSeries, Ending, Incident
from tracker.domain.night import Night, NightReport, Stack
from tracker.domain.results import MAIN_COMMIT, SUITE_COMMIT
from tracker.domain.series import Place, SeriesKey
from tracker.domain.shas import is_sha, same_commit
from tracker.report import decision_text, finding_text, markdown, narrowed_text, output_text, package_text
from tracker.report.dashboard import links
from tracker.report.markdown import Quote
from tracker.report.phrases import Phrases

MOST_NAMED = 3  # cases or metrics in a summary


def summary(incident: Incident, say: Phrases, quote: Quote = markdown.text) -> str:
    """A sentence for the metric that moved most, and a clause for each other one.

    `quote` makes the cases' names safe for where it goes.
    """
    if incident.kind == "failure":
        return say("story.stop", text=say("semicolon").join(_failures(incident.current, say, quote)))
    if incident.is_of_outputs:
        return say("story.stop", text=output_text.summary(incident, say, quote))
    first, *others = _by_metric(incident)
    sentences = [say("story.stop", text=_change(incident, first, say, quote))]
    if others:
        clauses = (
            say(f"story.other_{_direction(incident, each)}", **_words(each, say, quote)) for each in others
        )
        sentences.append(say("story.other_metrics", clauses=say.join(clauses, MOST_NAMED)))
    return say("space").join(sentences)


def in_brief(incident: Incident, say: Phrases) -> tuple[str, str]:
    """For a row of a table: the worst case with its metric, and the size of its change."""
    if incident.kind == "failure":
        return say("semicolon").join(_failures(incident.current, say, markdown.text)), ""
    if incident.is_of_outputs:
        return output_text.summary(incident, say, markdown.text), ""
    worst = _by_metric(incident)[0][0]
    others = len({series.case for series in incident.current}) - 1
    who = say.join([markdown.text(worst.case), *([say("more", n=others)] if others else [])])
    return say("labelled", label=say.term("metric", worst.metric_name), text=who), markdown.change(
        *worst.levels
    )


def largest_first(incident: Incident) -> list[AffectedSeries]:
    return sorted(incident.current, key=lambda each: (-each.size, each.case, each.metric_name))


def total(stack: Stack, say: Phrases, site_url: str) -> str:
    """What several regressions of one series come to, and the step that each is."""
    _, case, metric = stack.key
    before, after = (say.amount(level, metric.unit) for level in stack.total)
    steps = (
        say("story.step", change=markdown.change(*series.levels), id=number(incident, site_url))
        for incident, series in stack.steps
    )
    return say(
        "story.total",
        mark=mark(min((incident for incident, _ in stack.steps), key=lambda each: each.state != "open")),
        metric=say.term("metric", metric.name),
        who=markdown.text(case.name),
        change=markdown.change(*stack.total),
        before=before,
        after=after,
        n=len(stack.steps),
        steps=say.join(steps, limit=len(stack.steps)),
    )


def number(incident: Incident, site_url: str) -> str:
    return markdown.link(str(incident.id), links.incident(site_url, incident.id))


def on_testbed(text: str, testbed: str, night: Night) -> str:
    """Names the testbed, where there are several."""
    return f"{text} ({markdown.text(testbed)})" if night.has_several_testbeds else text


def is_confirmed_late(incident: Incident, night: date) -> bool:
    return incident.kind == "regression" and incident.opened_on < night == incident.confirmed_on


def _by_metric(incident: Incident) -> list[list[AffectedSeries]]:
    """The incident's series, the largest change first, in a group for each metric."""
    groups: dict[tuple[str, str | None], list[AffectedSeries]] = {}
    for series in largest_first(incident):
        assert series.metric is not None
        groups.setdefault((series.metric.name, units.kind(series.metric.unit)), []).append(series)
    return list(groups.values())


def _change(incident: Incident, affected: Sequence[AffectedSeries], say: Phrases, quote: Quote) -> str:
    """What became of one metric, and in which cases."""
    way, words = _direction(incident, affected), _words(affected, say, quote)
    names = [quote(name) for name in dict.fromkeys(series.case for series in affected)]
    if len(names) == 1:
        what = say(f"story.{way}", who=names[0], **words)
    elif len(names) <= MOST_NAMED:
        what = say("story.among", what=say(f"story.{way}_bare", **words), who=say.join(names))
    else:
        total = max(incident.scope.cases, len(names))
        key = "story.in_some" if len(names) < total and not incident.scope.terms else "story.in_several"
        what = say(key, what=say(f"story.{way}_bare", **words), n=len(names), total=total)
        largest = _amount(affected[:1], say)
        if largest == words["amount"]:
            what = say("story.example", text=what, who=names[0])
        else:
            what = say("story.worst", text=what, who=names[0], amount=largest)
    return say("labelled", label=words["metric"], text=what) if way in ("slower", "faster") else what


def _words(affected: Sequence[AffectedSeries], say: Phrases, quote: Quote) -> dict[str, str]:
    return {"amount": _amount(affected, say), "metric": say.term("metric", affected[0].metric_name, quote)}


def _direction(incident: Incident, affected: Sequence[AffectedSeries]) -> str:
    """A speed gets slower or faster. Any other figure gets higher or lower."""
    metric = affected[0].metric
    assert metric is not None
    if units.kind(metric.unit) not in (None, "bytes") and metric.name != "prepare":
        return "slower" if incident.kind == "regression" else "faster"
    before, after = affected[0].levels
    return "higher" if after > before else "lower"


def _pattern(incident: Incident) -> str:
    """A pattern that matches all of the incident's cases, if words of their names single them out."""
    pattern = "*".join(["", *map(glob.escape, incident.scope.terms), ""])
    return pattern if all(name_matches(each.case, [pattern]) for each in incident.current) else "*"


def mark(incident: Incident) -> str:
    return "🔴" if incident.state == "open" else "🟡"


def paragraph(incident: Incident, report: NightReport, say: Phrases) -> str:
    """What happened, and under it a line each for where, why and what to do. The blamed lines come last."""
    is_open = incident.state == "open"
    sentences = [f"{mark(incident)} **{summary(incident, say)}**"]
    cases = len({series.case for series in incident.current})
    if MOST_NAMED < cases == incident.scope.cases and _pattern(incident) != "*":
        sentences.append(say("story.pattern", pattern=markdown.code(_pattern(incident))))
    if not is_open:
        sentences.append(say("story.suspected"))
    days = (report.night - incident.opened_on).days + 1
    sentences.append(say("story.age", id=number(incident, report.site_url), n=days))
    if is_confirmed_late(incident, report.night):
        sentences.append(say("story.confirmed_late", night=incident.opened_on))
    steps = _patch(incident, report.repo_url, say)
    steps += [
        say("story.close", id=incident.id),
        say("story.reproduce", command=markdown.code(command(incident))),
    ]
    return _with_lines(say("space").join(sentences), incident, steps, report.repo_url, say)


def for_draft(incident: Incident, issue: int, repo_url: str, say: Phrases) -> str:
    """The body of the pull request that holds the incident's patch."""
    assert incident.finding is not None and incident.finding.patch is not None
    lead = say("patch.lead", text=summary(incident, say), id=incident.id, issue=issue)
    tried = narrowed_text.about_patch(
        incident.finding.patch, finding_text.address(incident.finding, repo_url), say
    )
    steps = [tried, say("patch.untested"), say("story.reproduce", command=markdown.code(command(incident)))]
    return _with_lines(lead, incident, steps, repo_url, say)


def for_culprits_request(incident: Incident, issue: int, repo_url: str, say: Phrases) -> str:
    """A comment on the pull request that brought the culprit in."""
    lead = say("story.to_request", text=summary(incident, say), id=incident.id, issue=issue)
    steps = [
        *_patch(incident, repo_url, say),
        say("story.reproduce", command=markdown.code(command(incident))),
    ]
    return _with_lines(lead, incident, steps, repo_url, say)


def _with_lines(lead: str, incident: Incident, steps: list[str], repo_url: str, say: Phrases) -> str:
    groups = (_where(incident, repo_url, say), _why(incident, repo_url, say), steps)
    blocks = [lead, "\n".join(f"- {say('space').join(each)}" for each in groups if each)]
    if diff := narrowed_text.diff_lines(incident.finding.narrowed if incident.finding else None):
        blocks.append(markdown.diff_block(diff))
    return "\n\n".join(blocks)


def _patch(incident: Incident, repo_url: str, say: Phrases) -> list[str]:
    finding = incident.finding
    if not (finding and finding.narrowed and finding.narrowed.patch):
        return []
    tried = narrowed_text.about_patch(finding.narrowed.patch, finding_text.address(finding, repo_url), say)
    return [tried, say("patch.untested"), say("patch.how", id=incident.id)] if finding.patch else [tried]


def evidence(incident: Incident, repo_url: str, say: Phrases) -> list[str]:
    """Sentences on the cause: the commits in question, the finding, and what else changed."""
    return [*_where(incident, repo_url, say), *_why(incident, repo_url, say)]


def _where(incident: Incident, repo_url: str, say: Phrases) -> list[str]:
    sentences = []
    good, bad = incident.good, incident.bad
    finding = incident.finding or Finding()
    if incident.ran_the_same_code:
        sentences.append(say("story.same_commit", commit=markdown.commit(bad.sha, repo_url)))
    elif good and good.sha != bad.sha and not finding.culprits and incident.cause != "machine":
        sentences.append(_commits_in_question(incident, good, repo_url, say))
    return sentences + finding_text.where(finding, repo_url, say)


def _why(incident: Incident, repo_url: str, say: Phrases) -> list[str]:
    finding = incident.finding or Finding()
    sentences = finding_text.why(finding, say)
    if superseded := sorted({each.case for each in incident.live if each.superseded}):
        sentences.append(say("story.superseded", who=say.join(map(markdown.text, superseded), MOST_NAMED)))
    largest = max(incident.current, key=lambda each: each.size)
    if largest.is_collapse and not largest.output:
        sentences.append(say("story.collapse"))
    if largest.metric and largest.metric.unit and _is_one_tick(*largest.levels):
        tick = abs(largest.levels.after - largest.levels.before)
        sentences.append(say("story.one_tick", tick=say.amount(round(tick, 9), largest.metric.unit)))
    told = (
        (MAIN_COMMIT, SUITE_COMMIT)
        if finding.ends.suites_url is not None and finding.culprits
        else (MAIN_COMMIT,)
    )
    if differences := [
        (name, *map(markdown.short, (old, new))) if name == SUITE_COMMIT else (name, old, new)
        for name, old, new in incident.differences
        if name not in told
    ]:
        changes = (
            f"{say.term('fact', name)} {markdown.code(old)} → {markdown.code(new)}"
            for name, old, new in differences
        )
        sentences.append(say("story.also_changed", changes=say("comma").join(changes)))
    if others := package_text.unmentioned(incident):
        sentences.append(say("package.also", packages=package_text.changes(others, say)))
    if finding.outcome == "machine" and not (differences or incident.packages or finding.packages):
        sentences.append(say("finding.nothing_differs"))
    if finding.fix and incident.state == "recovered":
        sentences += _credit(finding.fix, repo_url, say)
    return sentences


def _is_one_tick(before: float, after: float) -> bool:
    """Whether the two differ by one in their last digit, as 12 and 13 or 0.5 and 0.6 do."""
    old, new = (Decimal(f"{level:.12g}") for level in (before, after))
    places = max(0, *(-int(each.normalize().as_tuple().exponent) for each in (old, new)))
    return abs(new - old) == Decimal(10) ** -places


def _commits_in_question(incident: Incident, good: Place, repo_url: str, say: Phrases) -> str:
    """For nightly wheels they are those of main, since each wheel's own commit is a squashed one."""
    bad = incident.bad
    for name, old, new in incident.differences:
        if name == MAIN_COMMIT and is_sha(old) and is_sha(new):
            return say("story.commits", commits=markdown.commit_range(old, new, repo_url))
    if same_commit(bad.parent, good.sha):
        commit = markdown.commit_range(good.sha, bad.sha, repo_url, label=markdown.short(bad.sha))
        return say("story.commit", commit=commit)
    return say("story.commits", commits=markdown.commit_range(good.sha, bad.sha, repo_url))


def endings(incident: Incident, report: Night, say: Phrases) -> list[str]:
    """A line for each way in which the incident, or some of its cases, came to an end on this night."""
    night, repo_url = report.night, report.repo_url

    def who(ending: Ending, on: date | None = night) -> str:
        names = {each.case for each in incident.affected if (each.ended_on, each.ending) == (on, ending)}
        return say.join(map(markdown.text, sorted(names)), 4)

    finding = incident.finding or Finding()
    is_news = incident.confirmed_on == night or (finding.settled_on == night and finding.culprits)
    if incident.kind == "rounding":
        told = [summary(incident, say), *evidence(incident, repo_url, say), say("output.moves_on")]
        return [say("space").join(told)] if is_news and not incident.is_retracted else []
    if incident.kind == "improvement":
        # A gain that began on earlier nights is no good news of a series that is worse again tonight.
        worse = report.worse.keys() - report.worse_earlier
        better = tuple(
            each
            for each in incident.current
            if each.metric and SeriesKey(incident.machine, each.bench_case, each.metric) not in worse
        )
        if not is_news or incident.is_retracted or not better:
            return []
        gain = say("story.improved", text=summary(replace(incident, affected=better), say))
        return [say("space").join([gain, *_credit(finding, repo_url, say)])]
    if incident.state == "accepted" or incident.ending == "dismissed":
        line = say(
            f"story.{incident.state}",
            id=incident.id,
            text=summary(incident, say),
            note=markdown.code(incident.note),
        )
        return (
            [say("space").join([line, *decision_text.signed(incident.signature, say)])]
            if incident.closed_on == night
            else []
        )
    if incident.is_retracted:
        return [retraction(incident, say)] if incident.closed_on == night else []
    lines = []
    if who("refuted") and not incident.is_of_outputs:  # That is how the tracker learns what chance does.
        lines.append(say("finding.gone", who=who("refuted")))
    fix = finding.fix if finding.fix and incident.state == "recovered" else Finding()
    recovered = who("recovered", incident.closed_on if fix.settled_on == night and fix.culprits else night)
    if recovered and incident.confirmed_on:
        told = [say("story.recovered", id=incident.id, who=recovered), *_credit(fix, repo_url, say)]
        lines.append(say("space").join(told))
    if who("unmeasured"):
        lines.append(say("story.unmeasured", id=incident.id, who=who("unmeasured")))
    return lines


def _credit(finding: Finding, repo_url: str, say: Phrases) -> list[str]:
    """Good news gets its cause where one was found, and no account of a search that found none."""
    has_cause = finding.culprits or finding.outcome == "machine" or finding.blamed_packages
    return finding_text.sentences(finding, repo_url, say) if has_cause else []


def to_author(incident: Incident, culprit: Culprit, login: str, repo_url: str, say: Phrases) -> str:
    commit = markdown.commit(culprit.sha, finding_text.address(incident.finding or Finding(), repo_url))
    return say("story.to_author", login=login, commit=commit, id=incident.id, text=summary(incident, say))


def for_chat(incident: Incident, report: NightReport, say: Phrases) -> str:
    """Plain text, since each service has a Markdown of its own."""
    told = [summary(incident, say, markdown.one_line), say("story.number", id=incident.id)]
    for culprit in incident.finding.culprits if incident.finding else ():
        told.append(
            say(
                "story.culprit",
                commit=markdown.short(culprit.sha),
                subject=markdown.one_line(culprit.subject),
            )
        )
    link = links.incident(report.site_url, incident.id)
    return say("space").join(filter(None, [*told, link])).replace("@", "@\u200b").replace("<", "<\u200b")


def retraction(incident: Incident, say: Phrases) -> str:
    claim = summary(incident, say)
    return say(
        "story.retracted", id=incident.id, night=incident.closed_on, text=claim, why=why_closed(incident, say)
    )


def state_in_full(incident: Incident) -> str:
    """The state. Since `dismissed` alone reads as a false alarm, any other reason for it is added."""
    if incident.ending == "unmeasured":
        return "no longer measured"
    is_plain = incident.state != "dismissed" or incident.ending in ("passed", "refuted", "dismissed")
    return incident.state if is_plain else f"{incident.state} ({incident.ending})"


def why_closed(incident: Incident, say: Phrases) -> str:
    """Why a dismissed incident was closed."""
    return say(f"ending.{incident.ending}", id=incident.merged_into)


def _failures(affected: Sequence[AffectedSeries], say: Phrases, quote: Quote) -> list[str]:
    """A clause for each way of failing. Cases that keep failing are grouped by how long they have."""
    groups: dict[tuple[str, int], list[str]] = {}
    for series in affected:
        how = _how_it_fails(series)
        nights = series.nights if how == "failing" else 0
        groups.setdefault((how, nights), []).append(series.case)
    return [
        say(f"story.{how}", who=say.join(map(quote, sorted(names)), 4), n=len(names), nights=nights)
        for (how, nights), names in groups.items()
    ]


def _how_it_fails(series: AffectedSeries) -> str:
    if series.flaky:
        return "flaky"
    if series.ended_on:
        return "failed"
    if series.nights == 1:
        return "new"
    return "failing"


def _amount(affected: Sequence[AffectedSeries], say: Phrases) -> str:
    """How large the change is: in percent, unless points or an amount such as 300 MiB say it better."""
    metric = affected[0].metric
    assert metric is not None
    levels = [series.levels for series in affected if series.metric == metric]
    steps = sorted(abs(after - before) for before, after in levels)
    if metric.unit == "%":
        return say("story.points", n=markdown.number(median(steps)))
    lower_quartile, upper_quartile = steps[len(steps) // 4], steps[len(steps) * 3 // 4]
    are_alike = len(steps) == 1 or upper_quartile < 2 * lower_quartile
    if (units.kind(metric.unit) == "bytes" and are_alike) or not affected[0].before:
        amount = say.amount(float(f"{median(steps):.2g}"), metric.unit)
        return say("story.about", amount=amount)
    sizes = [100 * series.size for series in affected]
    smallest, largest = _rounded_percent(min(sizes)), _rounded_percent(max(sizes))
    return f"{smallest}%" if smallest == largest else f"{smallest}–{largest}%"


def _rounded_percent(percent: float) -> str:
    return f"{percent:.0f}" if percent >= 10 else f"{percent:.1f}"


def command(incident: Incident) -> str:
    """The command with which a reader can see the incident for themselves."""
    names = sorted({series.case for series in incident.current})
    cases = names[0] if len(names) == 1 else _pattern(incident)
    has_culprit = bool(incident.finding and incident.finding.culprits)
    is_one_revision = incident.good is not None and incident.good.sha == incident.bad.sha and not has_culprit
    if incident.good is None or incident.cause == "machine" or is_one_revision:
        return shlex.join(["tracker", "history", cases])
    # The cases' steps may lie a commit apart, and the command is to show the one that the summary names.
    worst = max(incident.current, key=lambda series: series.size)
    good, bad = (worst.good or incident.good).sha, worst.bad.sha
    if incident.finding and incident.finding.culprits:
        culprit = incident.finding.culprits[0]
        good, bad = culprit.versions or (culprit.parent, culprit.sha)
        cases = incident.finding.sought.case
    words = ["tracker", "compare", markdown.short(good), markdown.short(bad)]
    if incident.cause == "code":
        words.append("--measure")
    if cases != "*":
        words += ["--only", cases]
    return shlex.join(words)
