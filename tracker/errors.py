"""Errors that are shown to the user without a traceback."""

import difflib
from collections.abc import Iterable, Sequence


class TrackerError(Exception):
    """Bad usage or input. Nothing was changed."""

    exit_code = 2


class ServiceError(TrackerError):
    """An outside service failed. Results are kept."""

    exit_code = 3


class TimeIsUp(BaseException):
    """The job's time limit is near. Like a cancellation, this may be raised anywhere."""


def suggest(word: str, valid: Iterable[str]) -> str:
    """A sentence that names the valid word nearest to `word`, or all of them if none is near."""
    by_lower = {name.lower(): name for name in valid}
    if not by_lower:
        return "There are none to choose from."
    near = difflib.get_close_matches(word.lower(), by_lower, n=1, cutoff=0.55)
    if near:
        return f"Did you mean '{by_lower[near[0]]}'?"
    return f"Choose from: {listing(sorted(by_lower.values()), 30)}."


def listing(names: Sequence[str], limit: int) -> str:
    shown = ", ".join(names[:limit])
    return f"{shown}, ..." if len(names) > limit else shown


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
