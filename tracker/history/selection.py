"""Choose stored results, for an export or a notebook."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby

from tracker.analysis import attempts
from tracker.domain.decisions import covering, standing
from tracker.domain.globs import name_matches
from tracker.domain.results import Result, Run
from tracker.store import decisions, reading
from tracker.store.database import Connection


@dataclass(frozen=True)
class Choice:
    """The default is everything. An empty sequence of patterns matches any name."""

    cases: Sequence[str] = ()
    metrics: Sequence[str] = ()
    testbed: str | None = None
    branch: str | None = None
    since: date | None = None
    until: date | None = None
    superseded: bool = True  # by a later attempt
    excluded: bool = True


def runs(connection: Connection, choice: Choice, aliases: Mapping[str, str]) -> Iterator[Run]:
    """Each result says whether it is excluded or superseded."""
    exclusions, main = standing(decisions.every(connection), "exclude"), reading.latest_names(connection)[1]
    every = reading.runs(
        connection, choice.since or date.min, choice.until or date.max, None, aliases=aliases
    )
    for _, group in groupby(every, lambda run: (run.night, run.revision.sha, run.testbed, run.line)):
        same = list(group)
        if choice.testbed not in (None, same[0].testbed.name) or choice.branch not in (
            None,
            same[0].line or main,
        ):
            continue
        counted = set(attempts.counted([(r.case, r.status, id(r)) for r in run.results] for run in same))
        for run in same:
            for result in run.results:
                exclusion = covering(exclusions, run, result.case)
                result.excluded = exclusion.note if exclusion else ""
                result.is_superseded = id(result) not in counted
            yield replace(
                run, results=tuple(filter(None, (_chosen(result, choice) for result in run.results)))
            )


def _chosen(result: Result, choice: Choice) -> Result | None:
    if (result.excluded and not choice.excluded) or (result.is_superseded and not choice.superseded):
        return None
    if choice.cases and not name_matches(result.case.name, choice.cases):
        return None
    if not choice.metrics:
        return result
    points = tuple(point for point in result.points if name_matches(point.metric.name, choice.metrics))
    return replace(result, points=points) if points else None
