"""Read the results from Python. docs/python.md shows how."""

import datetime
import json
import os
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self, TypedDict, Unpack, cast

from tracker.config.settings import load
from tracker.domain.results import Result, Run
from tracker.errors import TrackerError
from tracker.history import History, selection, storage
from tracker.report import export, json_fields
from tracker.report.phrases import Phrases
from tracker.store import shards


class Filters(TypedDict, total=False):
    testbed: str
    branch: str
    since: datetime.date | str
    until: datetime.date | str
    superseded: bool
    excluded: bool


class Point(TypedDict):
    date: str
    commit: str
    testbed: str
    case: str
    status: str
    metric: str
    value: float
    unit: str
    better: Literal["lower", "higher"]
    reason: str | None
    branch: str | None
    tracked: bool
    attempt: int
    identity: str | None
    hardware: str | None
    measured_at: str | None
    tracker_version: str | None
    is_tip: bool | None
    position: int | None
    ancestors: str | None
    parent: str | None
    counts: dict[str, int]
    excluded: str | None
    backfill: bool
    incidents: None
    floors: str | None
    reason_data: str | None
    digest: str | None
    curves: str | None
    subject: str
    params: dict[str, str | int | float | bool]
    versions: dict[str, str]
    packages: dict[str, str]
    superseded: bool


class Sample(TypedDict):
    date: str
    commit: str
    testbed: str
    case: str
    attempt: int
    trial: int
    metric: str
    value: float
    warmup: bool


class StoredHistory:
    """The results as they stood when it was opened.

    It reads a private copy. So it can migrate and analyse that, and your database is never written to.
    """

    def __init__(self, db: str | os.PathLike[str] | None = None) -> None:
        settings = load(db=None if db is None else os.fspath(db))
        with ExitStack() as stack:
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tracker-")), "copy.db")
            with storage.for_reading(settings, migrate=False) as database:
                if not database.exists:
                    raise TrackerError(f"{database.path}: there is no such database. Check the path.")
                database.examine()
                database.back_up(copy)
            own = settings.model_copy(update={"db": str(copy), "sync": None})
            self._history = stack.enter_context(History.open(own))
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stack.close()

    def points(
        self, case: str | Sequence[str] = (), metric: str | Sequence[str] = (), **filters: Unpack[Filters]
    ) -> list[Point]:
        """One row for each figure, by night."""
        return [
            cast(Point, dict(zip(export.COLUMNS, row, strict=True)) | _more(run, result))
            for run in self._runs(case, metric, filters)
            for result in run.results
            for row in (export.rows([replace(run, results=(result,))]) if result.points else ())
        ]

    def samples(
        self, case: str | Sequence[str] = (), metric: str | Sequence[str] = (), **filters: Unpack[Filters]
    ) -> list[Sample]:
        """The raw readings behind the points, unless they were imported or have been pruned."""
        found: list[Sample] = []
        for run in self._runs(case, metric, filters):
            with self._history.database.read() as connection:
                trials = shards.trials(connection, run, only_its_attempt=True)
            for result in run.results:
                metrics = {point.metric.name for point in result.points}
                found += [
                    Sample(
                        date=str(run.night),
                        commit=run.revision.sha,
                        testbed=run.testbed.name,
                        case=result.case.name,
                        attempt=run.attempt,
                        trial=number,
                        metric=sample.metric,
                        value=sample.value,
                        warmup=sample.warmup,
                    )
                    for number, trial in enumerate(trials.get(result.case.name, ()), 1)
                    for sample in trial.samples
                    if sample.metric in metrics
                ]
        return found

    def incidents(self, branch: str | None = None) -> list[dict[str, Any]]:
        """They are as `tracker incidents --format json` prints them."""
        history, say = self._history.of_branch(branch), Phrases(self._history.settings.lang)
        incidents, events = history.incidents(), history.events()
        fields = [json_fields.of_incident_with_events(each, events[each.id], say) for each in incidents]
        return list(json.loads(json.dumps(fields, default=str)))

    def _runs(self, case: str | Sequence[str], metric: str | Sequence[str], filters: Filters) -> list[Run]:
        if unknown := filters.keys() - Filters.__annotations__.keys():
            raise TypeError(f"There is no filter '{min(unknown)}'.")
        cases, metrics = ([each] if isinstance(each, str) else each for each in (case, metric))
        since, until = (
            datetime.date.fromisoformat(str(day)[:10]) if day else None
            for day in (filters.get("since"), filters.get("until"))
        )
        wanted = filters.get("superseded", False), filters.get("excluded", False)
        choice = selection.Choice(
            cases, metrics, filters.get("testbed"), filters.get("branch"), since, until, *wanted
        )
        aliases = self._history.rules.aliases
        with self._history.database.read() as connection:
            return list(selection.runs(connection, choice, aliases))


def open_history(db: str | os.PathLike[str] | None = None) -> StoredHistory:
    """`db` is a path or an address. By default it is the database that the settings name."""
    return StoredHistory(db)


def _more(run: Run, result: Result) -> dict[str, object]:
    return {
        "counts": dict(result.counts or {}),
        "subject": run.revision.subject,
        "params": dict(result.case.params),
        "versions": dict(run.environment),
        "packages": run.packages,
        "superseded": result.is_superseded,
    }
