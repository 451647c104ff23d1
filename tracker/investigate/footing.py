"""Give two commits the same packages, as far as the commits themselves do not ask for others.

A cached build keeps the packages of the day on which it was made. Set beside a newer build, it would put
the blame for a dependency's release on whichever commit came next.
"""

from tracker.domain import packages
from tracker.domain.packages import PackageChange
from tracker.investigate.runner import CommitRunner


def differences(runner: CommitRunner, old: str, new: str) -> tuple[PackageChange, ...]:
    return packages.changes(runner.packages(old), runner.packages(new))


def equalise(runner: CommitRunner, old: str, new: str) -> None:
    """Build the two from nothing, in turns, for as long as they differ.

    One may come out as it did before, although the other was built in between. No release has then come
    out meanwhile, so what still differs is the commits' own doing.
    """
    for turn, sha in enumerate((old, new, old, new)):
        if not differences(runner, old, new):
            return
        earlier = runner.packages(sha)
        if not runner.rebuild(sha):
            return
        runner.progress.note(f"The two commits have different packages, so {sha[:7]} is built afresh.")
        if runner.packages(sha) == earlier and turn:
            return
