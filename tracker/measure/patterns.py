"""Take samples from a command's output by pattern."""

import codecs
import heapq
import re
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter
from typing import BinaryIO, NamedTuple

from tracker.domain import reasons
from tracker.domain.plans import MetricSource
from tracker.domain.reasons import Reason
from tracker.measure import printed
from tracker.measure.process import logs
from tracker.measure.process.secrets import Secrets
from tracker.measure.readings import Readings
from tracker.text import sanitise

LONGEST_MATCH = 1 << 20  # characters. The output is searched piece by piece, and the pieces overlap so far.
AT_ONCE = 6  # times that, so that the overlap costs little

_NOT_FINITE = re.compile(
    r"(?=[nNiI])(?<![A-Za-z_.])(?i:nan(?=[mnuµ]?s\b|\W|$)|inf(?=[mnuµ]?s\b|/(?:[\din]|$)|[^\w/]|$))"
)
_TIME_FOR_EACH = re.compile(r"([mnuµ]?s)/([a-z]+)")


class Unmatched(Exception):
    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


class _Figure(NamedTuple):
    """Where a figure stands in a piece of the output."""

    start: int
    end: int
    text: str
    matched: tuple[int, int]  # the part of the text that the whole pattern covers
    unit: str = ""


def read(
    sources: Sequence[MetricSource], raw: BinaryIO, readings: Readings, secrets: Secrets, within_s: float
) -> None:
    """Add each match to the readings. A pattern that takes `within_s` over one piece fails the case.

    It reads the output as it was printed, so that masking can change no figure.
    """
    for source in sources:
        if source.pattern is None:
            continue
        name, count, numbers = source.metric.name, 0, printed.Numbers(source.metric)
        with _interrupted_after(within_s, Unmatched(reasons.say("slow_pattern", text=name))) as restart:
            for count, figure in enumerate(_figures(source.pattern, numbers, raw, restart), 1):
                if (value := numbers.value(figure.text, figure.start, figure.end, figure.unit)) is None:
                    raise Unmatched(reasons.say("not_a_number", text=_shown(figure, secrets)))
                readings.add(name, value, is_warmup=count <= source.skip)
        if not count and not source.is_optional:
            raise Unmatched(reasons.say("no_match", text=name))


def _figures(
    pattern: re.Pattern[str], numbers: printed.Numbers, raw: BinaryIO, allow_more_time: Callable[[], object]
) -> Iterator[_Figure]:
    text, start, sample = "", 0, None
    for piece, is_last in _text(raw):
        text += piece
        if len(text) < AT_ONCE * LONGEST_MATCH and not is_last:
            continue
        allow_more_time()
        settled = len(text) + 1 if is_last else max(start, len(text) - LONGEST_MATCH)
        read_to = 0  # A pattern may match in each part of one number.
        sample = sample or (pattern.search(text) if settled > start else None)
        for figure in _search(pattern, numbers, text, start, sample) if settled > start else ():
            if figure.matched[0] >= settled:
                break
            if figure.start >= read_to:
                read_to, start = figure.end, max(start, figure.end, figure.matched[1])
                yield figure
        # What lies just before the next search is kept for `^` and for looking behind.
        dropped = max(0, settled - 1024)
        text, start = text[dropped:], max(start, settled) - dropped


def _search(
    pattern: re.Pattern[str], numbers: printed.Numbers, text: str, start: int, sample: re.Match[str] | None
) -> Iterator[_Figure]:
    """A pattern of digits passes over `nan` and `1,200 ms`, so it also searches a plain copy of the text."""
    group = pattern.groupindex.get("value", 1)
    found = (_whole(match, group, numbers, text) for match in pattern.finditer(text, start))
    unlike = list(_in_place_of(sample, group, text, start)) if sample and sample[group] else []
    if (plain := numbers.plainly(text)) == text and not unlike:
        return found
    passed_over = (
        _whole(match, group, numbers, text)
        for match in pattern.finditer(plain, start)
        if match[group] != text[slice(*match.span(group))] or printed.is_rate_of_bar(text, match.end(group))
    )
    return heapq.merge(found, passed_over, unlike, key=attrgetter("start"))


