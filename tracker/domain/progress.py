"""How a job says what it is doing. The command line decides what that looks like."""

from collections.abc import Sequence

from tracker.domain.results import Result, Trial


class Progress:
    """Says nothing."""

    def note(self, message: str) -> None:
        pass

    def planned(self, cases: int) -> None:
        pass

    def remaining(self, cases: int, seconds: float | None) -> None:
        """What is still to be measured, with the case that starts next."""

    def started(self, case: str) -> None:
        pass

    def finished(self, result: Result, trials: Sequence[Trial]) -> None:
        pass
