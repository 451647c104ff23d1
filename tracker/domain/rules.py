"""What the settings and a suite say about judging."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

# What can be made to trip `tracker check`.
Trigger = Literal[
    "regression",
    "suspected",
    "new_failure",
    "failure",
    "missing",
    "no_results",
    "no_baseline",
    "derived",
    "output",
]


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
    case_floors: Mapping[str, Mapping[str, Floor]] = field(
        default_factory=dict
    )  # by patterns of case and metric


@dataclass(frozen=True)
class Ratio:
    """How many times better this case is than another."""

    name: str
    metric: str
    over: str
    minimum: float | None = None


@dataclass(frozen=True)
class Rules:
    """A suite's rules for one case. They are stored with each result, as they stood that night."""

    floors: Mapping[str, Floor] = field(default_factory=dict)
    ratios: tuple[Ratio, ...] = ()
    min_headroom: float = 0.05
    shown: tuple[str, ...] = ()  # secondary metrics and ratios that belong in the main table
    timed: str = ""  # what its times cover
    metrics: tuple[str, ...] = ()  # in the order in which the suite names them
    stats: Mapping[str, str] = field(default_factory=dict)  # by metric


NO_RULES = Rules()
