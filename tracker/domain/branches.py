"""The name of a branch, however git or a CI system spells it."""

import re

USUAL_MAIN = ("main", "master", "trunk")


def plain_name(spelling: str) -> str:
    """A merge queue's branch holds what is about to be its base branch, and so counts as that."""
    name = re.sub(r"^((refs/)?heads/|((refs/)?remotes/)?(origin|upstream)/)", "", spelling)
    queue = re.fullmatch(r"gh-readonly-queue/(.+)/pr-[^/]+", name)
    name = queue[1] if queue else name
    return name.lower() if name.lower() in USUAL_MAIN else name
