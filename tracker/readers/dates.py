"""Dates in the spellings that files have, without guessing between day and month."""

import re
import unicodedata
import warnings
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta

from dateutil import parser

from tracker.readers.rows import DateOrder, Origin, Source

_NUMERIC = re.compile(
    r"(?:[A-Za-z]{3,9},? )?"  # a weekday
    r"(?P<first>\d{1,2})(?P<mark>[./-]) ?(?P<second>\d{1,2})(?P=mark) ?(?P<third>\d{4}|\d{1,2})(?!\d)"
    r"(?P<time>.*)"
)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_YEARS = range(1990, 2100)
_MEMO_SIZE = 100_000


class Dates:
    """Reads the dates of one file."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.orders: set[DateOrder] = {source.options.date_order} if source.options.date_order else set()
        self._known: dict[str, tuple[date, datetime | None]] = {}

    def learn(self, texts: Iterable[str]) -> None:
        """Work out the order of day and month. One 25/03/2026 settles every 03/04/2026 in the file."""
        if self.orders:
            return
        possible: set[DateOrder] = {"dmy", "mdy", "ymd"}
        for match in filter(None, map(_NUMERIC.fullmatch, texts)):
            if readings := _readings(match, None):
                possible &= set(readings)
        self.orders = possible

    def night(self, text: str, place: int | str) -> date:
        """A moment with an offset falls on its date in the configured zone."""
        night, _ = self._read(text, place)
        return night

    def dated(self, origin: Origin, text: str, place: int | str) -> Origin:
        """The origin with its night set from `text`. If `text` has a time of day, the source records it."""
        if not text:
            return origin
        night, moment = self._read(text, place)
        return self.source.timed(origin._replace(night=night, hour=moment.hour if moment else None), moment)

    def in_utc(self, text: str, place: int | str) -> datetime | None:
        """The moment in UTC, or None if `text` is empty or has no time of day."""
        if not text:
            return None
        _, moment = self._read(text, place)
        return moment

    def _read(self, text: str, place: int | str) -> tuple[date, datetime | None]:
        if (known := self._known.get(text)) is not None:
            return known
        try:
            moment = self._moment(unicodedata.normalize("NFKC", text).strip(), place)
            zone = self.source.options.zone
            has_time = moment.tzinfo is not None or moment.time() != time.min
            local = moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
            if local.year not in _YEARS:
                raise ValueError
            in_utc = local.astimezone(UTC).replace(tzinfo=None) if has_time else None
            found = local.date(), in_utc
        except (ValueError, OverflowError, OSError):
            raise self.source.error(place, f"'{text[:60]}' is not a date. Write it as YYYY-MM-DD.") from None
        if len(self._known) < _MEMO_SIZE:
            self._known[text] = found
        return found

    def _moment(self, text: str, place: int | str) -> datetime:
        if re.fullmatch(r"\d{5}([.,]\d+)?", text):
            return _SPREADSHEET_EPOCH + timedelta(days=float(text.replace(",", ".")))
        if re.fullmatch(r"\d{9,10}(\.\d+)?", text):  # seconds since 1970
            return datetime.fromtimestamp(float(text), UTC)
        if re.fullmatch(r"\d{13}", text):  # milliseconds since 1970
            return datetime.fromtimestamp(float(text) / 1000, UTC)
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
            text = f"{min(days)}{match['time']}"
        text = re.sub(r"^(\d{4}) ?[./年] ?(\d{1,2}) ?[./月] ?(\d{1,2})日?", r"\1-\2-\3 ", text).strip()
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return _spelled_out(text)


def _readings(match: re.Match[str], given: DateOrder | None) -> dict[DateOrder, date]:
    """The date that three numbers make in each order that is possible for them."""
    first, second, third = int(match["first"]), int(match["second"]), int(match["third"])
    year = third if third >= 100 else 2000 + third
    candidates: dict[DateOrder, tuple[int, int, int]] = {
        "dmy": (year, second, first),
        "mdy": (year, first, second),
        "ymd": (2000 + first, second, third),
    }
    if match["mark"] == "." and not given and second <= 12:
        del candidates["mdy"]  # with dots, the day comes first
    readings = {}
    for order, parts in candidates.items():
        try:
            day = date(*parts)
        except ValueError:
            continue
        if order != "ymd" or given == "ymd" or (match["mark"] == "-" and day <= date.today()):
            readings[order] = day
    return readings


def _spelled_out(text: str) -> datetime:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # an unknown zone's name: the date is then taken as written
        # dateutil would read GMT+8 as 8 hours behind.
        text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)$", "", text)
        # It also fills in absent parts from a default. If two defaults give two dates, a part was absent.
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
