"""What measuring again showed, in words."""

import re
from collections.abc import Sequence

from tracker.domain.findings import OUTSIDE, Culprit, Finding, SearchVerdict
from tracker.report import markdown, package_text, why_text
from tracker.report.markdown import Quote
from tracker.report.phrases import Phrases
from tracker.report.terminal.columns import aligned


def pull_request(subject: str) -> int | None:
    """The pull request that GitHub or Gitea names in the subject of a merged or squashed commit."""
    match = re.search(r"^Merge pull request #(\d+)\b|\(#(\d+)\)(?: from \S+ into \S+)?\s*$", subject)
    return int(match[1] or match[2]) if match else None


def address(finding: Finding, repo_url: str) -> str:
    """That of the repository which holds the finding's commits."""
    return repo_url if finding.suites_url is None else finding.suites_url


def sentences(finding: Finding, repo_url: str, say: Phrases) -> list[str]:
    repo_url = address(finding, repo_url)
    found = [benchmark_changed(files, say)] if (files := _benchmark_files(finding)) else []
    found += [_culprit(each, finding, repo_url, say) for each in finding.culprits]
    if finding.outcome == "machine" and finding.good != finding.bad and not _blames_a_package(finding):
        key = "machine_gain" if finding.is_gain else "machine" if finding.metric else "machine_failure"
        found.append(say(f"finding.{key}", commit=markdown.commit(finding.good, repo_url)))
    elif finding.outcome in ("code", "persists") and not found and finding.obstacle != "unrepeatable":
        found.append(
            say(f"finding.{finding.outcome}" if finding.verdict != "no_change" else "finding.no_change")
        )
    found += package_text.sentences(finding, say)
    if finding.machine_too and not finding.is_gain:
        found.append(say("finding.machine_too"))
    if finding.remaining and finding.remaining != (finding.good, finding.bad):
        good, bad = finding.remaining
        found.append(say("finding.narrowed", commits=markdown.commit_range(good, bad, repo_url)))
    if finding.obstacle:
        found.append(say(f"obstacle.{finding.obstacle}"))
    found += _why(finding, say, markdown.code)
    if finding.operators:
        grown = (
            say(
                "finding.operator",
                name=say("finding.outside") if each.name == OUTSIDE else markdown.code(each.name),
                before=say.amount(each.before_ms, "ms"),
                after=say.amount(each.after_ms, "ms"),
            )
            for each in finding.operators
        )
        found.append(say("finding.operators", operators=say("semicolon").join(grown)))
    return found


def benchmark_changed(files: Sequence[str], say: Phrases, code: Quote = markdown.code) -> str:
    return say("finding.benchmark", files=say.join(map(code, files), 4))


def _benchmark_files(finding: Finding) -> list[str]:
    return sorted({file for culprit in finding.culprits for file in culprit.benchmark_files})


def _blames_a_package(finding: Finding) -> bool:
    return finding.packages is not None and bool(finding.packages.blamed)


def _why(finding: Finding, say: Phrases, code: Quote) -> list[str]:
    if finding.explanations:
        clauses = (why_text.explanation(each, say, code) for each in finding.explanations)
        return [say("finding.why", clauses=say("semicolon").join(clauses))]
    if finding.counts:
        return [say("finding.counts", counts=why_text.counts(finding.counts, say))]
    return [say("finding.nothing_stands_out")] if finding.is_profiled and not finding.operators else []


def _culprit(culprit: Culprit, finding: Finding, repo_url: str, say: Phrases) -> str:
    remarks = []
    if finding.metric:
        remarks.append(markdown.change(culprit.before, culprit.after))
    if number := pull_request(culprit.subject):
        link = markdown.link(markdown.code(f"#{number}"), f"{repo_url}/pull/{number}" if repo_url else "")
        remarks.append(say("finding.pull_request", number=link))
    if culprit.author:
        remarks.append(say("finding.author", name=markdown.code(culprit.author[:80])))
    if culprit.on_main:
        good, bad = culprit.on_main
        remarks.append(say("finding.on_main", commits=markdown.commit_range(good, bad, repo_url)))
    key = "finding.gain" if finding.is_gain else "finding.culprit"
    return say(
        f"{key}_with" if remarks else key,
        # A nightly wheel's own commit is a squashed one, which tells a reader nothing.
        commit=markdown.commit(culprit.sha, "" if culprit.on_main else repo_url),
        subject=markdown.code(culprit.subject[:200]),
        remarks=say("comma").join(remarks),
    )


def verdict(finding: Finding) -> SearchVerdict:
    """The search's verdict. If there was no search, it follows from the outcome."""
    if finding.verdict:
        return finding.verdict
    return "no_change" if finding.outcome in ("gone", "machine") else "inconclusive"


def unsettled_range(finding: Finding) -> tuple[str, str] | None:
    """The good and the bad end of the commits among which a culprit may still lie."""
    if finding.remaining:
        good, bad = finding.remaining
        return good, bad
    if verdict(finding) == "inconclusive":
        return finding.good, finding.bad
    return None


def as_text(finding: Finding, say: Phrases) -> str:
    heading = f"{verdict(finding)}, after {len(finding.trials)} trials"
    if finding.case:
        heading += f" of {finding.case}"
    lines = [heading]
    if files := _benchmark_files(finding):
        lines.append("  " + benchmark_changed(files, say, markdown.one_line))
    failure = "passes" if finding.is_gain else "fails"
    if finding.is_output:
        failure = "changes the output"
    for each in finding.culprits:
        change = f"{finding.metric} {markdown.change(each.before, each.after)}" if finding.metric else failure
        lines.append(f"  {each.sha}  {change}  {markdown.one_line(each.subject)}")
        if each.on_main:
            lines.append(f"  On main: {'...'.join(each.on_main)}")
    if finding.outcome == "machine" and not _blames_a_package(finding):
        lines.append("  The older commit now measures the same, so the machine is the cause.")
    told = [*package_text.sentences(finding, say, markdown.one_line), *_why(finding, say, markdown.one_line)]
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
    if finding.operators:
        rows = [[o.name, f"{o.before_ms:.3f}", f"{o.after_ms:.3f}", ""] for o in finding.operators]
        lines += ["", aligned([["operator", "before, ms", "after, ms", ""], *rows], left=1)]
    return "\n".join([*lines, *(f"  Trace, beside the database: {path}" for path in finding.traces)])
