"""What an import would store, as plain text."""

from collections.abc import Callable, Iterable

from tracker.domain.results import Run
from tracker.errors import counted
from tracker.report import markdown
from tracker.report.terminal.columns import aligned


def render(file: str, runs: Iterable[Run], notes: Callable[[], list[str]]) -> str:
    """Each series has a row, with its latest figure. A case's settings are part of its name."""
    rows: dict[tuple[str, str], list[str]] = {}
    commits, nights = set(), set()
    for run in runs:
        commits.add(run.revision.sha)
        nights.add(run.night)
        for result in run.results:
            name = result.case.name
            for point in result.points:
                metric = point.metric
                rows[name, metric.name] = [
                    name,
                    metric.name,
                    metric.unit,
                    metric.better,
                    markdown.number(point.value),
                    "",
                ]
            if not result.points:
                rows[name, ""] = [name, "", "", "", "", f"{result.status} {result.reason}".strip()]
    cases = counted(len({name for name, _ in rows}), "case")
    dates = " to ".join(map(str, sorted({min(nights), max(nights)})))
    heading = f"{file} would store {cases} of {counted(len(commits), 'commit')}, {dates}:"
    table = aligned(
        [["case", "metric", "unit", "better", "latest", ""], *(rows[key] for key in sorted(rows))], left=4
    )
    return "\n".join([heading, table, *(f"  {note}" for note in notes())])
