"""One runner's share of the matrix."""

import hashlib
import re
from typing import NamedTuple


class Shard(NamedTuple):
    number: int  # from 1
    of: int

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"

    @classmethod
    def parse(cls, text: str) -> "Shard | None":
        match = re.fullmatch(r"([1-9]\d{0,2})/([1-9]\d{0,2})", text.strip(), re.ASCII)
        return cls(int(match[1]), int(match[2])) if match and int(match[1]) <= int(match[2]) else None


def shard_of(case: str, count: int) -> int:
    """The shard that draws the highest lot for this name.

    So a case stays put when others come and go, and one more shard moves only the cases that it takes.
    """
    return max(range(1, count + 1), key=lambda number: hashlib.sha256(f"{number} {case}".encode()).digest())
