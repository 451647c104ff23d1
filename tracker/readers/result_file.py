"""Read the result file that a case's trial has written."""

from dataclasses import replace
from pathlib import Path

from tracker.domain.plans import CasePlan
from tracker.domain.results import Case, Result
from tracker.readers import detect
from tracker.readers.collect import Collected
from tracker.readers.directions import Directions
from tracker.readers.rows import NO_CASE, Options, Source


def read(plan: CasePlan, path: Path) -> list[Result]:
    """A benchmark that the file names becomes a case of its own, `CASE/NAME`."""
    source = Source(path.name, Options())
    directions = Directions({name.lower(): better for name, better in plan.directions.items()}, in_suite=True)
    results = Collected(source, detect.read_file(source, path), directions).results()
    return [replace(result, case=_case_within(plan.case, result.case.name)) for result in results]


def _case_within(parent: Case, name: str) -> Case:
    if name == NO_CASE:
        return parent
    return replace(parent, name=f"{parent.name}/{name}", parent=parent.name)
