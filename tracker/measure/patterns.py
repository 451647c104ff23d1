"""Take samples from a command's output by pattern."""

import re
from collections.abc import Sequence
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


def samples(sources: Sequence[MetricSource], log: Path) -> list[Sample]:
    if not any(source.pattern for source in sources):
        return []
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - (MAX_MIB << 20)))
        text = re.sub(r"\r\n?", "\n", sanitise.without_colour(file.read().decode(errors="replace")))
    found = []
    for source in sources:
        if source.pattern:
            matches = list(source.pattern.finditer(text))
            if not matches:
                raise Unmatched(reasons.say("no_match", text=source.metric.name))
            found += [
                Sample(source.metric.name, _value(source, m), n < source.skip) for n, m in enumerate(matches)
            ]
    return found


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
