"""What measuring again showed, in words and as JSON."""

import re
from dataclasses import asdict

from tracker.domain.findings import OUTSIDE, Culprit, Finding
from tracker.report import markdown
from tracker.report.phrases import Phrases
from tracker.report.terminal.columns import aligned


def pull_request(subject: str) -> int | None:
    """As GitHub and Gitea write it into a merge or a squashed commit."""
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
    found += [say("finding.machine_too")] * finding.machine_too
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
    remarks = [markdown.change(culprit.before, culprit.after)] * bool(finding.metric)
    if number := pull_request(culprit.subject):
        link = markdown.link(markdown.code(f"#{number}"), repo_url and f"{repo_url}/pull/{number}")
        remarks.append(say("finding.pull_request", number=link))
    return say(
        "finding.culprit_with" if remarks else "finding.culprit",
        commit=markdown.commit(culprit.sha, repo_url),
        subject=markdown.code(culprit.subject[:200]),
        remarks=say("comma").join(remarks),
    )


def as_json(finding: Finding) -> dict[str, object]:
    verdict = finding.verdict or ("no_change" if finding.outcome in ("gone", "machine") else "inconclusive")
    remaining = finding.remaining or (finding.good, finding.bad) * (verdict == "inconclusive")
    return {
        "verdict": verdict,
        "culprit": finding.culprits[0].sha if finding.culprits else None,
        "culprits": [each.sha for each in finding.culprits],
        "steps": [asdict(each) | {"pull_request": pull_request(each.subject)} for each in finding.culprits],
        "range": dict(zip(("good", "bad"), remaining, strict=True)) if remaining else None,
        "outcome": finding.outcome,
        "obstacle": finding.obstacle or None,
        "case": finding.case or None,
        "metric": finding.metric or None,
        "trials": [asdict(each) for each in finding.trials],
        "operators": [asdict(each) for each in finding.operators],
        "traces": list(finding.traces),
    }


def as_text(finding: Finding, say: Phrases) -> str:
    facts = as_json(finding)
    lines = [
        f"{facts['verdict']}, after {len(finding.trials)} trials" + f" of {finding.case}" * bool(finding.case)
    ]
    for each in finding.culprits:
        change = f"{finding.metric} {markdown.change(each.before, each.after)}" if finding.metric else "fails"
        lines.append(f"  {each.sha}  {change}  {markdown.one_line(each.subject)}")
    if finding.outcome == "machine":
        lines.append("  The good commit is now just as bad, so the machine is the cause.")
    if isinstance(left := facts["range"], dict):
        lines.append(f"  Not settled: {markdown.short(left['good'])}..{markdown.short(left['bad'])}")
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
