"""What a suite says about judging a case. It is stored with each result, as it stood that night."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import lru_cache

from tracker.domain.results import Result


@dataclass(frozen=True)
class Floor:
    """A change is worth reading only above both. None keeps the default."""

    relative: float | None = None
    absolute: float | None = None


@dataclass(frozen=True)
class AnalysisSettings:
    """The settings that decide what a history shows. The database remembers them."""

    floors: Mapping[str, Floor] = field(default_factory=dict)  # by metric
    aliases: Mapping[str, str] = field(default_factory=dict)  # a case's present name, by an earlier one


@dataclass(frozen=True)
class Ratio:
    """How many times better this case is than another."""

    name: str
    metric: str
    over: str
    minimum: float | None = None


@dataclass(frozen=True)
class Rules:
    floors: Mapping[str, Floor] = field(default_factory=dict)
    ratios: tuple[Ratio, ...] = ()
    min_headroom: float = 0.05
    shown: tuple[str, ...] = ()  # secondary metrics and ratios that belong in the main table
    timed: str = ""  # what its times cover

    def as_details(self) -> dict[str, str]:
        return {} if self == Rules() else {"rules": json.dumps(asdict(self))}

    @staticmethod
    def of(result: Result) -> "Rules":
        return _parse(result.details.get("rules", ""))


@lru_cache(maxsize=4096)
def _parse(text: str) -> Rules:
    if not text:
        return Rules()
    data = json.loads(text)
    floors = {metric: Floor(**floor) for metric, floor in data["floors"].items()}
    return Rules(
        floors,
        tuple(Ratio(**ratio) for ratio in data["ratios"]),
        data["min_headroom"],
        tuple(data.get("shown", ())),
        data.get("timed", ""),
    )
