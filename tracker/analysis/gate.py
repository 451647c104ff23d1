"""What trips `tracker check`."""

from collections.abc import Collection

from tracker.domain.night import Night
from tracker.domain.results import Status


def tripped(report: Night, counted: Collection[str]) -> list[str]:
    """A line for each reason."""
    failed = {result.case.name for _, result in report.failures}
    planned = {result.case.name for result in report.having(Status.MISSING)}
    failures = [
        m for each in report.incidents if each.kind == "failure" and each.is_active for m in each.current
    ]
    regressions = [each for each in report.incidents if each.kind == "regression"]
    changed = {m.case for each in regressions if each.is_active for m in each.live if m.output}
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
        "no_baseline": [f"{name} has too few nights to compare" for name in report.unjudged],
        "output": [f"the output of {name} has changed" for name in sorted(changed)],
        "derived": [
            f"{d.case} is below its limit for {d.name or 'headroom'}" for d in report.derived if d.falls_short
        ],
    }
    return [f"{name}: {line}" for name, lines in found.items() if name in counted for line in lines]


def _lacking_results(report: Night) -> list[str]:
    lines = [
        f"{testbed} measured none of its GPU cases: {'; '.join(map(str, causes))}"
        for testbed, causes in report.idle_gpus.items()
    ]
    if not report.has_results and not _is_day_off(report) and not _is_taken_out(report):
        lines.append(f"{report.night} has no results")
    return lines


def _is_taken_out(report: Night) -> bool:
    """The night ran, and people have set all of its results aside."""
    return bool(report.decisions and report.runs) and not report.unusual and not report.has_passes


def _is_day_off(report: Night) -> bool:
    """Every case was skipped, and the suite's `days` are why for some."""
    skipped = report.having(Status.SKIPPED)
    are_all = len(skipped) == len(report.unusual) and not report.has_passes
    return are_all and any(result.reason.key == "other_day" for result in skipped)
