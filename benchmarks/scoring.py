"""Score alerts against labelled series.

A series is a JSON line: {"id": "GROUP|...", "better", "values", "changes"}. An alert matches a step
within two points, one to one.
"""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

MARGIN = 2
TIMELY = 3  # nights within which an alert is of use
LONG = 60


@dataclass(frozen=True)
class Series:
    values: list[float]
    better: Literal["lower", "higher"]
    steps: list[int]
    half: int  # series of one benchmark share their noise, so they stay in one half


def load(path: Path) -> list[Series]:
    rows = map(json.loads, path.read_text().splitlines())
    return [
        Series(r["values"], r["better"], r["changes"], zlib.crc32(r["id"].split("|")[0].encode()) % 2)
        for r in rows
    ]


def paired(alerts: Iterable[int], steps: Sequence[int]) -> dict[int, int]:
    pairs: dict[int, int] = {}
    for step in sorted(steps):
        near = [alert for alert in alerts if abs(alert - step) <= MARGIN and alert not in pairs]
        if near:
            pairs[min(near)] = step
    return pairs


def f1(series: Sequence[Series], alerts: Sequence[Sequence[int]]) -> float:
    both = list(zip(series, alerts, strict=True))
    return (
        2
        * sum(len(paired(found, s.steps)) for s, found in both)
        / sum(len(a) + len(s.steps) for s, a in both)
    )


def first_raised(by_night: Iterable[tuple[int, int]]) -> dict[int, int]:
    """From (night, alert) in order, each alert's first night. Once raised, it cannot be withdrawn."""
    raised: dict[int, int] = {}
    for night, alert in by_night:
        if all(abs(alert - old) > MARGIN for old in raised):
            raised[alert] = night
    return raised


def timely(series: Sequence[Series], raised: Sequence[Mapping[int, int]]) -> tuple[float, float]:
    """F1 in which a late alert is a miss, and false alerts in 1,000 nights of series with no step."""
    both = list(zip(series, raised, strict=True))
    delays = [
        r[alert] - step for s, r in both for alert, step in paired(r, s.steps).items() if r[alert] >= step
    ]
    hits, false = sum(delay <= TIMELY for delay in delays), sum(map(len, raised)) - len(delays)
    quiet = [(len(r), len(s.values)) for s, r in both if not s.steps]
    rate = 1000 * sum(alerts for alerts, _ in quiet) / sum(nights for _, nights in quiet)
    return 2 * hits / (hits + false + sum(len(s.steps) for s in series)), rate
