"""Figures as programs print them: `11,503`, `1.5e-03`, `12.5k`, `1:02:38.43`, `nan` and `2.00s/it`."""

import math
import re

from tracker.domain import units
from tracker.domain.metrics import Metric
from tracker.text import numerals

LONGEST = 64  # characters of one number

# No number starts inside another, or inside a list such as `1,2,3`. Looking ahead first is many times faster.
_START = (
    r"(?=[-−.\dnNiI])(?<![\d._])(?<!\d[,'’\u00a0\u202f])(?:(?<![\w)\]-])[-−]|(?<![\s=:(\[,|][-−])(?<!^[-−]))"
)
_DIGITS = r"(?:\d+(?:[.,]\d+|[_'’\u00a0\u202f]\d{3}(?!\d))*|(?<!\w)\.\d+)"
_NOT_FINITE = r"(?<![\w/.])(?i:nan|inf(?:inity)?)(?![\w/])"
_AMOUNT = rf"(?P<numeral>{_DIGITS}(?:[eE][-+]?\d+)?)(?P<prefix>[kKMGTB](?!\w))?"
_LONG_UNIT = r"(?:d|days?|h|hrs?|hours?|m|mins?|minutes?)"
_SECONDS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_DURATION = (
    r"(?<![A-Za-z])(?:(?P<days>\d+) days?, )?"
    r"(?:(?P<clock>\d+(?::[0-5]\d){1,2}(?:\.\d+)?)(?![\d:]|\.\d| ?[mnuµμ]s\b)"
    rf"|(?P<spoken>(?:\d+ ?{_LONG_UNIT},? ?){{1,3}}\d+(?:\.\d+)?)(?= ?(?:{_LONG_UNIT}|s|secs?|seconds?)\b))"
)
_NUMBER = re.compile(rf"{_START}(?:{_NOT_FINITE}|{_AMOUNT})", re.MULTILINE)
_TIME = re.compile(rf"{_START}(?<!\d:(?=\d\d:))(?:{_DURATION}|{_NOT_FINITE}|{_AMOUNT})", re.MULTILINE)
# The rate of a tqdm bar, which turns from `it/s` to `s/it` once a step takes more than a second.
_BAR = re.compile(r"(?<=\d\.\d\d)(?:s/(?P<slow>[A-Za-z]+)|(?P<fast>[A-Za-z]+)/s)(?=[\],])")
_PLAIN, _NOT_PLAIN = re.compile(r"[0-9]+(?:\.[0-9]+)?"), re.compile(r"[^\d.]")
_ALONE = re.compile(r"(?<![^ \t\n=(\[|])[0-9]+(?:\.[0-9]+)?(?=,? |\n)")
# Every unusual number has one of these. Most text has none, which is quick to see.
_UNUSUAL = re.compile(
    r"[-−][\d.]|\d(?:[,_'’\u00a0\u202f:eEkKMGTB]|[A-Za-z]*/| ?[dhm](?!s))|[nN][aA][nN]|[iI][nN][fF](?![oOeE])"
)
_AFTER_A_PART = re.compile(rf"\d ?{_LONG_UNIT},? $")
_BEFORE_A_PART = re.compile(rf" {_LONG_UNIT}\b")
_POWERS = {"k": 1, "K": 1, "M": 2, "G": 3, "B": 3, "T": 4}


class Numbers:
    """Reads the numbers of one metric. Only in a time is `02:38` one number."""

    def __init__(self, metric: Metric) -> None:
        self.metric = metric
        self._is_time = units.kind(metric.unit) == "time"
        is_duration = self._is_time or (not metric.unit and metric.better == "lower")
        self._number = _TIME if is_duration else _NUMBER

    def plainly(self, text: str) -> str:
        """The text with digits in place of each unusual number, and each bar's rate turned round.

        Everything keeps its place, so a pattern that matches here shows where a figure stands in the text.
        """

        def digits(number: re.Match[str]) -> str:
            return _NOT_PLAIN.sub("0", number[0]) if number.lastgroup else "0.".ljust(len(number[0]), "0")

        def turned(bar: re.Match[str]) -> str:
            return f"{bar['slow']}/s" if bar["slow"] else f"s/{bar['fast']}"

        if not _UNUSUAL.search(text):
            return text
        return self._number.sub(digits, _BAR.sub(turned, text) if "/" in text else text)

    def stands_alone(self, text: str, start: int, end: int) -> bool:
        """A quick test for what is usual: plain digits, with nothing beside them that belongs to them."""
        alone = _ALONE.match(text, start)
        if alone is None or alone.end() != end:
            return False
        return self._number is _NUMBER or not (
            _BEFORE_A_PART.match(text, end) or _AFTER_A_PART.search(text, max(0, start - 12), start)
        )

    def around(self, text: str, start: int, end: int) -> re.Match[str] | None:
        """The whole number that this part of the text belongs to."""
        for number in self._number.finditer(text, max(0, start - LONGEST), end + LONGEST):
            if number.start() <= start and end <= number.end():
                numeral = number["numeral"]
                return number if numeral is None or numerals.printed(numeral) is not None else None
        return None

    def value(self, text: str, start: int, end: int, unit: str) -> float | None:
        """The number here, in the metric's unit. It is None if it is not finite, or does not convert."""
        printed = text[start:end].strip().rstrip(".,")
        if _PLAIN.fullmatch(printed):
            value: float | None = float(printed)
        elif not (number := self._number.match(text, start)) or number.lastgroup == "numeral":
            value = numerals.printed(printed)
        elif number["prefix"]:
            value = numerals.printed(number[0][:-1])
            value = value and value * _scale(number["prefix"], unit or self.metric.unit)
        elif number.lastgroup:
            value, unit = _seconds(number), "s" if self._is_time else ""
        else:
            return None
        if value is None or not math.isfinite(value):
            return None
        if bar := _BAR.match(text, end):
            if bool(bar["slow"]) == (self.metric.better == "higher"):
                return self._converted(1 / value, "s" if self._is_time else "") if value else None
            unit = "s" if self._is_time else ""
        return self._converted(value, unit)

    def _converted(self, value: float, unit: str) -> float | None:
        unit, wanted = units.spell(unit), self.metric.unit
        if not unit:
            return value
        if units.are_inverse(unit, wanted):
            return units.inverted(value, unit, wanted) if value else None
        return units.convert(value, unit, wanted) if units.factor(unit, wanted) else None


def is_rate_of_bar(text: str, end: int) -> bool:
    """Whether the number that ends here is a progress bar's rate."""
    return _BAR.match(text, end) is not None


def _scale(prefix: str, unit: str) -> float:
    """The unit may have a prefix already: `900M` is 0.9 of a `GB`."""
    own = re.match(r"[kKMGB]|T(?!ok)", unit)
    is_bytes = units.kind(unit) in ("bytes", "bandwidth")
    powers = {**_POWERS, "B": 0} if is_bytes else _POWERS
    return float(1024 if is_bytes and "i" in unit else 1000) ** (
        powers[prefix] - (powers[own[0]] if own else 0)
    )


def _seconds(duration: re.Match[str]) -> float:
    if duration["clock"]:
        parts = reversed(duration["clock"].split(":"))
        seconds: float = sum(float(part) * 60**place for place, part in enumerate(parts))
    else:
        spoken = duration.string[duration.start("spoken") : duration.end() + 2]  # with its last unit
        seconds = sum(
            float(each) * _SECONDS[unit] for each, unit in re.findall(r"([\d.]+) ?([dhms])", spoken)
        )
    return seconds + _SECONDS["d"] * int(duration["days"] or 0)
