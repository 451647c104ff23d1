"""What some tools' tables mean and do not say: their units, and directions that no name gives away."""

import re
from collections.abc import Collection
from typing import NamedTuple

from tracker.domain.metrics import Better


class Convention(NamedTuple):
    beside: str  # a pattern of another column, by which the tool is known
    metric: str
    unit: str
    better: Better


_DYNAMO, _TIMM = "abs_latency", r"(infer|train)_samples_per_sec"
_CONVENTIONS = (
    Convention(_DYNAMO, "abs_latency", "ms", "lower"),
    Convention(_DYNAMO, "compilation_latency", "s", "lower"),
    Convention(_DYNAMO, "(eager|dynamo)_peak_mem", "GB", "lower"),
    Convention(_DYNAMO, "compression_ratio", "", "higher"),
    Convention(_TIMM, "(infer|train)_(step|fwd|bwd|opt)_time", "ms", "lower"),
    Convention("created", "runtime", "s", "lower"),
    Convention("top1", "top5", "%", "higher"),
    Convention("top1", "top[15]_err", "%", "lower"),
)


def of(metric: str, keys: Collection[str]) -> Convention | None:
    """`keys` are those of all the table's columns."""
    own = (each for each in _CONVENTIONS if re.fullmatch(each.metric, metric))
    return next((each for each in own if any(re.fullmatch(each.beside, key) for key in keys)), None)


def lists_runs(keys: Collection[str]) -> bool:
    """Whether Weights & Biases exported the table. It has a column for whatever a run has logged or set."""
    return {"name", "created", "runtime"} <= set(keys)
