"""Spell units one way, and convert between them."""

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
    **{f"{p}FLOP/s": f"{p.lower()}flops {p.lower()}flops/s" for p in "MGTP"},
}
_SPELLINGS = {
    **{word + s: unit for unit, words in _WORDS.items() for word in words.split() for s in ("", "s")},
    **{unit.lower(): unit for unit in _SIZES},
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
    is_rate = (bottom in _SECONDS and top and top not in _SECONDS) or unit.lower() in (
        "qps",
        "fps",
        "ips",
        "rps",
    )
    return "rate" if is_rate else None


@lru_cache(maxsize=4096)
def factor(source: str, target: str) -> Fraction | None:
    """What to multiply by to go from one unit to another, or None if they measure different things."""
    if source == target:
        return Fraction(1)
    if source in _SIZES and target in _SIZES and _SIZES[source][0] == _SIZES[target][0]:
        return _SIZES[source][1] / _SIZES[target][1]
    return None


def convert(value: float, source: str, target: str) -> float:
    if source == target:
        return value
    ratio = factor(source, target)
    if ratio is None:
        raise ValueError(f"cannot convert {source} to {target}")
    return value * ratio.numerator / ratio.denominator
