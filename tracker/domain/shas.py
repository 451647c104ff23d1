"""The one rule by which a short and a full SHA name the same commit."""

from collections import defaultdict
from collections.abc import Iterable

MIN_PREFIX = 7  # A shorter id stands only for itself.


def is_sha(text: str) -> bool:
    return len(text) >= MIN_PREFIX and not text.strip("0123456789abcdef")


def same_commit(one: str, other: str) -> bool:
    """Either may have only the first digits. Any other label, such as a version, must be equal."""
    if is_sha(one) and is_sha(other):
        return one.startswith(other) or other.startswith(one)
    return one == other


class ShaIndex:
    """Finds the known SHAs that may be a given commit, without comparing it with each of them."""

    def __init__(self, shas: Iterable[str] = ()) -> None:
        self._by_prefix: defaultdict[str, list[str]] = defaultdict(list)
        for sha in shas:
            self.add(sha)

    def add(self, sha: str) -> None:
        self._by_prefix[sha[:MIN_PREFIX]].append(sha)

    def remove(self, sha: str) -> None:
        self._by_prefix[sha[:MIN_PREFIX]].remove(sha)

    def matching(self, sha: str) -> list[str]:
        """More than one means that `sha` is ambiguous."""
        return [known for known in self._by_prefix.get(sha[:MIN_PREFIX], ()) if same_commit(known, sha)]


def short(sha: str) -> str:
    """A revision that is not named by a SHA, such as a wheel's version, stays whole."""
    return sha[:MIN_PREFIX] if is_sha(sha) and len(sha) > 12 else sha
