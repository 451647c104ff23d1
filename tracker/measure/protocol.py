"""Read what the workloads' measuring module wrote: versioned JSON lines, a file for each rank."""

import hashlib
import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tracker.domain import reasons
from tracker.domain.metrics import LARGEST
from tracker.domain.outputs import DIGEST, LOSS, Curve, curve_of
from tracker.domain.reasons import Reason
from tracker.domain.results import Status
from tracker.measure.process.secrets import Secrets
from tracker.measure.readings import Readings
from tracker.text import sanitise

VERSION = 1
FIRST_AGENT = 1_000_000  # The agent on each node of a cluster reports as one more rank.


class Failure(NamedTuple):
    status: Status
    reason: Reason


class RankError(NamedTuple):
    at: float
    failure: Failure


@dataclass
class Output:
    readings: Readings = field(default_factory=Readings)
    peaks: dict[str, float] = field(default_factory=dict)  # the largest over the ranks
    notes: dict[str, str] = field(default_factory=dict)
    digests: list[str] = field(default_factory=list)  # in the order of the ranks, and of each rank's records
    losses: dict[int, list[float]] = field(default_factory=dict)  # of each step, by rank
    errors: list[RankError] = field(default_factory=list)
    unfinished: set[int] = field(default_factory=set)  # ranks that began measuring and did not end
    unreadable: Reason | None = None
    has_records: bool = False  # of a rank, and not only of a node's agent
    disturbance: Reason = reasons.NONE  # as the agents on other nodes saw it
    warm_at: float = 0  # Unix time; the timed steps lie between these two
    ended_at: float = math.inf
    # The earliest and the latest end of a block, from the last one of warm-up on, in Unix time.
    block_ends: list[float] = field(default_factory=list)
    watts: list[float] = field(default_factory=list)  # of each node, as its agent saw it
    counts: dict[str, int] = field(default_factory=dict)
    counting: set[int] = field(default_factory=set)  # ranks that began counting and did not end
    counting_at: float = math.inf  # the first rank's start, in Unix time
    counted_at: float = 0  # and the last one's end
    left_mib: float = 0  # of the GPU's memory, that counting left in use

    def note_block(self, ended_at: float, is_warmup: bool) -> None:
        ends = [ended_at] if is_warmup else [*self.block_ends, ended_at]
        self.block_ends = [min(ends), max(ends)]

    def timed_stretch(self) -> tuple[float, float]:
        """When nothing but timed steps ran."""
        return min(self.block_ends, default=0), max(self.block_ends, default=0)

    def digest(self) -> dict[str, str]:
        """All the digests as one, to be stored among a result's details."""
        whole = hashlib.sha256(json.dumps(self.digests).encode()).hexdigest()[:16]
        return {DIGEST: whole} if self.digests else {}

    def curve(self) -> Curve:
        """The samples of `loss`, in order. With none, the recorded losses stand in; the last is a sample.

        They are those of the first rank that has any, since the first stages of a pipeline have none.
        """
        losses = self.readings.in_order(LOSS)
        if not losses and (losses := next((own for _, own in sorted(self.losses.items()) if own), [])):
            if step := next((n for n, loss in enumerate(losses, 1) if not math.isfinite(loss)), 0):
                reason = reasons.say("non_finite_loss", text=losses[step - 1], step=step)
                self.errors.append(RankError(math.inf, Failure(Status.FAILED, reason)))
            self.readings.add(LOSS, losses[-1])
        return tuple(map(_in_few_digits, curve_of(losses)))

    def first_error(self) -> Failure | None:
        """When one rank dies the others fail too, but later and with less to say."""
        return min(self.errors).failure if self.errors else None


def read(folder: Path, secrets: Secrets) -> Output:
    output = Output()
    for path in sorted(folder.glob("rank[0-9]*.jsonl")):
        with path.open("rb") as file:
            # What follows the last newline is half a line from a rank that was killed.
            for number, line in enumerate((line for line in file if line.endswith(b"\n")), 1):
                try:
                    _add(output, int(path.stem.removeprefix("rank")), json.loads(line), secrets)
                except (ValueError, KeyError, TypeError, OverflowError) as error:
                    problem = secrets.mask(str(error))
                    output.unreadable = reasons.say("bad_output", text=f"{path.name}:{number}: {problem}")
    return output


def _in_few_digits(loss: float) -> float:
    """A loss in single precision needs nine digits at most to keep all of its bits."""
    is_single = abs(loss) < LARGEST and float(np.float32(loss)) == loss
    return float(str(np.float32(loss))) if is_single else loss


def _add(output: Output, rank: int, record: dict[str, Any], secrets: Secrets) -> None:
    if record["v"] != VERSION:
        raise ValueError(f"format version {record['v']}; this tracker reads version {VERSION}")
    output.has_records |= rank < FIRST_AGENT
    match record["type"]:
        case "sample":
            output.readings.add(str(record["metric"]), float(record["value"]), bool(record.get("warmup")))
            if record.get("warmup") and output.ended_at == math.inf:
                output.warm_at = float(record.get("at", 0))
            if record["metric"] == "latency" and "at" in record:
                output.note_block(float(record["at"]), is_warmup=bool(record.get("warmup")))
        case "peak":
            output.peaks[record["metric"]] = max(
                float(record["value"]), output.peaks.get(record["metric"], 0)
            )
        case "note":
            name, value = (secrets.mask(str(record[key])) for key in ("name", "value"))
            output.notes[name] = sanitise.one_line(value)
        case "digest":
            output.digests.append(str(record["value"]))
        case "losses":
            output.losses.setdefault(rank, []).extend(map(float, record["values"]))
        case "error":
            failure = Failure(Status(record["status"]), reasons.read(secrets.mask(str(record["reason"]))))
            output.errors.append(RankError(float(record["at"]), failure))
        case "disturbance":
            output.disturbance = reasons.from_json(record["reason"])
        case "power":
            output.watts.append(float(record["watts"]))
        case "count":
            output.counts[str(record["name"])] = int(record["value"])
        case "counting":
            output.counting.add(rank)
            output.counting_at = min(output.counting_at, float(record["at"]))
        case "counted":
            output.counting.discard(rank)
            output.counted_at = max(output.counted_at, float(record["at"]))
            output.left_mib = max(output.left_mib, float(record.get("gpu_mib", 0)))
        case "begin":
            output.unfinished.add(rank)
        case "end":
            output.unfinished.discard(rank)
            output.ended_at = float(record.get("at", math.inf))
