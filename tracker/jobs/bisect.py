"""`tracker bisect`: for an incident, or between any two commits."""

from tracker.config.settings import Settings
from tracker.context import Context
from tracker.domain.findings import Finding
from tracker.domain.progress import Progress
from tracker.errors import TrackerError
from tracker.history import History
from tracker.investigate import commit_range, fixes, investigation


def bisect_incident(
    settings: Settings, number: int, again: bool, is_gain: bool, progress: Progress
) -> Finding:
    """It goes on with the night's search. The answer is kept, and shows in the latest night's report."""
    context = Context(settings, progress)
    with History.open(settings) as history:
        incident = history.incident(number)
        finding = incident.finding
        if is_gain and incident.kind != "improvement":
            if incident.state != "recovered":
                raise TrackerError(f"Incident {number} has not recovered. Leave out --improvement.")
            if finding and finding.fix and not fixes.is_due(incident) and not again:
                return finding.fix
        elif finding and investigation.is_settled(incident) and not again:
            return finding
        elif not incident.is_active:
            raise TrackerError(
                f"Incident {number} is {incident.state}. Use --good and --bad to search its commits."
            )
        if incident.fingerprint and incident.machine != context.testbed:
            here = context.testbed.name
            raise TrackerError(
                f"Incident {number} is on {incident.testbed}, and this is {here}. Run it there."
            )
        found = investigation.investigate(history, context, history.nights()[-1], [incident], anew=again)
        return [finding for each, finding in found if each.id == incident.id][-1]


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
