"""Which commits to measure again, given what differs between a good night and a bad one."""

from dataclasses import replace
from pathlib import Path

from tracker.context import Context
from tracker.domain.findings import Finding
from tracker.domain.incidents import Differences
from tracker.domain.results import SUITE_COMMIT, SUITE_EDITS
from tracker.domain.shas import is_sha
from tracker.measure.revisions.overlay import SOURCE


def first(context: Context, revisions: Finding, differences: Differences) -> Finding:
    """`revisions` names those of the two nights. The suites' own commits go first, where they have moved."""
    moved = {name: (old, new) for name, old, new in differences}
    good, bad = moved.get(SUITE_COMMIT, ("", ""))
    if context.suites_repository and is_sha(good) and is_sha(bad):
        return replace(revisions, good=good, bad=bad, suites_url=context.suites_repository.web_address())
    is_edited = SUITE_EDITS in moved or SUITE_COMMIT in moved
    if "workload" in moved and not _commits_change_code(context, revisions):
        is_edited = True
    return replace(revisions, has_untried_edits=is_edited)


def after_the_suites(revisions: Finding, of_suites: Finding, differences: Differences) -> Finding | None:
    """What is left to try once the suites' commits have been confirmed, or not. It is None if nothing is."""
    has_edits = any(name == SUITE_EDITS for name, _, _ in differences)
    if of_suites.outcome in ("code", "flaky") or (revisions.good == revisions.bad and not has_edits):
        return None
    are_cleared = of_suites.outcome in ("machine", "gone")
    return replace(revisions, has_untried_edits=has_edits or not are_cleared)


def _commits_change_code(context: Context, revisions: Finding) -> bool:
    source, good, bad = context.source, revisions.good, revisions.bad
    changed = source.changed_files(good, bad) if good and source.find(good) and source.find(bad) else []
    return any(Path(file).suffix in (*SOURCE, ".yaml", ".yml") for file in changed)
