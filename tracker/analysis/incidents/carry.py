"""Take a regression along when its case gets a new version, parameter or `stat`, or new hardware."""

from dataclasses import replace

from tracker.analysis.incidents.activity import Activity
from tracker.domain.incidents import AffectedSeries, Incident


def carried(incident: Incident, activity: Activity, night: int) -> Incident:
    """Its levels are converted at a commit that both forms have measured.

    With no such commit, a change stays as it is and is marked. So a regression never ends by bookkeeping.
    """
    table = activity.table
    moves: dict[AffectedSeries, tuple[int, float | None]] = {}
    for change in incident.live:
        old, new = (
            activity.series_of(incident.machine, change),
            activity.successor(incident.machine, change, night),
        )
        if new is None:
            continue
        moves[change] = new, None
        # No ratio turns one curve into another.
        if old is not None and table.signs[old] == table.signs[new] and not change.output:
            moves[change] = new, table.ratio(old, new, night)
    if not moves:
        return incident
    # An incident has one machine, so it moves to another only as a whole.
    machines = {table.keys[new].testbed for new, ratio in moves.values() if ratio}
    is_whole = len(machines) == 1 and sum(bool(ratio) for _, ratio in moves.values()) == len(incident.live)
    machine = machines.pop() if is_whole else incident.machine
    affected, today = {each.key: each for each in incident.affected}, table.order.nights[night]
    for change, (new, ratio) in moves.items():
        key, (before, after) = table.keys[new], change.levels
        if ratio and key.testbed == machine:
            affected[change.key] = replace(change, ended_on=today, ending="carried", superseded=False)
            moved = replace(
                change,
                identity=key.case.identity,
                metric=key.metric,
                before=before * ratio,
                after=after * ratio,
                superseded=False,
            )
            affected[moved.key] = moved
        elif (incident.kind, incident.state) == ("regression", "open"):
            affected[change.key] = replace(change, superseded=True)
        else:
            affected[change.key] = replace(change, ended_on=today, ending="unmeasured")
    return replace(incident, fingerprint=machine.fingerprint, affected=tuple(affected.values()))
