"""A change in what cases compute, in words."""

import shlex
from collections import defaultdict
from collections.abc import Iterator

from tracker.domain.night import Night
from tracker.domain.outputs import OutputChange
from tracker.report import markdown
from tracker.report.phrases import Phrases


def lines(report: Night, say: Phrases) -> Iterator[str]:
    """One for each range of commits, and one for the cases whose output always changes."""
    by_range: defaultdict[tuple[str, str], list[OutputChange]] = defaultdict(list)
    for change in report.outputs:
        if not change.is_habit:
            by_range[change.good, change.bad].append(change)
    for (good, bad), changes in by_range.items():
        who = say.join((markdown.text(each.case) for each in changes), 4)
        if good == bad:
            yield say("output.same_commit", who=who)
        else:
            commits = markdown.commit_range(good, bad, report.repo_url)
            command = markdown.code(shlex.join(changes[0].bisect_command))
            yield say("output.changed", who=who, commits=commits, command=command)
    if habitual := sorted({each.case for each in report.outputs if each.is_habit}):
        yield say("output.habit", who=say.join(map(markdown.text, habitual), 4))
