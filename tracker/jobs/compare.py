"""`tracker compare`: two commits side by side, from the database or measured now."""

from collections.abc import Sequence

from tracker.config.settings import Settings
from tracker.context import Context
from tracker.domain.comparison import Comparison
from tracker.domain.progress import Progress
from tracker.errors import TrackerError
from tracker.history import History, lookup
from tracker.investigate import pairs


def from_database(settings: Settings, base: str, head: str, only: Sequence[str]) -> lookup.TwoCommits:
    with History.open(settings) as history:
        return lookup.two_commits(history, base, head, only)


def measure(
    settings: Settings, base_ref: str, head_ref: str, only: Sequence[str], progress: Progress
) -> Comparison:
    context = Context(settings, progress)
    base, head = context.source.resolve(base_ref), context.source.resolve(head_ref)
    found = pairs.measure_in_turns(context, base, head, only)
    if not any(row.metric or row.reason for row in found.rows):
        raise TrackerError("Nothing was measured on both commits. Check --only, or raise --budget-s.")
    return found
