"""What measuring again showed, in words."""

import re
from collections.abc import Sequence

from tracker.domain.findings import Culprit, Finding, Operator, Range, Sought
from tracker.domain.outputs import LOSS
from tracker.report import markdown, narrowed_text, output_text, package_text, why_text
from tracker.report.markdown import Quote
from tracker.report.phrases import Phrases
from tracker.report.terminal.columns import aligned


def pull_request(subject: str) -> int | None:
    """The pull request that GitHub or Gitea names in the subject of a merged or squashed commit."""
    match = re.search(r"^Merge pull request #(\d+)\b|\(#(\d+)\)(?: from \S+ into \S+)?\s*$", subject)
    return int(match[1] or match[2]) if match else None


def address(finding: Finding, repo_url: str) -> str:
    """That of the repository which holds the finding's commits."""
    return repo_url if finding.ends.suites_url is None else finding.ends.suites_url


def sentences(finding: Finding, repo_url: str, say: Phrases) -> list[str]:
    return [*where(finding, repo_url, say), *why(finding, say)]


def where(finding: Finding, repo_url: str, say: Phrases) -> list[str]:
    """The commits, lines or packages that are the cause, or how far the search for them has got."""
    repo_url = address(finding, repo_url)
    found = [_culprit(each, finding, repo_url, say) for each in finding.culprits]
    found[1:1] = narrowed_text.sentences(finding, repo_url, say)
    if finding.outcome == "machine" and finding.ends.good != finding.ends.bad and not finding.blamed_packages:
        found.append(
            say(_machine_phrase(finding.sought), commit=markdown.commit(finding.ends.good, repo_url))
        )
    elif finding.outcome in ("code", "persists") and not found and finding.obstacle != "unrepeatable":
        found.append(
            say(f"finding.{finding.outcome}" if finding.verdict != "no_change" else "finding.no_change")
        )
    found += package_text.sentences(finding, say)
    if finding.confirmation.machine_too and not finding.sought.is_gain:
        found.append(say("finding.machine_too"))
    if finding.remaining and finding.remaining != (finding.ends.good, finding.ends.bad):
        good, bad = finding.remaining
        found.append(say("finding.narrowed", commits=markdown.commit_range(good, bad, repo_url)))
    if finding.obstacle:
        found.append(say(f"obstacle.{finding.obstacle}"))
    return found


def _machine_phrase(sought: Sought) -> str:
    if sought.is_gain:
        return "finding.machine_gain"
    if sought.is_output:
        return "finding.machine_output"
    return "finding.machine" if sought.metric else "finding.machine_failure"


def why(finding: Finding, say: Phrases) -> list[str]:
    found = _why(finding, say, markdown.code)
    if operators := _operators(finding):
        found.append(why_text.operators(operators, say))
    if files := _benchmark_files(finding):
        found.append(benchmark_changed(files, say))
    return found


def benchmark_changed(files: Sequence[str], say: Phrases, code: Quote = markdown.code) -> str:
    return say("finding.benchmark", files=say.join(map(code, files), 4))


def _benchmark_files(finding: Finding) -> list[str]:
    return sorted({file for culprit in finding.culprits for file in culprit.benchmark_files})


def _operators(finding: Finding) -> tuple[Operator, ...]:
    return finding.profiles.operators if finding.profiles else ()


def _why(finding: Finding, say: Phrases, code: Quote) -> list[str]:
    if finding.divergence:
        return [output_text.divergence(finding.divergence, say, code)]
    if finding.explanations:
        return [say("finding.why", clauses=why_text.clauses(finding.explanations, say, code))]
    if finding.counts:
        return [say("finding.counts", counts=why_text.counts(finding.counts, say))]
    profiles = finding.profiles
    was_looked_at = profiles and profiles.explanations is not None
    return [say("finding.nothing_stands_out")] if was_looked_at and not _operators(finding) else []


def _culprit(culprit: Culprit, finding: Finding, repo_url: str, say: Phrases) -> str:
    remarks = []
    if finding.sought.metric and not finding.sought.is_output:
        change = markdown.change(culprit.before, culprit.after)
        remarks.append(say("finding.own_step", change=change) if len(finding.culprits) > 1 else change)
    if number := pull_request(culprit.subject):
        link = markdown.link(markdown.code(f"#{number}"), f"{repo_url}/pull/{number}" if repo_url else "")
        remarks.append(say("finding.pull_request", number=link))
    if culprit.author and not (culprit is finding.culprits[0] and narrowed_text.is_inside(finding)):
        remarks.append(say("finding.author", name=markdown.code(culprit.author[:80])))
    if culprit.on_main:
        good, bad = culprit.on_main
        remarks.append(say("finding.on_main", commits=markdown.commit_range(good, bad, repo_url)))
    key = "finding.gain" if finding.sought.is_gain else "finding.culprit"
    key = "finding.rounding" if finding.is_rounding else key
    return say(
        f"{key}_with" if remarks else key,
        # A nightly wheel's own commit is a squashed one, which tells a reader nothing.
        commit=markdown.commit(culprit.sha, "" if culprit.on_main else repo_url),
        subject=markdown.code(culprit.subject[:200]),
        remarks=say("comma").join(remarks),
    )


def unsettled_range(finding: Finding) -> Range | None:
    """The commits among which a culprit may still lie."""
    if finding.remaining or finding.verdict != "inconclusive":
        return finding.remaining
    return Range(finding.ends.good, finding.ends.bad)


def as_text(finding: Finding, say: Phrases) -> str:
    heading = f"{finding.verdict}, after {len(finding.plain_trials)} trials"
    if finding.sought.case:
        heading += f" of {finding.sought.case}"
    lines = [heading]
    if files := _benchmark_files(finding):
        lines.append("  " + benchmark_changed(files, say, markdown.one_line))
    failure = "passes" if finding.sought.is_gain else "fails"
    if finding.sought.is_output:
        failure = "changes the loss" if finding.sought.metric == LOSS else "changes the output"
        failure = "only rounds differently" if finding.is_rounding else failure
    for each in finding.culprits:
        change = (
            f"{finding.sought.metric} {markdown.change(each.before, each.after)}"
            if finding.sought.metric and not finding.sought.is_output
            else failure
        )
        lines.append(f"  {each.sha}  {change}  {markdown.one_line(each.subject)}")
        if each.on_main:
            lines.append(f"  On main: {'...'.join(each.on_main)}")
    if finding.outcome == "machine" and not finding.blamed_packages:
        lines.append("  The older commit now measures the same, so the machine is the cause.")
    told = narrowed_text.sentences(finding, "", say, markdown.one_line)
    told += [*package_text.sentences(finding, say, markdown.one_line), *_why(finding, say, markdown.one_line)]
    lines += [f"  {sentence}" for sentence in told]
    if ends := unsettled_range(finding):
        good, bad = ends
        lines.append(f"  Not settled: {markdown.short(good)}..{markdown.short(bad)}")
    if finding.obstacle == "budget":
        lines.append("  The budget ran out; raise --budget-s.")
    elif finding.obstacle == "busy":
        lines.append("  The GPU stayed busy; run it again when it is free.")
    elif finding.obstacle:
        lines.append("  " + say(f"obstacle.{finding.obstacle}"))
    if operators := _operators(finding):
        rows = [[o.name, f"{o.before_ms:.3f}", f"{o.after_ms:.3f}", ""] for o in operators]
        lines += ["", aligned([["operator", "before, ms", "after, ms", ""], *rows], left=1)]
    if finding.profiles:
        lines += [f"  Trace, beside the database: {path}" for path in finding.profiles.traces]
    return "\n".join(lines)
