"""Take samples from a command's output by pattern."""

import codecs
import re
import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO

from tracker.domain import reasons, units
from tracker.domain.plans import MetricSource
from tracker.domain.reasons import Reason
from tracker.measure.process import logs
from tracker.measure.process.secrets import Secrets
from tracker.measure.readings import Readings
from tracker.text import numerals, sanitise

LONGEST_MATCH = 1 << 20  # characters. The output is searched piece by piece, and the pieces overlap so far.
_PLAIN, _EXPONENT = re.compile(r"[0-9]+(\.[0-9]+)?"), re.compile(r"[eE][-+]?\d+")


class Unmatched(Exception):
    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


def read(
    sources: Sequence[MetricSource], raw: BinaryIO, readings: Readings, secrets: Secrets, within_s: float
) -> None:
    """Add each match to the readings. A pattern that is still searching after `within_s` fails the case.

    It reads the output as it was printed, so that masking can change no figure.
    """
    for source in sources:
        if source.pattern is None:
            continue
        name, count = source.metric.name, 0
        with _interrupted_at(time.monotonic() + within_s, Unmatched(reasons.say("slow_pattern", text=name))):
            for count, match in enumerate(_matches(source.pattern, raw), 1):
                if (value := _value(source, match)) is None:
                    raise Unmatched(reasons.say("not_a_number", text=_shown(match, secrets)))
                readings.add(name, value, is_warmup=count <= source.skip)
        if not count:
            raise Unmatched(reasons.say("no_match", text=name))


def _matches(pattern: re.Pattern[str], raw: BinaryIO) -> Iterator[re.Match[str]]:
    text, start = "", 0
    for piece, is_last in _text(raw):
        text += piece
        settled = len(text) + 1 if is_last else max(start, len(text) - LONGEST_MATCH)
        for match in pattern.finditer(text, start) if settled > start else ():
            if match.start() >= settled:
                break
            start = match.end()
            yield match
        # What lies just before the next search is kept for `^` and for looking behind.
        dropped = max(0, settled - 1024)
        text, start = text[dropped:], max(start, settled) - dropped


def _text(raw: BinaryIO) -> Iterator[tuple[str, bool]]:
    """The end of the output in pieces, without colours and with plain line ends. The last one says so."""
    start, held = max(0, logs.size(raw) - logs.KEPT_BYTES), ""
    for piece in codecs.iterdecode(logs.pieces(raw, start), "utf-8", errors="replace"):
        text = held + piece
        unfinished = re.search(r"(\x1b[\[0-9;?]*|\r)\Z", text[-64:])
        held = unfinished[0] if unfinished else ""
        yield re.sub(r"\r\n?", "\n", sanitise.without_colour(text.removesuffix(held))), False
    yield "\n" if held == "\r" else "", True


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


def _value(source: MetricSource, match: re.Match[str]) -> float | None:
    groups, metric = match.groupdict(), source.metric
    text = groups["value"] if "value" in groups else match[1]
    # A pattern of digits and dots stops short in 1.5e-03, and would be wrong a thousandfold.
    end = match.end("value" if "value" in groups else 1)
    exponent = _EXPONENT.match(match.string, end)
    text = (text or "").rstrip(".,") + (exponent[0] if exponent else "")
    value = float(text) if _PLAIN.fullmatch(text) else numerals.printed(text)
    if value is None or not groups.get("unit"):
        return value
    unit = units.spell(groups["unit"])
    return units.convert(value, unit, metric.unit) if units.factor(unit, metric.unit) else None


def _shown(match: re.Match[str], secrets: Secrets) -> str:
    """Its whole line is masked, since the match may hold only half of a secret."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    line = before.rpartition("\n")[2] + match[0] + after.partition("\n")[0]
    return match[0] if secrets.mask(line) == line else secrets.mask(line)
