"""A metric's name, unit and direction, from what a file calls it."""

import re
import unicodedata
from functools import lru_cache

from tracker.domain import units
from tracker.domain.metrics import BUILT_IN, Better

_SYNONYMS = {
    "top_1": "top1",
    "latencies": "latency",
    "内存": "memory",
    "显存": "memory",
    "延迟": "latency",
    "吞吐量": "throughput",
}
_LOWER = {
    "latency",
    "time",
    "duration",
    "elapsed",
    "runtime",
    "loss",
    "error",
    "errors",
    "perplexity",
    "耗时",
}
_HIGHER = {
    "throughput",
    "accuracy",
    "acc",
    "top1",
    "top5",
    "auc",
    "f1",
    "speedup",
    "bandwidth",
    "flops",
    "tflops",
    "ips",
    "qps",
    "fps",
    "rps",
    "bleu",
    "准确率",
}
_MEMORY = {"memory", "mem", "rss", "vram", "heap", "alloc", "allocs", "size"}
# Each of these may turn the meaning round: free memory, time saved, errors a second.
_DOUBTFUL = {"free", "available", "avail", "remaining", "saved", "savings", "reduction", "headroom", "uptime"}
_DOUBTFUL |= {"drop", "dropped", "failed", "failures", "misses", "faults", "retries", "scale", "between"}


def key(header: str) -> str:
    """A header without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", header).casefold()).strip("_")


@lru_cache(maxsize=4096)
def metric_and_unit(label: str, unit: str = "") -> tuple[str, str]:
    """`Latency (ms)` and `latency_ms` are both the metric `latency` in `ms`."""
    unit = units.spell(unit)
    if match := re.fullmatch(r"(.+?)\s*[(\[（]([^()\[\]]+)[)\]）]", label):
        inner = units.spell(match[2])
        if inner == unit or (not unit and (units.kind(inner) or inner == "%")):
            label, unit = match[1], inner
    elif match := re.fullmatch(
        r"(.+?)[_ /-]([^_ /-]+(?:(?:/|_per_)s(?:ec(?:ond)?)?)?)", label, re.IGNORECASE
    ):
        last = units.spell(match[2].replace("_", " "))
        # In `time_min` the last word is a statistic, and in `items_per_s` it is half a unit.
        is_unit = (units.kind(last) or last == "%") and last not in ("min", "h", "B", "ips")
        if (
            is_unit
            and not match[1].lower().endswith("per")
            and unit in ("", last)
            and not _is_bare_rate(match[1], last)
        ):
            label, unit = match[1], last
    if key(label) in _SYNONYMS:
        label = _SYNONYMS[key(label)]
    elif key(label) in BUILT_IN:
        label = key(label)
    if not unit and label in BUILT_IN:
        unit = BUILT_IN[label].unit
    return label, unit


def _is_bare_rate(start: str, last: str) -> bool:
    """`img/s` and `samples_sec` name a rate; they are not a time called `img`."""
    counted = r"(^|[\W_])(img|image|sample|token|item|op|req|request|iter|it|frame|step|example|row|seq)s?$"
    return last == "s" and bool(re.search(counted, start, re.IGNORECASE))


def by_unit(unit: str) -> str:
    """A name for a metric that a file knows only by its unit."""
    return {"time": "time", "bytes": "memory", None: "value"}.get(units.kind(unit), "throughput")


def direction(label: str, unit: str) -> Better | None:
    """Which way is better. None if neither the name nor the unit says, or if they disagree."""
    if label in BUILT_IN and units.factor(unit, BUILT_IN[label].unit):
        return BUILT_IN[label].better
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", label)
    words = set(key(spaced).split("_"))
    if words & _DOUBTFUL:
        return None
    kind = units.kind(unit)
    if kind == "time" or re.match(r"(ns|us|ms|s|sec|seconds)(/|_per_)", label, re.IGNORECASE):
        return "lower"
    if kind in ("rate", "bandwidth", "flops") or re.search(
        r"(/|[_ ]per[_ ])s(ec(ond)?)?$", label, re.IGNORECASE
    ):
        return None if words & {"error", "errors", "loss", "alloc", "allocs"} else "higher"
    lower = bool(words & _LOWER) or (bool(words & _MEMORY) and (kind == "bytes" or "size" not in words))
    higher = bool(words & _HIGHER)
    if lower == higher:
        return None
    return "lower" if lower else "higher"
