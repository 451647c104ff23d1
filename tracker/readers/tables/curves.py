"""A table that follows a training from step to step, as Lightning's metrics.csv or a TensorBoard export."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import PurePath

from tracker.domain.metrics import Better
from tracker.readers import metric_names
from tracker.readers.rows import Source
from tracker.readers.tables.cells import figure_in
from tracker.readers.tables.layout import Layout
from tracker.text import numerals

Cells = Sequence[str]

_STEPS_AN_EPOCH = 2**32  # more than there are, so that the epoch goes first where steps start again in each
_SCHEDULED = re.compile(r"(\w+_)?(lr|learning_rate)")
_CLEAR_TREND = 0.9  # the share of the later values that must lie on one side of the first


class Curve:
    def __init__(self, source: Source, layout: Layout, head: Sequence[Cells]) -> None:
        """`head` is the table's first rows. If they are a curve, `source` and `layout` are told."""
        self._epoch, self._step = layout.roles.get("epoch"), layout.roles.get("step")
        self.tag = ""  # the metric, for a curve whose only column is `Value`
        self.trend: Better | None = None
        trainings = _trainings(layout, head) if layout.counters else []
        source.is_curve = any(map(self._is_regular, trainings))
        # pandas writes NaN as an empty cell. Other loggers leave cells empty all along a curve.
        self.has_every_cell = source.is_curve and all(
            re.fullmatch(
                "xx+ *", "".join("x" if cells[index] else " " for cells in sorted(rows, key=self.place))
            )
            for rows in trainings
            for index in layout.values
        )
        is_unnamed = bool(trainings) and layout.is_long and "metric" not in layout.roles
        if is_unnamed:
            self.tag = _tag_in(source.name)
            self.trend = _trend(
                [cells[layout.roles["value"]] for cells in sorted(trainings[0], key=self.place)]
            )
        for index in list(layout.numeric_settings) if source.is_curve else ():
            if _SCHEDULED.fullmatch(metric_names.key(layout.header[index])) and self._follows_steps(
                index, trainings
            ):
                layout.settings.remove(index)
                layout.numeric_settings.remove(index)

    def place(self, cells: Cells) -> float:
        """A number that grows along the curve."""
        epoch, step = (
            "" if each is None else cells[each].partition("/")[0] for each in (self._epoch, self._step)
        )
        epoch, step = re.sub(r"[^\d.]", "", epoch.replace(",", ".")), re.sub(r"[.,]0{0,2}$|\D", "", step)
        return float(epoch or 0) * _STEPS_AN_EPOCH + float(step or 0)

    def _is_regular(self, rows: Sequence[Cells]) -> bool:
        """A training logs at intervals. A table of results that names each one's best epoch does not."""
        column = self._step if self._step is not None else self._epoch
        assert column is not None
        alone = ([cell if index == column else "" for index, cell in enumerate(cells)] for cells in rows)
        places = sorted(set(map(self.place, alone)))
        gaps = [f"{later - earlier:.2g}" for earlier, later in pairwise(places)]
        return len(set(gaps)) < len(gaps)

    def _follows_steps(self, column: int, trainings: Sequence[Sequence[Cells]]) -> bool:
        """A learning rate on a schedule is no setting. In a sweep, one step has several."""
        for rows in trainings:
            given = {(self.place(cells), cells[column]) for cells in rows if cells[column]}
            if len(dict(given)) < len(given):
                return False
        return any(len({cells[column] for cells in rows}) > 1 for rows in trainings)


def _trainings(layout: Layout, head: Sequence[Cells]) -> list[list[Cells]]:
    """The rows of each case at each commit, or on each day if the table names no commit."""
    roles = layout.roles
    same = [roles[role] for role in ("commit", "case", "testbed") if role in roles] + layout.axes
    day = roles.get("date") if "commit" not in roles else None
    found: defaultdict[tuple[str, ...], list[Cells]] = defaultdict(list)
    for cells in head:
        # Seconds since 1970 share their first five digits for a day, and any other date its first word.
        when = "" if day is None else re.sub(r"(?<=^\d{5})\d{5}.*|[T ]\d+:.*", "", cells[day])
        found[when, *(cells[index] for index in same)].append(cells)
    return sorted(found.values(), key=len, reverse=True)


def _tag_in(file_name: str) -> str:
    """TensorBoard names its export `run-NAME-tag-TAG.csv`. A browser may add ` (1)`."""
    match = re.search(r"-tag-(.+?)( ?\(\d+\))?$", PurePath(file_name).stem)
    return match[1].lower() if match else ""


def _trend(cells: Sequence[str]) -> Better | None:
    figures = (parts[0] for parts in map(figure_in, cells) if parts)
    numbers = (numerals.value_of(each, numerals.mark_shown_by(each) or ".") for each in figures)
    first, *later = [each for each in numbers if each is not None] or [0.0]
    if len(later) < 2:
        return None
    if sum(each > first for each in later) >= _CLEAR_TREND * len(later):
        return "higher"
    return "lower" if sum(each < first for each in later) >= _CLEAR_TREND * len(later) else None
