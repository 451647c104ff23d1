"""Read what the workloads' measuring module wrote: versioned JSON lines, a file for each rank."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tracker.domain import reasons
from tracker.domain.findings import Profile
from tracker.domain.reasons import Reason
from tracker.domain.results import Sample, Status
from tracker.text import sanitise

VERSION = 1
PROFILE, TRACE = "operators.json", "trace.json.gz"


class Failure(NamedTuple):
    status: Status
    reason: Reason


class RankError(NamedTuple):
    at: float
    failure: Failure


@dataclass
class Output:
    samples: list[Sample] = field(default_factory=list)
    peaks: dict[str, float] = field(default_factory=dict)  # the largest over the ranks
    notes: dict[str, str] = field(default_factory=dict)
    errors: list[RankError] = field(default_factory=list)
    unfinished: set[int] = field(default_factory=set)  # ranks that began measuring and did not end
    unreadable: Reason | None = None
    disturbance: Reason = reasons.NONE  # as the agents on other nodes saw it
    warm_at: float = 0  # Unix time; the timed steps lie between these two
    ended_at: float = math.inf

    def first_error(self) -> Failure | None:
        """When one rank dies the others fail too, but later and with less to say."""
        return min(self.errors).failure if self.errors else None


def read(folder: Path) -> Output:
    output = Output()
    for path in sorted(folder.glob("rank[0-9]*.jsonl")):
        # What follows the last newline is half a line from a rank that was killed.
        for number, line in enumerate(path.read_bytes().split(b"\n")[:-1], 1):
            try:
                _add(output, int(path.stem.removeprefix("rank")), json.loads(line))
            except (ValueError, KeyError, TypeError) as error:
                output.unreadable = reasons.say("bad_output", text=f"{path.name}:{number}: {error}")
    return output


def read_profile(folder: Path) -> Profile | None:
    try:
        data = json.loads((folder / PROFILE).read_bytes())
        device, host = (
            {sanitise.one_line(k): float(v) for k, v in data[key].items()} for key in ("device_ms", "host_ms")
        )
        return Profile(float(data["step_ms"]), device, host)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None


def _add(output: Output, rank: int, record: dict[str, Any]) -> None:
    if record["v"] != VERSION:
        raise ValueError(f"format version {record['v']}; this tracker reads version {VERSION}")
    match record["type"]:
        case "sample":
            output.samples.append(
                Sample(str(record["metric"]), float(record["value"]), bool(record.get("warmup")))
            )
            if record.get("warmup") and output.ended_at == math.inf:
                output.warm_at = float(record.get("at", 0))
        case "peak":
            output.peaks[record["metric"]] = max(
                float(record["value"]), output.peaks.get(record["metric"], 0)
            )
        case "note":
            output.notes[str(record["name"])] = sanitise.one_line(str(record["value"]))
        case "error":
            failure = Failure(Status(record["status"]), reasons.read(str(record["reason"])))
            output.errors.append(RankError(float(record["at"]), failure))
        case "disturbance":
            output.disturbance = reasons.from_json(record["reason"])
        case "begin":
            output.unfinished.add(rank)
        case "end":
            output.unfinished.discard(rank)
            output.ended_at = float(record.get("at", math.inf))
