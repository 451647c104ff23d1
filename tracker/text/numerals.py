"""Numbers as people and spreadsheets write them."""

import re
import unicodedata
from typing import Literal

Mark = Literal[".", ","]  # the decimal mark

_NUMERAL = re.compile(r"([-+]?[.,]?\d(?:[\d.,]|[ '’_](?=\d{3}(?!\d)))*(?:[eE][-+]?\d+)?) *(.*)", re.DOTALL)
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_WELL_FORMED = {
    mark: re.compile(
        rf"[-+]?(\d*|[1-9]\d{{0,2}}(\{other}\d{{2,3}})*\{other}\d{{3}})(\{mark}\d*)?([eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}


def split(text: str) -> tuple[str, str] | None:
    """The numeral that the text starts with, and the rest; None if it starts with something else."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    match = _NUMERAL.fullmatch(text.strip())
    return (re.sub(r"[ '’_]", "", match[1]), match[2]) if match else None


def mark_shown_by(numeral: str) -> Mark | None:
    """Which decimal mark the numeral proves to be in use. `12` and `1,234` prove nothing."""
    if _EITHER_WAY.fullmatch(numeral):
        return None
    point, comma = (_WELL_FORMED[mark].fullmatch(numeral) for mark in ".,")
    if bool(point) == bool(comma):
        return None
    return "." if point else ","


def is_ambiguous(numeral: str) -> bool:
    return bool(_EITHER_WAY.fullmatch(numeral))


def value_of(numeral: str, mark: Mark) -> float | None:
    if not _WELL_FORMED[mark].fullmatch(numeral):
        return None
    return float(numeral.replace("," if mark == "." else ".", "").replace(",", "."))


def printed(text: str) -> float | None:
    """A number that a program printed, where `1,234` is over a thousand."""
    parts = split(text)
    return value_of(parts[0], mark_shown_by(parts[0]) or ".") if parts and not parts[1] else None
