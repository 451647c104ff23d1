"""Find the commit that ended an incident."""

from dataclasses import replace
from datetime import date
from itertools import pairwise

from tracker.analysis.series import SeriesTable
from tracker.domain.findings import Finding
from tracker.domain.incidents import AffectedSeries, Differences, Incident
from tracker.domain.results import Status
from tracker.domain.series import CaseKey, SeriesKey
from tracker.history import History
from tracker.investigate import pick_case, search, suspects
from tracker.investigate.runner import CommitRunner, PutOff
from tracker.investigate.target import Target
from tracker.investigate.trials import TrialLog


def is_due(incident: Incident) -> bool:
    """Whether readers were told of it, it has recovered, and no finished search is about that recovery."""
    finding, closed_on = incident.finding or Finding(), incident.closed_on
    if incident.kind == "improvement" or incident.state != "recovered" or not closed_on:
        return False
    if not incident.confirmed_on or all(series.flaky for series in incident.current):
        return False
    return not (finding.fix and finding.fix.settled_on and finding.fix.settled_on >= closed_on)


def find(
    history: History, runner: CommitRunner, night: date, incident: Incident, anew: bool = False
) -> Finding:
    """The search is kept inside the incident's own finding, after every trial."""
    source, names = runner.context.source, {series.case for series in incident.current}
    table = history.table(incident.closed_on or night, night, lambda name: name in names)
    series = pick_case.clearest_first(history, table, incident, night)[0]
    old, new, differences = _recovery(table, incident, series)
    fix = Finding(case=series.case, metric=series.metric_name, is_gain=True)
    fix = replace(fix, good=source.find(old) or old, bad=source.find(new) or new)
    if fix.good == fix.bad:
        fix = suspects.first(runner.context, fix, differences)
    good, bad = fix.good, fix.bad
    whole = incident.finding or Finding(good=incident.good.sha if incident.good else "", bad=incident.bad.sha)
    if whole.fix and not anew and (whole.fix.case, whole.fix.good, whole.fix.bad) == (fix.case, good, bad):
        fix = replace(whole.fix, obstacle="")
    log = TrialLog(runner, fix, lambda own: history.file_finding(incident.id, night, replace(whole, fix=own)))
    before, after = series.levels
    try:
        if fix.has_untried_edits:
            log.change(obstacle="edited")
        elif good == bad:
            log.change(outcome="machine")
        elif obstacle := source.obstacle(good, bad):
            log.change(obstacle=obstacle)
        else:
            runner.progress.note(f"Looking for the commit that ended incident {incident.id}.")
            search.between_commits(
                log, Target(series.bench_case, series.metric, abs(after - before) / 2, True)
            )
        log.update(is_final=True, settled_on=night)
    except PutOff as why:
        log.update(obstacle=why.obstacle)
    return log.finding


def _recovery(table: SeriesTable, incident: Incident, series: AffectedSeries) -> tuple[str, str, Differences]:
    """The last commit that was measured as bad, the first that was back, and what else differs there.

    The two are alike if none was back.
    """
    marked: list[tuple[int, bool]] = []
    rows = table.points if series.metric else table.results
    if series.metric:
        number = table.series_numbers.get(SeriesKey(incident.machine, series.bench_case, series.metric))
        before, after = series.levels
        for row in () if number is None else rows.of(number):
            marked.append((row, abs(table.values[row] - after) < abs(table.values[row] - before)))
    else:
        number = table.case_numbers.get(CaseKey(incident.machine, series.bench_case))
        for row in () if number is None else rows.of(number):
            status = table.outcome(rows, row).status
            if status.is_failure or status is Status.OK:
                marked.append((row, status.is_failure))
    returns = [(old, new) for (old, was_bad), (new, is_bad) in pairwise(marked) if was_bad and not is_bad]
    if not returns:
        return incident.bad.sha, incident.bad.sha, ()
    old, new = returns[-1]
    return table.place(rows, old).sha, table.place(rows, new).sha, table.differences(rows, old, new)
