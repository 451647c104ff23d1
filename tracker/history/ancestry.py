"""Ask git how the measured commits are related, so that commands with no repository know it too."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from tracker.measure.revisions.git import Repository, work_tree_of
from tracker.store import ancestry, reading
from tracker.store.database import Database


def learn(database: Database, repo: Path | None) -> None:
    if found := news(database, repo):
        database.write_soon(lambda connection: ancestry.add(connection, found))


def news(database: Database, repo: Path | None) -> set[tuple[str, str]]:
    """What git knows and the database does not. A report needs no repository, so a lost one is no error."""
    if repo is None or not (work_tree_of(repo) or (repo / "HEAD").is_file()):
        return set()
    with database.read() as connection:
        commits, known = reading.commits(connection), set(ancestry.pairs(connection))
    parents = Repository.open(repo).first_parent_links(list(commits))
    return set(_nearest_tracked(commits, parents)) - known


def _nearest_tracked(commits: Mapping[str, bool], parents: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each commit, after its nearest ancestor that was measured on the tracked branch."""
    for sha in commits:
        ancestor = parents.get(sha)
        while ancestor and not commits.get(ancestor):
            ancestor = parents.get(ancestor)
        if ancestor:
            yield ancestor, sha
