"""Search for one incident's commit, because someone has asked."""

from tracker.context import Context
from tracker.domain.findings import Finding
from tracker.domain.progress import Progress
from tracker.errors import TrackerError
from tracker.history import History
from tracker.investigate import fixes, investigation


def search(
    history: History, number: int, progress: Progress, again: bool = False, is_gain: bool = False
) -> Finding:
    """It goes on with the night's search. The answer is kept, and shows in the latest night's report."""
    incident = history.incident(number)
    history = history.on(incident.line)
    context = Context(history.settings, progress, is_backfill=incident.bad in history.backfilled())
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
        raise TrackerError(f"Incident {number} is on {incident.testbed}, and this is {here}. Run it there.")
    found = investigation.investigate(history, context, history.nights()[-1], [incident], anew=again)
    return [finding for each, finding in found if each.id == incident.id][-1]
