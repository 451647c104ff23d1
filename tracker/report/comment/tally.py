"""Count what a night's first line speaks of: what is new, what is doubtful, and what was known before."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tracker.domain.incidents import Incident
from tracker.domain.night import Night
from tracker.domain.results import Status

COLOURS = {"🔴": "red", "🟠": "orange", "🟡": "yellow", "🟢": "green", "⚪": "white"}  # of the marks

_Cases = set[tuple[str, str]]  # by testbed and name


@dataclass(frozen=True)
class Tally:
    """Each count stands under the key of its phrase."""

    new: Mapping[str, int]
    caveats: Mapping[str, int]
    known: Mapping[str, int]
    is_judged: bool
    has_known_failure: bool  # that nobody has accepted

    @property
    def mark(self) -> str:
        if any(self.new[key] for key in ("build_failed", "idle_gpus", "opened", "failing")):
            return "🔴"
        if self.known["open"] or self.has_known_failure:
            return "🟠"
        if any(any(counts.values()) for counts in (self.new, self.caveats, self.known)):
            return "🟡"
        return "🟢" if self.is_judged else "⚪"


def of(report: Night) -> Tally:
    build_failed = any(run.build_failure for run in report.runs)
    regressions = [each for each in report.incidents if each.kind == "regression"]
    are_new = [has_begun(each, report) for each in regressions if each.state == "open"]
    suspected_now = [has_begun(each, report) for each in regressions if each.state == "suspected"]
    failing = {(testbed.name, result.case.name) for testbed, result in report.failures}
    unresolved, old, excused = _failure_incidents(report)
    newly_failing = failing - old - excused
    missing = {result.case.name for result in report.having(Status.MISSING)}
    missing = missing.union(*unexpectedly_missing(report).values())
    return Tally(
        new={
            "build_failed": int(build_failed),
            "idle_gpus": len(report.idle_gpus),
            "opened": are_new.count(True),
            "failing": len(newly_failing),
            "suspected": suspected_now.count(True),
            "worse": len({(key.testbed, key.case) for key in report.worse_without_incident}),
            "silent": sum(each.is_new for each in report.gaps.silent),
            "culprit": sum(
                has_new_culprit(each, report) and not has_begun(each, report) for each in regressions
            ),
        },
        caveats={
            "nothing": int(not report.measured and not build_failed),
            "short": sum(each.falls_short for each in report.derived),
            "missing": 0 if build_failed else len(missing),
            "disturbed": sum(result.is_disturbed for _, result in report.unusual),
            "no_graph": len(without_graphs(report)),
            "lost": len(report.gaps.lost_baselines),
            "stopped_wheel": len(report.stopped_wheels),
            "misdated": len(report.gaps.misdated),
            "odd_host": len(report.odd_hosts),
            "looks_worse": sum(each.looks_worse for each in report.too_noisy),
        },
        known={
            "open": are_new.count(False),
            "suspected": suspected_now.count(False),
            "failing": len(failing - newly_failing),
            "unsteady": len(unresolved - failing),
            "silent": sum(not each.is_new for each in report.gaps.silent),
        },
        is_judged=report.is_judged and (report.sight.detects is not None or not report.too_noisy),
        has_known_failure=bool(failing - excused),
    )


def has_begun(incident: Incident, report: Night) -> bool:
    """Whether the incident was first seen or confirmed on this night, or a case of it began to fail."""
    if report.night in (incident.opened_on, incident.confirmed_on):
        return True
    failing = {result.case for _, result in report.failures}
    return incident.kind == "failure" and any(
        each.nights == 1 and each.bench_case in failing for each in incident.live
    )


def has_new_culprit(incident: Incident, report: Night) -> bool:
    finding = incident.finding
    return bool(incident.is_active and finding and finding.culprits and finding.settled_on == report.night)


def unexpectedly_missing(report: Night) -> dict[str, Sequence[str]]:
    """By testbed, the cases that usually run. Those of a silent testbed are not counted a second time."""
    silent = {each.testbed for each in report.gaps.silent}
    return {
        testbed: names for testbed, names in report.gaps.cases_by_testbed.items() if testbed not in silent
    }


def without_graphs(report: Night) -> list[str]:
    """The cases that should replay a CUDA graph, and fell back to launching each kernel."""
    results = (result for _, result in report.unusual)
    return sorted({result.case.name for result in results if result.details.get("cuda_graphs") == "none"})


def _failure_incidents(report: Night) -> tuple[_Cases, _Cases, _Cases]:
    """The cases with an active incident, those of them that failed last time too, and those excused."""
    unresolved: _Cases = set()
    old: _Cases = set()
    accepted: _Cases = set()
    for incident in (each for each in report.incidents if each.kind == "failure"):
        if incident.is_active:
            unresolved |= {(incident.testbed, series.case) for series in incident.current}
            old |= {(incident.testbed, series.case) for series in incident.live if series.nights > 1}
        elif incident.state == "accepted":
            accepted |= {(incident.testbed, series.case) for series in incident.live}
        elif (incident.ending, incident.closed_on) == ("dismissed", report.night):
            accepted |= {(incident.testbed, series.case) for series in incident.members}
    return unresolved, old, accepted - unresolved
