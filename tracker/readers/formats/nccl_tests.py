"""The output of nccl-tests: for each collective, a table by message size with two halves."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TextIO

from tracker.domain import reasons
from tracker.domain.results import Status
from tracker.readers import rows, settings
from tracker.readers.rows import Column, Origin, Outcome, Row, Source
from tracker.text import numerals, sanitise

_HEADER = re.compile(r"#\s+size\s+count\b.*\bbusbw\b")
_PREFIX = re.compile(r"^(\[\d+,\d+\]<std\w+>:|\s*\d+:(?=\s))")  # mpirun's or srun's, when they label lines
_HALVES = ("out-of-place", "in-place")


@dataclass
class _Test:
    collective: str = ""
    devices: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)

    def case(self, what: str, **given: str) -> Column:
        return settings.column(f"{self.collective} {what}", {"ranks": len(self.devices) or None, **given})


def recognises(head: str) -> bool:
    return bool(_HEADER.search(head))


def read(source: Source, text: TextIO) -> Iterator[Row]:
    source.format = "nccl-tests"
    # Older releases do not name their collective, and --case then does.
    unnamed = "nccl" if source.options.case == rows.NO_CASE else source.options.case
    test, origin = _Test(unnamed), Origin()
    for raw in text:
        line = _PREFIX.sub("", sanitise.without_colour(raw)).strip()
        if match := re.search(r"Collective test starting: (\w+?)(?:_perf\w*)?$", line):
            test = _Test(match[1])
        elif match := re.match(r"#\s+Rank\s+\d+ .* device\s+\d+ \[[^]]*\] (.+)", line):
            test.devices.append(rows.name(match[1]))
            origin = Origin(machine=test.devices[0])
        elif _HEADER.match(line):
            test.header = line.split()[1:]
        elif match := re.match(r"# Avg bus bandwidth\s*:\s*(\S+)", line):
            if average := _figure(match[1]):  # It is zero with a single rank.
                yield Row(
                    origin,
                    test.case("average")._replace(metric="busbw", unit="GB/s", better="higher"),
                    average,
                )
            test = _Test(unnamed)
        elif re.match(r"[1-9]\d*\s+\d+\s+[a-z]", line):
            if test.header:
                yield from _halves(origin, test, line.split())
            else:
                source.note("skipped a row of figures with no header above it")
    if test.header:
        yield Row(origin, test.case("average"), (Status.FAILED, reasons.say("cut_short")))


def _halves(origin: Origin, test: _Test, cells: list[str]) -> Iterator[Row]:
    """The cells are counted from the right, since some collectives leave columns on the left blank."""
    header = [name for name in test.header if name != "timestamp"]
    cells = [cell for cell in cells if not re.search(r"\d[-:]\d\d[-:]", cell)]
    starts = [number - len(header) for number, name in enumerate(header) if name == "algbw"]
    if len(cells) < 4 - starts[0]:
        return  # A crash or another rank's message has cut the line.
    for half, start in zip(_HALVES, starts, strict=False):
        case = test.case(half, size=cells[0], type=cells[2])
        time, _, bandwidth, wrong = (cells[start + offset] for offset in range(-1, 3))
        if header[start + 2] == "#wrong" and wrong not in ("0", "N/A"):
            yield Row(origin, case, (Status.FAILED, reasons.say("bad_value", text=f"#wrong = {wrong}")))
            continue
        yield Row(origin, case._replace(metric="time", unit="us", better="lower"), _figure(time))
        if figure := _figure(bandwidth):  # For the smallest messages it is rounded to zero.
            yield Row(origin, case._replace(metric="busbw", unit="GB/s", better="higher"), figure)


def _figure(text: str) -> float | Outcome:
    value = numerals.printed(text)
    return rows.failure(text) if value is None else value
