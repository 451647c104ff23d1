"""What trips `tracker check`."""

from collections.abc import Collection

from tracker.domain.night import NightReport
from tracker.domain.results import Status


def tripped(report: NightReport, counted: Collection[str]) -> list[str]:
    """A line for each reason."""
    failed = {result.case.name for run in report.runs for result in run.results if result.status.is_failure}
    planned = {
        result.case.name for run in report.runs for result in run.results if result.status is Status.MISSING
    }
    failures = [
        m for each in report.incidents if each.kind == "failure" and each.is_active for m in each.current
    ]
    regressions = [each for each in report.incidents if each.kind == "regression"]
    found = {
        "regression": [f"incident {each.id} is open" for each in regressions if each.state == "open"],
        "suspected": [
            *(f"incident {each.id} is suspected" for each in regressions if each.state == "suspected"),
            *(
                f"{key.metric.name} of {key.case.name} is worse than its baseline"
                for key in report.worse_without_incident
            ),
        ],
        "new_failure": [f"{m.case} is newly failing" for m in failures if m.nights == 1 and m.case in failed],
        "failure": [f"{m.case} is failing" for m in failures if m.case in failed],
        "missing": [
            *(f"{name} is missing" for name in sorted({*planned, *report.gaps.cases})),
            *(f"{each.testbed} has been silent since {each.last_night}" for each in report.gaps.silent),
        ],
        "no_results": _lacking_results(report),
        "no_baseline": [f"{name} has too few nights to compare" for name in _unjudged(report)],
        "output": [f"the output of {name} has changed" for name in report.new_outputs],
        "derived": [
            f"{d.case} is below its limit for {d.name or 'headroom'}" for d in report.derived if d.falls_short
        ],
    }
    return [f"{name}: {line}" for name, lines in found.items() if name in counted for line in lines]


def _lacking_results(report: NightReport) -> list[str]:
    lines = [
        f"{testbed} measured none of its GPU cases: {'; '.join(map(str, causes))}"
        for testbed, causes in report.idle_gpus.items()
    ]
    if not report.has_results and not _is_day_off(report) and not _is_taken_out(report):
        lines.append(f"{report.night} has no results")
    return lines


def _unjudged(report: NightReport) -> list[str]:
    judged = {(key.testbed, key.case) for key, trend in report.trends.items() if trend.judged}
    return sorted({key.case.name for key in report.trends if (key.testbed, key.case) not in judged})


def _is_taken_out(report: NightReport) -> bool:
    """The night ran, and people have set all of its results aside."""
    return bool(report.decisions and report.runs) and not any(run.results for run in report.runs)


def _is_day_off(report: NightReport) -> bool:
    """Every case was skipped, and the suite's `days` are why for some."""
    results = [result for run in report.runs for result in run.results]
    keys = {result.reason.key for result in results}
    return "other_day" in keys and all(result.status is Status.SKIPPED for result in results)
