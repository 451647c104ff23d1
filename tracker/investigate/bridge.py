"""When a case gets a new form or new hardware, measure the last commit in the new way too.

That gives the new series a baseline, and says how the old figures convert to the new ones.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from tracker.analysis.series import SeriesTable
from tracker.domain.results import Case, Run
from tracker.errors import TrackerError
from tracker.investigate import runs
from tracker.investigate.builder import Builder
from tracker.store import recording
from tracker.store.database import Database


def measure(
    builder: Builder, database: Database, run: Run, commits: Mapping[str, set[Case]], logs: Path
) -> None:
    """Store each of these commits' cases under the night of `run`. The builder lays today's suites over."""
    with builder.in_use():
        for sha, cases in commits.items():
            if not builder.source.find(sha):
                continue
            builder.progress.note(f"Some cases have a new form, so {sha[:7]} is measured in that form too.")
            try:
                local = builder.source.fetch(sha)
                plans = [replace(p, days=()) for p in builder.plans(local, quiet=True) if p.case in cases]
            except TrackerError as error:
                builder.progress.note(str(error))
                continue
            bridge = replace(
                run,
                revision=local.revision,
                is_tip=local.is_tip,
                measured_at=recording.now(),
                is_backfill=True,
            )
            runs.measure(builder, database, local, bridge, plans, logs)


def last_commits(table: SeriesTable, run: Run, cases: Collection[str]) -> dict[str, set[Case]]:
    """For each commit, those of these cases that were last measured at it, in another form than tonight's."""
    found = defaultdict(set)
    night, points = table.night_numbers.get(run.night, -1), table.points
    for point in points.on(night).tolist():
        series = int(points.owners[point])
        testbed, case, _ = table.keys[series]
        is_first = point == points.starts[series] and not table.starts_with_a_baseline[series]
        if is_first and testbed == run.testbed and case.planned_name in cases:
            earlier = [
                row for other in table.forms[series] if other != series for row in points.of(other, night)
            ]
            if earlier := [row for row in earlier if points.ranks[row] < points.ranks[point]]:
                last = max(earlier, key=points.ranks.__getitem__)
                found[table.place(points, last).sha].add(Case(case.planned_name, case.identity))
    return found
