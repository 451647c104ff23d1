"""A progress bar in a terminal, plain lines anywhere else."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tracker.cli import output
from tracker.domain.metrics import SECONDARY
from tracker.domain.progress import Progress
from tracker.domain.results import Point, Result, Status, Trial
from tracker.report import markdown


def _figures(points: Sequence[Point]) -> str:
    """A figure is followed by its metric's name only if its unit does not tell which it is."""
    units = [point.metric.unit for point in points]
    figures = []
    for point, unit in zip(points, units, strict=True):
        name = "" if unit and units.count(unit) == 1 else point.metric.name
        figures.append(" ".join(filter(None, [markdown.number(point.value, unit), unit, name])))
    return ", ".join(figures)


class Lines(Progress):
    def __init__(self) -> None:
        self.total = self.number = 0
        self.time_left = ""

    def note(self, message: str) -> None:
        output.tell(message)

    def planned(self, cases: int) -> None:
        self.total, self.number, self.time_left = cases, 0, ""

    def remaining(self, cases: int, seconds: float | None) -> None:
        self.total = self.number + cases
        self.time_left = f" (about {markdown.duration(seconds)} left)" if seconds else ""

    def started(self, case: str) -> None:
        self.number += 1
        self.working_on(case)

    def working_on(self, case: str) -> None:
        self.note(f"[{self.number}/{self.total}] {case} ...{self.time_left}")

    def finished(self, result: Result, trials: Sequence[Trial]) -> None:
        if result.status is Status.OK:
            words = _figures([point for point in result.points if point.metric.name not in SECONDARY])
            if result.reason:
                words += f" ({result.reason})"
        else:
            words = str(result.reason) + (f" (log: {trials[-1].log})" if trials else "")
        seconds = sum(trial.duration_s for trial in trials)
        start = f"[{self.number}/{self.total}] {result.case.name}: {result.status} in {seconds:.0f} s"
        self.note(f"{start}: {words}" if words else start)
        for line in result.details.get("log_tail", "").splitlines()[-8:]:
            self.note(f"    │ {line}")


class Bar(Lines):
    """The bar shows from the first of the planned cases to the last."""

    def __init__(self) -> None:
        from rich import console, progress

        super().__init__()
        self.bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.BarColumn(bar_width=20),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=console.Console(stderr=True, soft_wrap=True),
            transient=True,
            refresh_per_second=2,  # drawing takes CPU time from the trial
        )
        self.task = self.bar.add_task("")

    def planned(self, cases: int) -> None:
        super().planned(cases)
        self.bar.reset(self.task, total=cases)

    def remaining(self, cases: int, seconds: float | None) -> None:
        super().remaining(cases, seconds)
        if not cases:
            self.bar.stop()

    def working_on(self, case: str) -> None:
        self.bar.update(
            self.task, description=case + self.time_left, completed=self.number - 1, total=self.total
        )
        self.bar.start()

    def finished(self, result: Result, trials: Sequence[Trial]) -> None:
        super().finished(result, trials)
        if self.number == self.total:
            self.bar.stop()


@contextmanager
def display() -> Iterator[Progress]:
    if not sys.stderr.isatty() or os.environ.get("CI"):
        yield Lines()
        return
    shown = Bar()
    try:
        yield shown
    finally:
        shown.bar.stop()
