"""Spell units one way, and convert between them.

No library of units is used. Most of the work is in things counted, such as tokens, which none of them knows.
"""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

_SECONDS = {
    "ns": Fraction(1, 10**9),
    "us": Fraction(1, 10**6),
    "ms": Fraction(1, 1000),
    "s": Fraction(1),
    "min": Fraction(60),
    "h": Fraction(3600),
}
_BYTES = {
    "B": 1,
    **{f"{prefix}B": 1000**power for power, prefix in enumerate("kMGT", 1)},
    **{f"{prefix}iB": 1024**power for power, prefix in enumerate("KMGT", 1)},
}
_SIZES: dict[str, tuple[str, Fraction]] = {
    **{unit: ("time", size) for unit, size in _SECONDS.items()},
    **{unit: ("bytes", Fraction(size)) for unit, size in _BYTES.items()},
    **{f"{unit}/s": ("bandwidth", Fraction(size)) for unit, size in _BYTES.items()},
    **{f"{p}FLOP/s": ("flops", Fraction(1000**n)) for n, p in enumerate(["", "k", "M", "G", "T", "P"])},
}
# Units that stand in for each other, and the figure from which the next is used. A GPU's memory stays in MiB.
LADDERS = (
    (("ns", "us", "ms", "s"), 10_000),
    (("B", "KiB", "MiB", "GiB"), 200_000),
    (("kB", "MB", "GB"), 200_000),
    (("B/s", "kB/s", "MB/s", "GB/s"), 100_000),
    (("FLOP/s", "MFLOP/s", "GFLOP/s", "TFLOP/s"), 100_000),
)
_WORDS = {
    "ns": "nsec nanosecond nanos 纳秒",
    "us": "μs μsec usec microsecond micros 微秒",
    "ms": "msec millisecond millis 毫秒",
    "s": "sec second 秒",
    "min": "minute 分钟",
    "h": "hr hour 小时",
    "B": "byte",
    "kB": "kilobyte",
    "MB": "megabyte",
    "GB": "gigabyte",
    "KiB": "kibibyte",
    "MiB": "mebibyte",
    "GiB": "gibibyte",
    "%": "percent pct",
    **{f"{p}FLOP/s": f"{p.lower()}flops {p.lower()}flops/s {p.lower()}flop/sec" for p in "MGTP"},
}
_SPELLINGS = {
    **{word + s: unit for unit, words in _WORDS.items() for word in words.split() for s in ("", "s")},
    **{unit.lower(): unit for unit in _SIZES},
}
# What a rate counts, with the other words for it. Each may also be in the plural.
_COUNTED = {
    "tokens": "token tok t",
    "samples": "sample example image img im item seq sequence sentence row record",
    "requests": "request req query querie q",
    "inferences": "inference infer inf",
    "steps": "step it iter iteration batch batche",
    "frames": "frame",
    "ops": "op operation",
}
COUNTED = {word + s: thing for thing, words in _COUNTED.items() for word in words.split() for s in ("", "s")}
_ABBREVIATIONS = {
    "qps": "requests/s",
    "rps": "requests/s",
    "fps": "frames/s",
    "ips": "samples/s",
    "tps": "tokens/s",
}


@lru_cache(maxsize=4096)
def spell(text: str) -> str:
    """The tracker's spelling of a unit; one that it does not know is kept."""
    unit = " ".join(unicodedata.normalize("NFKC", text).split())
    if re.fullmatch(r"[kKMGT]?b(/s)?", unit):
        return unit  # bits, or bytes carelessly written
    if known := _SPELLINGS.get(unit.lower()):
        return known
    if match := re.fullmatch(r"(.+?)(?: ?/ ?| per )(.+)", unit):
        top, bottom = spell(match[1]), spell(match[2])
        if top in _SECONDS and bottom.lower() in ("op", "iter", "it", "iteration", "step", "call", "batch"):
            return top
        return f"{top}/{bottom}"
    return unit


def kind(unit: str) -> str | None:
    """`time`, `bytes`, `bandwidth`, `flops` or `rate`, for a unit as `spell` gives it."""
    if unit in _SIZES:
        return _SIZES[unit][0]
    top, _, bottom = unit.rpartition("/")
    is_rate = (bottom in _SECONDS and top and top not in _SECONDS) or unit.lower() in _ABBREVIATIONS
    return "rate" if is_rate else None


@lru_cache(maxsize=4096)
def factor(source: str, target: str) -> Fraction | None:
    """What to multiply by to go from one unit to another, or None if they measure different things."""
    if source == target:
        return Fraction(1)
    old, new = _size(source), _size(target)
    return old[1] / new[1] if old and new and old[0] == new[0] else None


def are_inverse(one: str, other: str) -> bool:
    """A progress bar turns from `it/s` to `s/it` once a step takes more than a second."""
    return {size[0] for unit in (one, other) if (size := _size(unit))} == {"time", "steps a second"}


def inverted(value: float, source: str, target: str) -> float:
    old, new = _size(source), _size(target)
    assert old and new
    return 1 / (value * old[1] * new[1])


def _size(unit: str) -> tuple[str, Fraction] | None:
    """What the unit measures, and how much of that it is."""
    if unit in _SIZES:
        return _SIZES[unit]
    top, _, bottom = _ABBREVIATIONS.get(unit.lower(), unit).rpartition("/")
    if kind(unit) != "rate" or re.fullmatch(r"[kKMGT]?b", top):
        return None
    return f"{COUNTED.get(top.lower(), top.lower().removesuffix('s'))} a second", 1 / _SECONDS[bottom]


def convert(value: float, source: str, target: str) -> float:
    if source == target:
        return value
    ratio = factor(source, target)
    if ratio is None:
        raise ValueError(f"cannot convert {source} to {target}")
    return value * ratio.numerator / ratio.denominator


def readable(value: float, unit: str) -> tuple[float, str]:
    """The same amount, in a unit in which it needs neither many digits nor many zeros."""
    for ladder, most in LADDERS:
        if unit in ladder and value and not 0.1 <= abs(value) < most:
            large_enough = [each for each in ladder if abs(convert(value, unit, each)) >= 1]
            chosen = large_enough[-1] if large_enough else ladder[0]
            # Converting can leave a whole number a last binary digit off.
            return float(f"{convert(value, unit, chosen):.12g}"), chosen
    return value, unit
