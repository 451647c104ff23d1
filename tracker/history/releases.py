"""What changed between two dates, or between two releases by the nearest commits that were measured."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date

from tracker.analysis import compare, net
from tracker.analysis.judge import Judge
from tracker.analysis.order import Order
from tracker.domain.comparison import Day, Release, Summary
from tracker.domain.globs import name_matches
from tracker.domain.incidents import Incident
from tracker.domain.net import Fate
from tracker.domain.results import Run
from tracker.domain.series import Place
from tracker.errors import TrackerError
from tracker.history import History, branches, lookup
from tracker.history.night import repo_url
from tracker.measure.revisions.git import Repository, work_tree_of
from tracker.store import reading

_Reached = dict[str, tuple[str, int]]  # by commit: the nearest measured one, and how many commits away it is


def summary(history: History, old: str, new: str, only: Sequence[str] = ()) -> Summary:
    first, last = _end(history, old), _end(history, new)
    if isinstance(first, Release) and isinstance(last, Release):
        return _between_releases(history, first, last, only)
    if isinstance(first, Release) or isinstance(last, Release):
        raise TrackerError(f"Of {old} and {new}, only one is a date. Give two dates, or two releases.")
    if first.night >= last.night:
        raise TrackerError(f"Nothing was measured after {old} and up to {new}. Give the earlier date first.")
    return _between_days(history, first, last, only)


def of_month(history: History, month: date, last: date) -> Summary | None:
    """From the last night before the month, or else from its start, to its last night up to `last`."""
    nights = [night for night in history.nights() if night <= last]
    own = [night for night in nights if night.replace(day=1) == month]
    if not own or own[-1] == nights[0]:
        return None
    earlier = [night for night in nights if night < month]
    first = earlier[-1] if earlier else net.fullest_start(history.table(own[0], own[-1]), own[:-1])
    return _between_days(history, Day(str(first), first), Day(str(own[-1]), own[-1]), only=())


def tags(history: History) -> list[Release]:
    """Those that are no older than all that was measured. A lost repository is no error, and has none."""
    repo = history.settings.repo
    if repo is None or not (work_tree_of(repo) or (repo / "HEAD").is_file()):
        return []
    repository = Repository.open(repo)
    named = repository.tags()
    earlier, later = _reached(history, repository, named.values())
    return [_nearest(name, sha, earlier, later) for name, sha in named.items() if sha in earlier]


def _between_days(history: History, old: Day, new: Day, only: Sequence[str]) -> Summary:
    def wanted(name: str) -> bool:
        return name_matches(name, only)

    def side(place: Place) -> int:
        return (place.night > new.night) - (place.night <= old.night)

    table = history.table(old.night, new.night, wanted if only else None)
    incidents = history.incidents(new.night)
    earlier, judge = Judge(table, history.incidents(old.night)), Judge(table, incidents)
    ends = net.points_on(earlier, history.line, old.night), net.points_on(judge, history.line, new.night)
    # An incident counts from the night that first saw it, or one that is seen late would be in no month.
    starts = [(each, Place(each.opened_on, "")) for each in incidents]
    fates = _fates(starts, side, {key.case.name for key in table.cases})
    url = repo_url(history.settings, list(table.runs.values()))
    return Summary(old, new, compare.of_levels(judge.between(*ends)), net.between(table, *ends), fates, url)


def _between_releases(history: History, old: Release, new: Release, only: Sequence[str]) -> Summary:
    if old.sha == new.sha:
        fix = f"`tracker backfill --from {old.name} --to {new.name}` measures both."
        raise TrackerError(
            f"The nearest measured commit to both {old.name} and {new.name} is {old.sha[:7]}. {fix}"
        )
    two = lookup.two_commits(history, old.sha, new.sha, only)
    history = history.on(min(run.line for run in two.head))
    with history.database.read() as connection:
        order = Order(branches.runs_of(connection, history.line, history.misdated).values())
    first, last = _rank(order, two.base), _rank(order, two.head)

    def side(place: Place) -> int:
        if place.sha and order.find(place) < 0:  # It is on the main branch, after this one has left that.
            return 1
        return (order.rank(place) > last) - (order.rank(place) <= first)

    known = {each.id: each for branch in (history.on(""), history) for each in branch.incidents()}
    starts = sorted(((each, each.bad) for each in known.values()), key=lambda pair: order.rank(pair[1]))
    fates = _fates(starts, side, {result.case.name for run in two.head for result in run.results})
    url = history.settings.repo_url or two.head[0].revision.repo_url
    return Summary(old, new, two.rows, two.net, fates, url)


def _fates(
    starts: Iterable[tuple[Incident, Place]], side: Callable[[Place], int], cases: Collection[str]
) -> list[tuple[Fate, Incident]]:
    own = ((each, began) for each, began in starts if any(series.case in cases for series in each.members))
    return [(fate, each) for each, began in own if (fate := net.fate(each, began, side))]


def _rank(order: Order, runs: Sequence[Run]) -> float:
    """A commit of another branch stands where that branch began."""
    for shas in ({runs[0].revision.sha}, set(runs[0].revision.ancestors)):
        if ranks := [order.rank(place) for place in order.places if place.sha in shas]:
            return max(ranks)
    return -1


def _end(history: History, ref: str) -> Release | Day:
    """A tag or a commit that is named like a date is taken for the tag or the commit."""
    repository = Repository.open(history.settings.repo) if history.settings.repo else None
    if repository and (sha := repository.find(ref)):
        return _nearest(ref, sha, *_reached(history, repository, [sha]))
    with history.database.read() as connection:
        is_date = re.fullmatch(r"\d{4}-\d\d-\d\d", ref) and not reading.stored_sha(connection, ref)
    return _day(history, ref) if is_date else Release(ref, lookup.stored_sha(history, ref))


def _day(history: History, text: str) -> Day:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise TrackerError(f"{text} is no day of the calendar. Write a date as YYYY-MM-DD.") from None
    nights = history.nights()
    if not nights or day < nights[0]:
        fix = f"The first night is {nights[0]}." if nights else "Check --db and --branch."
        raise TrackerError(f"{history.database.path} has no results up to {day}. {fix}")
    return Day(text, max(night for night in nights if night <= day))


def _nearest(name: str, sha: str, earlier: _Reached, later: _Reached) -> Release:
    """Of two that are as near, it is the earlier one, since that holds nothing that the release lacks."""
    found = [
        Release(name, reached[sha][0], sign * reached[sha][1])
        for sign, reached in ((-1, earlier), (1, later))
        if sha in reached
    ]
    if not found:
        raise TrackerError(f"No commit before or after {name} has been measured. Run `tracker backfill`.")
    return min(found, key=lambda each: abs(each.distance))


def _reached(history: History, repository: Repository, shas: Iterable[str]) -> tuple[_Reached, _Reached]:
    """For these commits, the nearest measured ones before them, and those after them."""
    with history.database.read() as connection:
        measured = sorted(reading.commits_with_points(connection))
    parents = repository.first_parent_links([*shas, *measured])
    children: defaultdict[str, list[str]] = defaultdict(list)
    for sha, parent in parents.items():
        children[parent].append(sha)
    return _walk(measured, children), _walk(measured, {sha: [parent] for sha, parent in parents.items()})


def _walk(measured: Sequence[str], neighbours: Mapping[str, Sequence[str]]) -> _Reached:
    found, queue = {sha: (sha, 0) for sha in measured}, deque(measured)
    while queue:
        sha = queue.popleft()
        start, distance = found[sha]
        for each in neighbours.get(sha, ()):
            if each not in found:
                found[each] = start, distance + 1
                queue.append(each)
    return found
