"""When a case gets a new form or new hardware, measure the last commit in the new way too.

That gives the new series a baseline, and says how the old figures convert to the new ones.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from tracker.analysis.series import SeriesTable
from tracker.context import Context
from tracker.domain.results import Case, Run
from tracker.errors import TrackerError
from tracker.history import History
from tracker.investigate import runs


def measure(history: History, context: Context, run: Run, cases: Collection[str]) -> None:
    """`cases` are those of tonight's `run` that can be measured again."""
    if not context.settings.repo or not context.settings.search_budget_s:
        return
    wanted = _last_commits(history.table(run.night, run.night), run, cases)
    if not wanted:
        return
    context = context.with_todays_benchmarks()
    with context.holding_machine():
        for sha, own in wanted.items():
            if not context.source.find(sha):
                continue
            context.progress.note(f"Some cases have a new form, so {sha[:7]} is measured in that form too.")
            try:
                local = context.source.fetch(sha)
                plans = [
                    replace(plan, days=()) for plan in context.plans(local, quiet=True) if plan.case in own
                ]
            except TrackerError as error:
                context.progress.note(str(error))
                continue
            bridge = replace(context.new_run(local, run.night), branch=run.branch, tracked=run.tracked)
            runs.measure(context, history.database, local, bridge, plans)


def _last_commits(table: SeriesTable, run: Run, cases: Collection[str]) -> dict[str, set[Case]]:
    """For each commit, the cases that were last measured at it, in another form than tonight's."""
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
