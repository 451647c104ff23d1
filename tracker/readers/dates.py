"""Dates in the spellings that files have, without guessing between day and month."""

import re
import unicodedata
import warnings
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta

from dateutil import parser

from tracker.readers.rows import DateOrder, Origin, Source

_NUMERIC = re.compile(r"(?:[A-Za-z]{3,9},? )?(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d{1,2})(?!\d)(.*)")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_YEARS = range(1990, 2100)


class Dates:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.orders: set[DateOrder] = {source.options.date_order} if source.options.date_order else set()
        self._known: dict[str, tuple[date, datetime | None]] = {}

    def learn(self, texts: Iterable[str]) -> None:
        """One 25/03/2026 settles every 03/04/2026 in the file."""
        if self.orders:
            return
        possible: set[DateOrder] = {"dmy", "mdy", "ymd"}
        for match in filter(None, map(_NUMERIC.fullmatch, texts)):
            possible &= set(_readings(match, None)) or possible
        self.orders = possible

    def night(self, text: str, place: int | str) -> date:
        """A moment with an offset falls on its date in the configured zone."""
        return self._read(text, place)[0]

    def dated(self, origin: Origin, text: str, place: int | str) -> Origin:
        """The origin with this date, if there is one. A time of day goes to the source."""
        if not text:
            return origin
        night, moment = self._read(text, place)
        return self.source.timed(origin._replace(night=night), moment)

    def in_utc(self, text: str, place: int | str) -> datetime | None:
        """None for a date with no time."""
        return self._read(text, place)[1] if text else None

    def _read(self, text: str, place: int | str) -> tuple[date, datetime | None]:
        if (known := self._known.get(text)) is not None:
            return known
        try:
            moment = self._moment(unicodedata.normalize("NFKC", text).strip(), place)
            zone, has_time = self.source.options.zone, moment.tzinfo or moment.time() != time.min
            local = moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
            if local.year not in _YEARS:
                raise ValueError
            found = local.date(), local.astimezone(UTC).replace(tzinfo=None) if has_time else None
        except (ValueError, OverflowError, OSError):
            raise self.source.error(place, f"'{text[:60]}' is not a date. Write it as YYYY-MM-DD.") from None
        if len(self._known) < 100_000:
            self._known[text] = found
        return found

    def _moment(self, text: str, place: int | str) -> datetime:
        if re.fullmatch(r"\d{5}([.,]\d+)?", text):
            return _SPREADSHEET_EPOCH + timedelta(days=float(text.replace(",", ".")))
        if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{13}", text):
            return datetime.fromtimestamp(
                float(text) / (1000 if len(text) == 13 and text.isdigit() else 1), UTC
            )
        if match := _NUMERIC.fullmatch(text):
            readings = _readings(match, self.source.options.date_order)
            days = {day for order, day in readings.items() if order in self.orders or not self.orders}
            if len(days) > 1:
                either = " or ".join(sorted(map(str, days)))
                flags = " or ".join(f"--date-order {order}" for order in readings)
                raise self.source.error(
                    place, f"the date '{text}' is ambiguous: {either}. Settle it with {flags}."
                )
            if not days and readings:
                fix = "Spell all dates one way, or correct --date-order."
                raise self.source.error(place, f"the date '{text}' has another order of day and month. {fix}")
            text = f"{min(days)}{match[5]}"
        text = re.sub(r"^(\d{4}) ?[./年] ?(\d{1,2}) ?[./月] ?(\d{1,2})日?", r"\1-\2-\3 ", text).strip()
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return _spelled_out(text)


def _readings(match: re.Match[str], given: DateOrder | None) -> dict[DateOrder, date]:
    a, b, c = int(match[1]), int(match[3]), int(match[4])
    year = c if c >= 100 else 2000 + c
    candidates: dict[DateOrder, tuple[int, int, int]] = {"dmy": (year, b, a), "mdy": (year, a, b)}
    if match[2] == "." and not given and b <= 12:
        del candidates["mdy"]  # with dots, the day comes first
    candidates["ymd"] = (2000 + a, b, c)
    readings = {}
    for order, parts in candidates.items():
        try:
            day = date(*parts)
        except ValueError:
            continue
        if order != "ymd" or given == "ymd" or (match[2] == "-" and day <= date.today()):
            readings[order] = day
    return readings


def _spelled_out(text: str) -> datetime:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # an unknown zone's name: the date is then taken as written
        # The parser fills in what is absent; two defaults show whether it had to.
        text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)$", "", text)  # it would read GMT+8 as 8 hours behind
        one, other = (parser.parse(text, default=datetime(2000 + n, n, n)) for n in (1, 3))
    if one != other:
        raise ValueError
    return one


def looks_like_date(text: str) -> bool:
    return bool(
        re.search(
            r"\d[-./年] ?\d{1,2}[-./月] ?\d|[A-Za-z]{3}.*\d{4}|\d-[A-Za-z]{3}-\d|^1\d{9}(\d{3}|\.\d+)?$", text
        )
    )
