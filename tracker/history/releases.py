"""What changed between two releases, going by the nearest commits that were measured."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from tracker.analysis.order import Order
from tracker.domain.comparison import Release, Summary
from tracker.domain.incidents import Incident
from tracker.domain.results import Run
from tracker.errors import TrackerError
from tracker.history import History, branches, lookup
from tracker.measure.revisions.git import Repository
from tracker.store import reading


def summary(history: History, old: str, new: str, only: Sequence[str] = ()) -> Summary:
    (old_sha, old_distance), (new_sha, new_distance) = (_nearest(history, ref) for ref in (old, new))
    if old_sha == new_sha:
        fix = f"`tracker backfill --from {old} --to {new}` measures both."
        raise TrackerError(f"The nearest measured commit to both {old} and {new} is {old_sha[:7]}. {fix}")
    two = lookup.two_commits(history, old_sha, new_sha, only)
    history = history.on(min(run.line for run in two.head))
    with history.database.read() as connection:
        order = Order(branches.runs_of(connection, history.line, history.misdated).values())
    first, last = _rank(order, two.base), _rank(order, two.head)
    cases = {result.case.name for run in two.head for result in run.results}
    known = {each.id: each for branch in (history.on(""), history) for each in branch.incidents()}
    between = [
        each
        for each in known.values()
        if _stands(each, order, first, last) and any(s.case in cases for s in each.members)
    ]
    url = history.settings.repo_url or two.head[0].revision.repo_url
    ends = Release(old, two.base, old_distance), Release(new, two.head, new_distance)
    return Summary(*ends, two.rows, sorted(between, key=lambda each: order.rank(each.bad)), url)


def _rank(order: Order, runs: Sequence[Run]) -> float:
    """A commit of another branch stands where that branch began."""
    for shas in ({runs[0].revision.sha}, set(runs[0].revision.ancestors)):
        if ranks := [order.rank(place) for place in order.places if place.sha in shas]:
            return max(ranks)
    return -1


def _stands(incident: Incident, order: Order, first: float, last: float) -> bool:
    if order.find(incident.bad) < 0 or not first < order.rank(incident.bad) <= last:
        return False
    if incident.state == "recovered":
        returns = [each.since for each in incident.members if each.since and order.find(each.since) >= 0]
        return not returns or max(map(order.rank, returns)) > last
    return incident.state != "dismissed" or incident.ending == "unmeasured"


def _nearest(history: History, ref: str) -> tuple[str, int]:
    """Of two that are as near, it is the earlier one, since that holds nothing that the release lacks."""
    repository = Repository.open(history.settings.repo) if history.settings.repo else None
    if repository is None or (sha := repository.find(ref)) is None:
        return lookup.stored_sha(history, ref), 0
    with history.database.read() as connection:
        measured = reading.commits_with_points(connection)
    parents = repository.first_parent_links([sha, *measured])
    earlier = next(((each, -n) for n, each in enumerate(_line(sha, parents)) if each in measured), None)
    found, reach = [earlier] if earlier else [], -earlier[1] if earlier else None
    for later in sorted(measured):
        found += [(later, n) for n, each in enumerate(islice(_line(later, parents), reach)) if each == sha]
    if not found:
        raise TrackerError(f"No commit before or after {ref} has been measured. Run `tracker backfill`.")
    return min(found, key=lambda each: abs(each[1]))


def _line(sha: str, parents: Mapping[str, str]) -> Iterator[str]:
    while sha:
        yield sha
        sha = parents.get(sha, "")
