"""A finding comes from one case. See whether it also holds for each other case of the incident."""

from tracker.domain.findings import Finding
from tracker.domain.incidents import AffectedSeries, Incident
from tracker.investigate.target import Target
from tracker.investigate.trials import TrialLog

MOST_TRIALS = 3  # of a commit; the first is usually enough


def unchecked(incident: Incident, finding: Finding) -> list[AffectedSeries]:
    """The incident's cases that have not yet been measured at the cause that the finding names."""
    blames_machine = finding.outcome == "machine" and finding.good != finding.bad
    if not finding.culprits and not blames_machine:
        return []
    known = {finding.case, *finding.alike, *finding.apart}
    return [series for series in incident.current if series.case not in known]


def check(log: TrialLog, series: AffectedSeries) -> None:
    if _holds(log, series, trials=1) or _holds(log, series, MOST_TRIALS):
        log.update(alike=(*log.finding.alike, series.case))
    else:
        log.update(apart=(*log.finding.apart, series.case))


def _holds(log: TrialLog, series: AffectedSeries, trials: int) -> bool:
    """Whether the case makes at least half of its step where the finding puts the cause."""
    finding, target = log.finding, Target(series.bench_case, series.metric, is_gain=log.finding.is_gain)
    before, after = series.levels

    def level(sha: str) -> float | None:
        log.repeat(target, sha, "vouch", trials)
        return log.level(target, sha, "vouch")

    def has_moved(old: float | None, new: float | None, share: float) -> bool:
        """Nothing is blamed for a case that cannot be measured there."""
        if old is None or new is None:
            return False
        return target.sign * (new - old) >= share * abs(after - before) / 2

    if not finding.culprits:
        return has_moved(before, level(finding.good), share=1)
    whole = sum(abs(each.after - each.before) for each in finding.culprits) or 1
    return any(
        has_moved(level(each.parent), level(each.sha), share=abs(each.after - each.before) / whole)
        for each in finding.culprits
    )
