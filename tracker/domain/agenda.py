"""What a night knows of each case when it shares out its time, and what it then gives to each."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from tracker.domain.shards import Shard


class Turn(NamedTuple):
    """One night's measuring of one case."""

    night: date
    testbed: str
    seconds: float  # that one round took
    rounds: int = 1
    shard: Shard | None = None


@dataclass(frozen=True)
class Demand:
    """One case's claim on the night."""

    case: str
    cost_s: float | None = None  # of one round; None until the case has run
    priority: int = 0
    waited: int = 1  # nights since its last turn, so 1 if it ran last night
    has_incident: bool = False
    wanted_rounds: int = 1  # with which it would see its floor


class Booking(NamedTuple):
    case: str
    rounds: int  # 0 if the case is put off
    seconds: float | None  # that it is expected to take, if it runs; None if no case's cost is known
