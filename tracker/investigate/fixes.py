"""Find the commit that ended an incident."""

from dataclasses import replace
from datetime import date
from itertools import pairwise

from tracker.analysis.series import SeriesTable
from tracker.domain.findings import Ends, Finding
from tracker.domain.incidents import AffectedSeries, Differences, Incident
from tracker.domain.results import Status
from tracker.domain.series import CaseKey, SeriesKey
from tracker.history import History
from tracker.investigate import search, suspects
from tracker.investigate.runner import CommitRunner, PutOff
from tracker.investigate.trials import Target, TrialLog


def is_due(incident: Incident) -> bool:
    """Whether readers were told of it, it has recovered, and no finished search is about that recovery."""
    finding, closed_on = incident.finding or Finding(), incident.closed_on
    if not incident.is_bad_news or incident.state != "recovered" or not closed_on:
        return False
    if not incident.confirmed_on or all(series.flaky for series in incident.current):
        return False
    return not (finding.fix and finding.fix.settled_on and finding.fix.settled_on >= closed_on)


def find(
    history: History, runner: CommitRunner, night: date, incident: Incident, anew: bool = False
) -> Finding:
    """The search is kept inside the incident's own finding, after every trial."""
    source, names = runner.source, {series.case for series in incident.current}
    table = history.table(incident.closed_on or night, night, lambda name: name in names)
    series = suspects.clearest_first(history, table, incident, night)[0]
    target, (old, new, differences) = Target.of(series, is_gain=True), _recovery(table, incident, series)
    ends = Ends(source.find(old) or old, source.find(new) or new)
    if ends.good == ends.bad:
        ends = suspects.first_ends(runner, ends, differences)
    whole = incident.finding or Finding(Ends(incident.good.sha if incident.good else "", incident.bad.sha))
    fix = Finding(ends, target.sought)
    if whole.fix and not anew and _is_same_search(whole.fix, fix):
        fix = replace(whole.fix, obstacle="")
    log = TrialLog(runner, fix, lambda own: history.file_finding(incident.id, night, replace(whole, fix=own)))
    try:
        if fix.ends.has_untried_edits:
            log.finding = replace(fix, obstacle="edited")
        elif ends.good == ends.bad:
            log.finding = fix.with_outcome("machine")
        elif obstacle := source.obstacle(ends.good, ends.bad):
            log.finding = replace(fix, obstacle=obstacle)
        else:
            runner.progress.note(f"Looking for the commit that ended incident {incident.id}.")
            search.between_commits(log, target)
        log.save(replace(log.finding, is_final=True, settled_on=night))
    except PutOff as why:
        log.save(replace(log.finding, obstacle=why.obstacle))
    return log.finding


def _is_same_search(one: Finding, other: Finding) -> bool:
    has_same_ends = (one.ends.good, one.ends.bad) == (other.ends.good, other.ends.bad)
    return has_same_ends and one.sought.case == other.sought.case


def _recovery(table: SeriesTable, incident: Incident, series: AffectedSeries) -> tuple[str, str, Differences]:
    """The last commit that was measured as bad, the first that was back, and what else differs there.

    The two are alike if none was back.
    """
    marked: list[tuple[int, bool]] = []
    rows = table.points if series.metric and not series.output else table.results
    if expected := Target.of(series, is_gain=True).output:
        number = table.case_numbers.get(CaseKey(incident.machine, series.bench_case))
        for row in () if number is None else rows.of(number):
            if found := table.outcome(rows, row).outputs(expected.metric):
                marked.append((row, expected.value_of(found[0]) > 0.5))
    elif series.metric:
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
