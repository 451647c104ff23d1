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
_ERRORS = "error errors err errs wer cer mse rmse mae"
_SPREADS = "std stddev stdev stderr variance jitter cv"
_LOWER = set(
    f"""latency lat time duration elapsed runtime loss perplexity ppl nll ttft tpot itl e2el breaks
    instruction instructions 耗时 {_ERRORS}""".split()
)
_SPEEDS = (
    "throughput tput thpt goodput bandwidth bw busbw algbw flops tflops ips qps fps rps tps gbps speedup"
)
_HIGHER = set(f"accuracy acc top1 top5 auc f1 bleu rouge recall miou mfu efficiency 准确率 {_SPEEDS}".split())
_MEMORY = {"memory", "mem", "rss", "vram", "heap", "alloc", "allocs", "size"}
# Each of these may turn the meaning round: free memory, time saved, errors a second.
_DOUBTFUL = re.compile(
    r"""free | available | avail | remaining | saved | savings | reduction | headroom | uptime
    | drop(ped)? | failed | failures | misses | faults | retries | scale | between | improvement | gain
    | clock | freq | frequency | util | utili[sz]ation | hits?""",
    re.VERBOSE,
)
_PER_SECOND = re.compile(
    r"(.*?)([^\W_]+)( ?/ ?|[_ -]per[_ -]|_)s(?:ec(?:ond)?s?)?(?:(?:/|[_ ]per[_ ])\w+)?", re.IGNORECASE
)


def key(header: str) -> str:
    """A header without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", header).casefold()).strip("_")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """What is left of a name however it is spelt. `Tokens/sec`, `tok_s` and `tokens per s` give the same."""
    words = [word for word in key(name).split("_") if word != "per"]
    if words[1:] and words[-1] in ("s", "sec", "secs", "second", "seconds"):
        words[-2:] = units.COUNTED.get(words[-2], words[-2]), "s"
    return re.sub(r"(?<!\d)_|_(?!\d)", "", "_".join(words))  # `p9.9` is not `p99`.


@lru_cache(maxsize=4096)
def metric_and_unit(label: str, unit: str = "") -> tuple[str, str]:
    """`Latency (ms)` and `latency_ms` are both the metric `latency` in `ms`."""
    unit = units.spell(unit)
    if match := re.fullmatch(r"(.+?)\s*[(\[（]([^()\[\]]+)[)\]）]", label):
        inner = units.spell(match[2])
        is_of_boxes = inner == "B" and is_detection_score(match[1])
        if not is_of_boxes and (inner == unit or (not unit and (units.kind(inner) or inner == "%"))):
            label, unit = match[1], inner
    elif match := re.fullmatch(
        r"(.+?)[_ /-]([^_ /-]+(?:(?:/|_per_)s(?:ec(?:ond)?)?)?)", label, re.IGNORECASE
    ):
        last = units.spell(re.sub(r"^([KMGT]B)(s|ps|S|PS)$", r"\1/s", match[2].replace("_", " ")))
        # In `time_min` the last word is a statistic, and in `items_per_s` it is half a unit.
        is_unit = (units.kind(last) or last == "%") and last not in ("min", "h", "B", "ips", "tps")
        is_half = match[1].lower().endswith("per") or (last == "s" and _may_be_rate(label))
        if is_unit and not is_half and unit in ("", last):
            label, unit = match[1], last
    unit = unit or _rate_in(label)
    if key(label) in _SYNONYMS:
        label = _SYNONYMS[key(label)]
    elif key(label) in BUILT_IN:
        label = key(label)
    if not unit and label in BUILT_IN:
        unit = BUILT_IN[label].unit
    return label, unit


def is_detection_score(label: str) -> bool:
    """Ultralytics writes `metrics/mAP50(B)`, where the letter stands for boxes and not for bytes."""
    return bool(re.match(r"metrics/(precision|recall|map\d)", label, re.IGNORECASE))


def _rate_in(label: str) -> str:
    """The unit of a name that is a rate, such as `tok/s` or `output_tok_s`. It is empty for any other."""
    match = _PER_SECOND.fullmatch(label)
    if not match or not _may_be_rate(label):
        return ""
    thing, unit = match[2].lower(), units.spell(f"{match[2]}/s")
    if units.kind(in_bytes := units.spell(f"{thing.upper()}/s")) in ("bandwidth", "flops"):
        return unit if match[2][:-1].isupper() else in_bytes  # In `Gb/s` the case of the letters is meant.
    if match[3] == "_" and (thing not in units.COUNTED or thing in ("step", "batch", "t", "iter", "it")):
        return ""  # `step_s` may as well be the seconds of a step.
    return "tokens/s" if units.COUNTED.get(thing) == "tokens" else unit.lower()


def _may_be_rate(label: str) -> bool:
    """`img/s` and `samples_sec` are no times called `img` and `samples`. `time/s` and `load_s` are times."""
    match = _PER_SECOND.fullmatch(label)
    if not match:
        return False
    thing = match[2].lower()
    if (thing in _LOWER and not thing.endswith("s")) or units.kind(units.spell(thing)) == "time":
        return False
    if match[3] != "_":
        return True
    if _words(match[1]) & _LOWER or thing in ("infer", "inference", "inf", "query"):
        return False
    is_amount = units.kind(units.spell(f"{thing.upper()}/s")) in ("bandwidth", "flops")
    return thing in units.COUNTED or is_amount or bool(re.search("[^s]s$", thing))


def _words(label: str) -> set[str]:
    return set(key(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", label)).split("_"))


def by_unit(unit: str) -> str:
    """A name for a metric that a file knows only by its unit."""
    return {"time": "time", "bytes": "memory", None: "value"}.get(units.kind(unit), "throughput")


def direction(label: str, unit: str) -> Better | None:
    """Which way is better. None if neither the name nor the unit says, or if they disagree."""
    if label in BUILT_IN and units.factor(unit, BUILT_IN[label].unit):
        return BUILT_IN[label].better
    if is_detection_score(label):
        return "higher"
    words = _words(label)
    if any(map(_DOUBTFUL.fullmatch, words)):
        return None
    if words.intersection(_SPREADS.split()):
        return "lower"
    kind = units.kind(unit)
    if kind == "time" or re.match(r"(ns|us|ms|s|sec|seconds)(/|_per_)", label, re.IGNORECASE):
        return "lower"
    if kind in ("rate", "bandwidth", "flops") or re.search(
        r"(/|[_ ]per[_ ])s(ec(ond)?)?$", label, re.IGNORECASE
    ):
        return None if words & {"error", "errors", "loss", "alloc", "allocs"} else "higher"
    if words.intersection(_ERRORS.split()) and not words.intersection(_SPEEDS.split()):
        return "lower"  # The error of an accuracy is an error.
    higher = bool(words & _HIGHER) and kind != "bytes"
    is_memory = bool(words & _MEMORY) and not higher and (kind == "bytes" or "size" not in words)
    lower = bool(words & _LOWER) or is_memory
    if lower == higher:
        return None
    return "lower" if lower else "higher"


@lru_cache(maxsize=4096)
def is_cost(label: str, unit: str) -> bool:
    """Whether it measures time or memory, which each step samples. A loss or an accuracy is cumulative."""
    costs = {"latency", "time", "duration", "elapsed", "mfu", *_SPEEDS.split(), *_MEMORY}
    return units.kind(unit) is not None or bool(_words(label) & costs)