def _whole(match: re.Match[str], group: int, numbers: printed.Numbers, text: str) -> _Figure:
    """The figure is the whole number, of which the group may hold only a part."""
    start, end = match.span(group) if match[group] else (match.start(), match.start())
    if not numbers.stands_alone(text, start, end) and start < end:
        end = start + len(text[start:end].rstrip(".,"))
        number = numbers.around(text, start, end)
        if number and (number.span() == (start, end) or not _spells_the_rest(match, group, number)):
            start, end = number.span()
    unit = text[slice(*match.span("unit"))] if "unit" in match.re.groupindex else ""
    return _Figure(start, end, text, match.span(), unit)


def _in_place_of(sample: re.Match[str], group: int, text: str, start: int) -> Iterator[_Figure]:
    """Figures that the pattern would match if they were written as the sample is.

    They are a padded `nan`, and a time in another unit, such as `2s/step` after `900ms/step`.
    """
    first, last = sample.span(group)
    before = sample.string[max(0, first - printed.LONGEST) : first]
    usual = before[len(before.rstrip(" ")) :] + sample[group]
    rate = _TIME_FOR_EACH.match(sample.string, last)
    timed = (
        rf"|(?=\d)(?<![\d.])(?P<time>\d+(?:\.\d+)?)(?!{rate[1]}/)(?P<unit>[mnuµ]?s)(?=/{rate[2]}\b)"
        if rate
        else ""
    )
    for odd in re.compile(_NOT_FINITE.pattern + timed).finditer(text, start):
        is_time = odd.lastgroup == "unit"
        head = text[max(0, odd.start() - 1024) : odd.start()].rpartition("\n")[2].rstrip(" ")
        tail = text[odd.end() : odd.end() + 1024].partition("\n")[0]
        head, tail = (_NOT_FINITE.sub(sample[group].replace("\\", ""), each) for each in (head, tail))
        line = head + usual + (rate[1] if rate and is_time else "") + tail
        if any(each.end(group) == len(head + usual) for each in sample.re.finditer(line)):
            span = odd.span("time") if is_time else odd.span()
            yield _Figure(*span, text, odd.span(), odd["unit"] if is_time else "")


def _spells_the_rest(match: re.Match[str], group: int, number: re.Match[str]) -> bool:
    """Whether the pattern needs the rest of the number to match, as `^\\d+,(\\d+)` does in `5,100`.

    Its author has then said that these are separate things.
    """
    text, (start, end) = match.string, match.span(group)
    first = text.rfind("\n", max(0, match.start() - 1024), match.start()) + 1 or max(0, match.start() - 1024)
    before = text[first : min(start, number.start())]
    shortened = before + match[group] + text[max(end, number.end()) : max(match.end(), number.end()) + 1024]
    return all(each.start(group) != len(before) for each in match.re.finditer(shortened))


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
def _interrupted_after(seconds: float, error: Exception) -> Iterator[Callable[[], object]]:
    """`re` has no time limit, but it lets a signal's handler run. What it yields starts the time anew."""

    def interrupt(*_: object) -> None:
        raise error

    previous = signal.signal(signal.SIGALRM, interrupt)
    try:
        yield lambda: signal.setitimer(signal.ITIMER_REAL, max(0.001, seconds))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def _shown(figure: _Figure, secrets: Secrets) -> str:
    """Its whole line is masked, since the match may hold only half of a secret."""
    start, end = min(figure.start, figure.matched[0]), max(figure.end, figure.matched[1])
    matched = figure.text[start:end]
    line = figure.text[:start].rpartition("\n")[2] + matched + figure.text[end:].partition("\n")[0]
    return matched if secrets.mask(line) == line else secrets.mask(line)
