"""Choose cases by a pattern of their names."""

import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from tracker.errors import suggest


def name_matches(name: str, patterns: Sequence[str]) -> bool:
    """A whole name matches itself, though it may hold brackets as pytest's do."""
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)


def no_such_case(pattern: str, names: Collection[str]) -> str:
    is_part = any(pattern in name for name in names)
    return f"Did you mean '*{pattern}*'?" if is_part else suggest(pattern, names)


def natural(name: str) -> list[str]:
    """A sort key that puts b512 before b65536."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
