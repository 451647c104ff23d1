"""Load the series table that some nights are judged by."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from datetime import date

from tracker.analysis.order import Order
from tracker.analysis.series import RECENT, WINDOW_NIGHTS, Excluded, SeriesTable, Stretch
from tracker.domain.results import Run
from tracker.domain.rules import AnalysisSettings
from tracker.store import columns
from tracker.store.database import Connection


def load(
    connection: Connection,
    runs: Mapping[int, Run],
    first: date,
    settings: AnalysisSettings,
    excluded: Iterable[Excluded | Stretch] = (),
    only: Callable[[str], bool] | None = None,
    also: Iterable[int] = (),
) -> SeriesTable:
    """All `runs` are put in order. Results are read from the window of `first` on, and for `also`.

    A case that has few results in that window also gets its last ones before it.
    """
    order = Order(runs.values())
    start = min(order.nights[max(0, bisect_left(order.nights, first) - WINDOW_NIGHTS + 1) :], default=first)
    chosen = {key: run for key, run in runs.items() if run.night >= start}
    earlier = columns.last_runs_before(connection, runs, start, first, settings.aliases, RECENT)
    chosen = {key: runs[key] for key in earlier} | chosen | {key: runs[key] for key in also}
    return SeriesTable(columns.read(connection, chosen, settings.aliases, only), order, settings, excluded)
