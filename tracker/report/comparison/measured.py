"""Two commits that were measured in turns: for a terminal, a script or a pull request."""

from collections import Counter

from tracker.domain import units
from tracker.domain.comparison import Compared, Comparison
from tracker.report import finding_text, markdown, output_text, package_text, why_text
from tracker.report.comment.tables import Table
from tracker.report.phrases import Phrases
from tracker.report.templates import Templates
from tracker.report.terminal.columns import aligned

# The words for a row, the worst first, each with the mark that it gets in a comment.
MARKS = {
    "failing": "🔴 ",
    "slower": "🔴 ",
    "worse": "🔴 ",
    "changed": "🔴 ",
    "unsure": "🟡 ",
    "faster": "🟢 ",
    "better": "🟢 ",
    "same": "",
    "rounding": "",
    "identical": "",
}


def as_text(comparison: Comparison) -> str:
    say = Phrases("en")  # --lang applies to the comment only.
    shas = [markdown.short(each.sha) for each in (comparison.base, comparison.head)]
    lines = [
        [row.case, row.metric.name if row.metric else "", *_figures(row, say), str(row.reason) or _word(row)]
        for row in comparison.rows
    ]
    table = aligned([["case", "metric", *shas, "change", "95% interval", ""], *lines], left=2)
    return "\n".join(
        [*caveats(comparison, say, markdown.one_line), table, *_why(comparison, say, markdown.one_line)]
    )


def _why(comparison: Comparison, say: Phrases, code: markdown.Quote) -> list[str]:
    """A paragraph for each figure that was profiled, and for each curve that differs."""
    found = []
    for row in comparison.rows:
        if row.output:
            found += output_text.compared(code(row.case), row.output, say, code)
        if row.profiles is None or row.metric is None:
            continue
        case, sentences = code(row.case), []
        if row.profiles.explanations:
            key = "why_memory" if units.kind(row.metric.unit) == "bytes" else "why_speed"
            clauses = why_text.clauses(row.profiles.explanations, say, code)
            sentences.append(say(f"measured.{key}", case=case, clauses=clauses))
        else:
            sentences.append(say("measured.nothing_stands_out", case=case))
        if row.profiles.operators:
            sentences.append(why_text.operators(row.profiles.operators, say, code))
        found.append(say("space").join(sentences))
    return found


def caveats(comparison: Comparison, say: Phrases, code: markdown.Quote) -> list[str]:
    """What a reader must know before the figures."""
    found = [say("measured.part", patterns=say.join(map(code, comparison.part)))] if comparison.part else []
    if comparison.benchmark_files:
        found.append(finding_text.benchmark_changed(comparison.benchmark_files, say, code))
    if comparison.merge_base:
        found.append(say("measured.behind", commit=code(markdown.short(comparison.merge_base))))
    if comparison.packages:
        found.append(say("package.compared", packages=package_text.changes(comparison.packages, say, code)))
    return found


def as_comment(comparison: Comparison, templates: Templates, is_pull_request: bool = False) -> str:
    say, url = templates.say, comparison.repo_url
    base, head = (markdown.commit(each.sha, url) for each in (comparison.base, comparison.head))
    if is_pull_request:
        base, head = say("measured.base", commit=base), say("measured.pull_request", commit=head)
    lines = [
        [
            markdown.text(row.case),
            say.term("metric", row.metric.name) if row.metric else "",
            *_figures(row, say),
            MARKS[_word(row)] + (say.reason(row.reason) or say(f"measured.{_word(row)}")),
        ]
        for row in comparison.rows
    ]
    header = [say("case"), "", base, head, say("measured.change"), say("measured.interval"), ""]
    words = set(map(_word, comparison.rows))
    mark = next((MARKS[word] or "🟢 " for word in MARKS if word in words), "🟡 ")
    machine = markdown.code(f"{comparison.testbed.name} ({comparison.testbed.fingerprint})")
    return templates.render(
        "comparison.md.j2",
        headline=mark + say("measured.headline", head=head, base=base, counts=tally(comparison, say)),
        caveats=caveats(comparison, say, markdown.code),
        results=Table("", header, lines),
        why=_why(comparison, say, markdown.code),
        machine=machine,
    )


def tally(comparison: Comparison, say: Phrases) -> str:
    counts = Counter(map(_word, comparison.rows))
    return say("pause").join(
        say("measured.count", n=counts[w], what=say(f"measured.{w}")) for w in MARKS if counts[w]
    )


def verdict(row: Compared) -> str:
    """For scripts. Whatever is worse is "slower" to them, even more memory."""
    words = {"worse": "slower", "better": "faster", "same": "same", None: "unsure"}
    return words[row.difference.verdict]


def _word(row: Compared) -> str:
    """The verdict for people."""
    if row.is_newly_failing:
        return "failing"
    if row.output and row.output.is_identical:
        return "identical"
    if row.output and row.output.degree:
        return "changed" if row.output.degree == "real" else row.output.degree
    if row.metric and units.kind(row.metric.unit) in (None, "bytes"):
        return row.difference.verdict or "unsure"
    return verdict(row)


def _figures(row: Compared, say: Phrases) -> list[str]:
    before, after = row.difference.before, row.difference.after
    if row.metric is None or before is None or after is None:
        return [say(f"status.{row.base_status}"), say(f"status.{row.head_status}"), "", ""]
    interval = " … ".join(markdown.change(before, before + each) for each in row.interval or ())
    unit = row.metric.unit
    return [say.amount(before, unit), say.amount(after, unit), markdown.change(before, after), interval]
