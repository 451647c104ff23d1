"""`tracker history`."""

from collections.abc import Sequence

from tracker.config.settings import Settings
from tracker.history import History, lookup


def of_cases(
    settings: Settings, pattern: str, metrics: Sequence[str], branch: str | None
) -> lookup.CaseResults:
    with History.read(settings) as history:
        return lookup.case_history(history, pattern, metrics, branch)
