"""Take samples from a command's output by pattern."""

import re
import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tracker.domain import reasons, units
from tracker.domain.plans import MetricSource
from tracker.domain.reasons import Reason
from tracker.domain.results import Sample
from tracker.text import numerals, sanitise

MAX_MIB = 64  # read from the end of the log


class Unmatched(Exception):
    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


def samples(sources: Sequence[MetricSource], log: Path, within_s: float) -> list[Sample]:
    """A pattern that is still searching after `within_s` fails the case."""
    if not any(source.pattern for source in sources):
        return []
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - (MAX_MIB << 20)))
        text = re.sub(r"\r\n?", "\n", sanitise.without_colour(file.read().decode(errors="replace")))
    found, deadline = [], time.monotonic() + within_s
    for source in sources:
        if source.pattern:
            with _interrupted_at(deadline, Unmatched(reasons.say("slow_pattern", text=source.metric.name))):
                matches = list(source.pattern.finditer(text))
            if not matches:
                raise Unmatched(reasons.say("no_match", text=source.metric.name))
            found += [
                Sample(source.metric.name, _value(source, m), n < source.skip) for n, m in enumerate(matches)
            ]
    return found


@contextmanager
def _interrupted_at(deadline: float, error: Exception) -> Iterator[None]:
    """`re` has no time limit, but it lets a signal's handler run."""

    def interrupt(*_: object) -> None:
        raise error

    previous = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, max(0.001, deadline - time.monotonic()))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def _value(source: MetricSource, match: re.Match[str]) -> float:
    groups, metric = match.groupdict(), source.metric
    text = groups["value"] if "value" in groups else match[1]
    # A pattern of digits and dots stops short in 1.5e-03, and would be wrong a thousandfold.
    end = match.end("value" if "value" in groups else 1)
    exponent = re.match(r"[eE][-+]?\d+", match.string[end : end + 8])
    value = numerals.printed((text or "").rstrip(".,") + (exponent[0] if exponent else ""))
    unit = units.spell(groups.get("unit") or metric.unit)
    if value is None or not units.factor(unit, metric.unit):
        raise Unmatched(reasons.say("not_a_number", text=match[0]))
    return units.convert(value, unit, metric.unit)
