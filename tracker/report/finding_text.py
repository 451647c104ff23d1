"""What measuring again showed, in words."""

import re

from tracker.domain.findings import OUTSIDE, Culprit, Finding, SearchVerdict
from tracker.report import markdown
from tracker.report.phrases import Phrases
from tracker.report.terminal.columns import aligned


def pull_request(subject: str) -> int | None:
    """The pull request that GitHub or Gitea names in the subject of a merged or squashed commit."""
    match = re.search(r"^Merge pull request #(\d+)\b|\(#(\d+)\)(?: from \S+ into \S+)?\s*$", subject)
    return int(match[1] or match[2]) if match else None


def sentences(finding: Finding, repo_url: str, say: Phrases) -> list[str]:
    found = [_culprit(each, finding, repo_url, say) for each in finding.culprits]
    if finding.outcome == "machine" and finding.good != finding.bad:
        key = "finding.machine" if finding.metric else "finding.machine_failure"
        found.append(say(key, commit=markdown.commit(finding.good, repo_url)))
    elif finding.outcome in ("code", "persists") and not found:
        found.append(
            say(f"finding.{finding.outcome}" if finding.verdict != "no_change" else "finding.no_change")
        )
    if finding.machine_too:
        found.append(say("finding.machine_too"))
    if finding.remaining and finding.remaining != (finding.good, finding.bad):
        good, bad = finding.remaining
        found.append(say("finding.narrowed", commits=markdown.commit_range(good, bad, repo_url)))
    if finding.obstacle:
        found.append(say(f"obstacle.{finding.obstacle}"))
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


def _culprit(culprit: Culprit, finding: Finding, repo_url: str, say: Phrases) -> str:
    remarks = []
    if finding.metric:
        remarks.append(markdown.change(culprit.before, culprit.after))
    if number := pull_request(culprit.subject):
        link = markdown.link(markdown.code(f"#{number}"), f"{repo_url}/pull/{number}" if repo_url else "")
        remarks.append(say("finding.pull_request", number=link))
    return say(
        "finding.culprit_with" if remarks else "finding.culprit",
        commit=markdown.commit(culprit.sha, repo_url),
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
    for each in finding.culprits:
        change = f"{finding.metric} {markdown.change(each.before, each.after)}" if finding.metric else "fails"
        lines.append(f"  {each.sha}  {change}  {markdown.one_line(each.subject)}")
    if finding.outcome == "machine":
        lines.append("  The good commit is now just as bad, so the machine is the cause.")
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
