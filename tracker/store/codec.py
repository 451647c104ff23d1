"""How a result's typed fields are written into text columns. An empty column means that there is none."""

import json
from functools import lru_cache
from typing import NamedTuple

from tracker.domain import reasons
from tracker.domain.reasons import Reason
from tracker.domain.results import Case, Result, Status
from tracker.domain.rules import NO_RULES, Rules
from tracker.text import codec


class Outcome(NamedTuple):
    """The columns of `result` that say how a case ended, in the table's order."""

    status: str
    reason: str
    details: str
    disturbance: str
    rules: str
    counts: str
    curves: str


_SIMPLY_OK = Outcome(str(Status.OK), "", "{}", "", "", "", "")


def outcome_of(result: Result) -> Outcome:
    says_more = result.reason or result.details or result.disturbance or result.counts or result.curves
    if result.status is Status.OK and result.rules is NO_RULES and not says_more:
        return _SIMPLY_OK  # as nearly every row of a large import is
    return Outcome(
        str(result.status),
        write_reason(result.reason),
        json.dumps(dict(result.details)) if result.details else "{}",
        write_reason(result.disturbance),
        "" if result.rules is NO_RULES else json.dumps(codec.encode(result.rules)),
        json.dumps(result.counts) if result.counts else "",
        json.dumps(result.curves, separators=(",", ":")) if result.curves else "",
    )


@lru_cache(maxsize=4096)
def result_of(outcome: Outcome) -> Result:
    """The result has no case and no points yet."""
    return Result(
        Case(""),
        Status(outcome.status),
        read_reason(outcome.reason),
        details=json.loads(outcome.details),
        disturbance=read_reason(outcome.disturbance),
        rules=codec.decode(Rules, json.loads(outcome.rules)) if outcome.rules else NO_RULES,
        counts=json.loads(outcome.counts) if outcome.counts else None,
        curves=tuple(map(tuple, json.loads(outcome.curves or "[]"))),
    )


def write_reason(reason: Reason) -> str:
    """Equal reasons give equal text, so SQL can compare them."""
    return json.dumps(reasons.as_json(reason), sort_keys=True) if reason else ""


def read_reason(column: str) -> Reason:
    return reasons.from_json(json.loads(column)) if column else reasons.NONE
