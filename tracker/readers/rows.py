"""What every reader yields: rows, each one value or one failure."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, tzinfo
from typing import Literal, NamedTuple

from tracker.domain import reasons
from tracker.domain.metrics import Better
from tracker.domain.outputs import Curve
from tracker.domain.reasons import Reason
from tracker.domain.results import Status
from tracker.domain.rules import Floor
from tracker.errors import TrackerError
from tracker.text import numerals, sanitise

DateOrder = Literal["dmy", "mdy", "ymd"]
Outcome = tuple[Status, Reason]
Pairs = tuple[tuple[str, str], ...]  # the keys and values of settings

NO_CASE = "results"  # for a file that names none


class Origin(NamedTuple):
    """Where and when rows were measured, as far as the file says."""

    night: date | None = None
    commit: str = ""
    testbed: str = ""
    branch: str = ""
    tracked: bool | None = None
    attempt: int = 1
    subject: str = ""
    repo_url: str = ""
    project: str = ""
    position: int | None = None
    machine: str = ""  # as the file names it. It is no testbed, since a host's name may change every night.
    hour: int | None = None  # of the day, which tells two runs of one commit and date apart
    # Only the tracker's own comments and exports have these.
    hardware: str = ""
    tracker_version: str = ""
    is_tip: bool | None = None
    is_backfill: bool = False
    ancestors: tuple[str, ...] = ()
    descendants: tuple[str, ...] = ()
    environment: tuple[tuple[str, str], ...] = ()


class Naming(NamedTuple):
    """What series_names.py needs to choose a case's name."""

    settings: Pairs = ()
    further: Pairs = ()  # Its other fields. One joins the name where it tells two entries of a run apart.
    shorter: tuple[str, ...] = ()  # names with fewer settings, under which its series may have begun
    binding: Pairs = ()  # the settings in which it must agree with such a series
    starts_short: bool = False  # A new series has the shorter name too.
    is_partial: bool = False  # A crash has lost the case's settings, so the name is only its start.


class Column(NamedTuple):
    """The case and the metric that a row's value belongs to."""

    case: str
    metric: str = ""  # empty for an outcome of the case as a whole
    unit: str = ""
    better: Better | None = None  # only if the file says so
    table: str = ""
    optional: bool = False  # left out, rather than asked about, if its direction is unknown
    identity: str = ""
    parent: str = ""
    floors: tuple[tuple[str, Floor], ...] = ()  # the suite's, by metric
    naming: Naming | None = None
    on_request: bool = False  # left out, unless the user names it or it is stored already
    trend: Better | None = None  # the way that a curve with no name goes, which is how training improves it
    stat: str = ""  # only if a suite asks for `last`


class Row(NamedTuple):
    origin: Origin
    column: Column
    value: float | Outcome
    variant: int = 0  # a hash of the cells that were left out, which may have told two cases apart
    step: float = 0  # its place on a curve, which grows with the epoch and the step


@dataclass(frozen=True)
class Options:
    zone: tzinfo = UTC
    encoding: str | None = None
    decimal: numerals.Mark | None = None
    date_order: DateOrder | None = None
    case: str = NO_CASE
    case_columns: tuple[str, ...] = ()
    ignored_columns: tuple[str, ...] = ()
    metrics: frozenset[str] = frozenset()  # those that the user has named
    command: str = ""  # as the user gave it, for a refusal to add to. A suite's result file has none.


@dataclass
class Source:
    """One file being read, and what there is to say about it."""

    name: str
    options: Options
    format: str = ""
    one_direction: bool = False  # the format has one direction for the whole file
    has_samples: bool = False  # The format repeats a figure on purpose, so a median is no news.
    repeated: set[str] = field(default_factory=set)  # the cases whose rows became a median
    is_curve: bool = False  # Its rows follow a training from step to step.
    has_columns: bool = False  # so that --case-column applies
    left_out: list[str] = field(default_factory=list)  # the columns behind `Row.variant`
    first_blank: dict[str, int] = field(default_factory=dict)  # lines, by the field of `Origin`
    notes: Counter[str] = field(default_factory=Counter)
    times: dict[Origin, datetime] = field(default_factory=dict)  # not in `Origin`: each row may have its own
    incidents: list[object] = field(default_factory=list)  # the pieces that comments and exports carry
    lacks_incidents: bool = False  # some of its results come without their incidents
    # What comments and exports say that a case computed, by the origin and the case's name.
    digests: dict[tuple[Origin, str], str] = field(default_factory=dict)
    curves: dict[tuple[Origin, str], tuple[Curve, ...]] = field(default_factory=dict)

    def timed(self, origin: Origin, moment: datetime | None) -> Origin:
        """Record the earliest time at which the origin's rows were measured, and return the origin."""
        if moment:
            self.times[origin] = min(moment, self.times.get(origin, moment))
        return origin

    def error(self, place: int | str | None, message: str) -> TrackerError:
        """`place` is a line's number, or a path within a JSON document."""
        if isinstance(place, int):
            return TrackerError(f"{self.name}:{place}: {message}")
        if place:
            return TrackerError(f"{self.name}: {place}: {message}")
        return TrackerError(f"{self.name}: {message}")

    def with_flags(self, flag: str, values: Iterable[str]) -> str:
        """The user's command with these added, ready to paste."""
        return " ".join([self.options.command, *(f"{flag} {shlex.quote(each)}" for each in values)])

    def note(self, message: str) -> None:
        """Add a line to the import's summary."""
        self.notes[message] += 1


def failure(text: str) -> Outcome:
    """The outcome of a case that has `text` where a number should be. A few words are no failure."""
    quoted = reasons.quote(text)
    words = str(quoted)
    if words.lower() in ("pass", "passed"):
        return Status.OK, reasons.NONE
    if re.fullmatch(
        r"(pass_due_to_)?skip(ped)?|not[ _]?implemented(error)?|unsupported", words, re.IGNORECASE
    ):
        return Status.SKIPPED, quoted
    if re.search(r"\boom\b|out ?of ?memory", words, re.IGNORECASE):
        return Status.OOM, quoted
    if re.search(r"time[d ]*out", words, re.IGNORECASE):
        return Status.TIMEOUT, quoted
    if not words:
        return Status.FAILED, reasons.say("empty")
    return Status.FAILED, reasons.say("not_a_number", text=words)


def commit_id(text: str) -> str:
    """A SHA in lower case, also from a link; any other label as it is."""
    if match := re.fullmatch(r"(?:https?://\S+/commit/)?([0-9a-fA-F]+)", text):
        return match[1].lower()
    return "" if text.lower() in ("<unknown>", "unversioned", "none", "null") else sanitise.one_line(text)


def name(text: str) -> str:
    """The text without colour codes, control characters or spaces at its ends."""
    if text.isprintable():
        return text.strip()
    return " ".join(sanitise.printable(sanitise.without_colour(text)).split())
