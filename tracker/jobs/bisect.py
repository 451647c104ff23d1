"""`tracker bisect`: for an incident, or between any two commits."""

from tracker.config.settings import Settings
from tracker.context import Context
from tracker.domain.findings import Finding
from tracker.domain.progress import Progress
from tracker.errors import TrackerError
from tracker.history import History
from tracker.investigate import commit_range, on_request


def bisect_incident(
    settings: Settings, number: int, again: bool, is_gain: bool, progress: Progress
) -> Finding:
    with History.open(settings) as history:
        return on_request.search(history, number, progress, again, is_gain)


def bisect_range(
    settings: Settings,
    only: str,
    metric: str | None,
    good_ref: str,
    bad_ref: str,
    is_gain: bool,
    progress: Progress,
) -> Finding:
    context = Context(settings, progress)
    good, bad = context.source.resolve(good_ref).sha, context.source.resolve(bad_ref).sha
    if good == bad:
        raise TrackerError(f"--good and --bad are the same commit, {good[:7]}. Name an older one as --good.")
    return commit_range.search(context, only, metric, good, bad, is_gain)
