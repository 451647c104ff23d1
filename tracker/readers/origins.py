"""Complete what a file says about where its rows were measured."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Any

from tracker.domain.branches import USUAL_MAIN, plain_name
from tracker.domain.results import IMPORTED, MACHINE, Revision, Run, Testbed
from tracker.domain.shas import MIN_PREFIX, ShaIndex, is_sha
from tracker.errors import listing
from tracker.readers.rows import Origin, Source, commit_id

_FLAGS = {"night": "--date", "commit": "--commit", "testbed": "--testbed"}

_LONGEST_PAUSE = timedelta(hours=6)  # between two results of one run

MOST_NOTES = 12  # A pool of runners has another host every night.


@dataclass(frozen=True)
class Context:
    """What the flags, the database and git add."""

    night_of: Callable[[str], date]  # for a commit with no date
    night: date | None = None
    commit: str = ""
    testbed: str = ""
    branch: str = ""  # the tracked branch, if it is configured
    last_branch: str = ""  # the branch that the database has tracked so far
    known: Mapping[str, Revision] = field(default_factory=dict)  # git's commits, by their SHAs
    machines: dict[str, str] = field(default_factory=dict)  # the last that a file named, by testbed
    own_testbed: str = ""  # this machine's, if the project has suites to measure on it
    lines: Collection[str] = ()  # the other branches that the database has
    # When results were measured, with their nights, by `run_key`. Each file adds its own for the next.
    moments: dict[tuple[str, str], list[tuple[datetime, date]]] = field(default_factory=dict)


def run_key(commit: str, testbed: str) -> tuple[str, str]:
    return commit[:MIN_PREFIX] if is_sha(commit) else commit, testbed or IMPORTED


def complete(source: Source, origins: Sequence[Origin], context: Context) -> list[Run]:
    """One run for each origin. The runs have no results yet."""
    times = [source.times.get(origin) for origin in origins]
    origins = _with_flag(source, origins, "commit", commit_id(context.commit))
    origins = _with_flag(source, origins, "testbed", context.testbed)
    origins = _on_their_first_nights(source, origins, times, context)
    origins = _with_flag(source, origins, "night", context.night)
    origins = _with_commits_and_nights(source, origins, context)
    revisions = _revisions(source, origins, context)
    origins = _with_branches(origins, context)
    runs = []
    for origin, time in zip(origins, times, strict=True):
        assert origin.night is not None
        testbed = Testbed(origin.testbed or IMPORTED, origin.hardware)
        revision = revisions[origin.commit]
        if origin.ancestors or origin.descendants:
            revision = replace(revision, ancestors=origin.ancestors, descendants=origin.descendants)
        runs.append(
            Run(
                origin.night,
                revision,
                testbed,
                origin.project,
                origin.branch,
                bool(origin.tracked),
                origin.tracker_version,
                origin.attempt,
                environment={MACHINE: origin.machine} if origin.machine else dict(origin.environment),
                measured_at=time,
                is_tip=origin.is_tip,
                is_backfill=origin.is_backfill,
            )
        )
    if apart := sorted({run.branch for run in runs if not run.tracked}):
        names = listing(apart, 5)
        source.note(f"kept apart from the tracked branch: {names}; --branch names the tracked one")
    last = context.machines
    for run in sorted((run for run in runs if MACHINE in run.environment), key=lambda run: run.night):
        new = run.environment[MACHINE]
        if last.setdefault(run.testbed.name, new) != new and len(source.notes) < MOST_NOTES:
            fix = "--testbed gives each machine a baseline of its own"
            source.note(
                f"the machine changes from '{last[run.testbed.name]}' to '{new}' on {run.night}; {fix}"
            )
        last[run.testbed.name] = new
    if len(testbeds := sorted({run.testbed.name for run in runs})) > 1:
        names = listing([f"'{name}'" for name in testbeds], 5)
        source.note(f"names {len(testbeds)} testbeds, which never share a baseline: {names}")
    if context.own_testbed and not all(origin.testbed for origin in origins):
        fix = f"if they were measured here, import them with --testbed {shlex.quote(context.own_testbed)}"
        source.note(f"results that name no testbed are no baseline for this machine; {fix}")
    return runs


def _with_flag(source: Source, origins: Sequence[Origin], name: str, value: Any) -> Sequence[Origin]:
    """A flag fills in the blanks. It also replaces the file's own value, if the file has only one."""
    flag = _FLAGS[name]
    own = {getattr(origin, name) for origin in origins}
    has_several, has_blanks = len(own - {None, ""}) > 1, not all(own)
    if value and has_several and not has_blanks:
        raise source.error(None, f"has several values of its own for {flag}. Leave that flag out.")
    if value:
        return [
            origin if has_several and getattr(origin, name) else origin._replace(**{name: value})
            for origin in origins
        ]
    if name != "testbed" and len(own) > 1 and has_blanks:
        raise source.error(
            source.first_blank.get(name),
            f"has no {flag.removeprefix('--')}, as other rows do. Fill it in, or add {flag}.",
        )
    return origins


def _on_their_first_nights(
    source: Source, origins: Sequence[Origin], times: Sequence[datetime | None], context: Context
) -> list[Origin]:
    """Results of one commit that follow each other closely are one run, of the night on which it began."""
    own = defaultdict(list)
    for origin, time in zip(origins, times, strict=True):
        if time and origin.night and origin.hour is not None:
            own[run_key(origin.commit, origin.testbed)].append((time, origin.night))
    nights: dict[tuple[tuple[str, str], datetime | None], date] = {}
    for key, moments in own.items():
        earlier = context.moments.setdefault(key, [])
        runs: list[list[tuple[datetime, date]]] = []
        for moment in sorted([*earlier, *moments]):
            if not runs or moment[0] - runs[-1][-1][0] > _LONGEST_PAUSE:
                runs.append([])
            runs[-1].append(moment)
        for run in runs:
            (start, first_night), (end, _) = run[0], run[-1]
            # A commit that is measured round the clock has a run on each date.
            if end - start < timedelta(days=1) - _LONGEST_PAUSE or source.is_curve:
                nights |= {(key, time): first_night for time, _ in run}
        earlier += moments
    return [
        origin._replace(night=nights.get((run_key(origin.commit, origin.testbed), time), origin.night))
        for origin, time in zip(origins, times, strict=True)
    ]


def _with_commits_and_nights(source: Source, origins: Sequence[Origin], context: Context) -> Sequence[Origin]:
    """Fill in the commits of a file that has only dates, or the dates of one that has only commits."""
    if not any(origin.commit for origin in origins):
        if len({origin.night for origin in origins}) == 1:
            raise source.error(None, "names no commit. Add --commit SHA.")
        source.note("has no commits, so each date stands for one")
        origins = [origin._replace(commit=str(origin.night)) for origin in origins]
    if origins[0].night is None:
        nights = {commit: context.night_of(commit) for commit in {origin.commit for origin in origins}}
        source.note(f"has no date, so it goes under {max(nights.values())}; --date says otherwise")
        origins = [origin._replace(night=nights[origin.commit]) for origin in origins]
    return origins


def _with_branches(origins: Sequence[Origin], context: Context) -> list[Origin]:
    """Give each branch one spelling, and say whether it is the tracked one. An export says that itself."""
    nights = defaultdict(list)
    for origin in origins:
        if origin.tracked is None and origin.night:
            nights[plain_name(origin.branch)].append(origin.night)
    tracked = {"", *_tracked_names(nights, plain_name(context.branch), plain_name(context.last_branch))}
    stored = {plain_name(name): name for name in (*sorted(context.lines, reverse=True), context.last_branch)}

    def settled(origin: Origin) -> Origin:
        if origin.tracked is not None:
            return origin._replace(tracked=origin.tracked or not origin.branch)
        name = plain_name(origin.branch)
        is_tracked = name in tracked
        return origin._replace(branch=name if is_tracked else stored.get(name, name), tracked=is_tracked)

    return list(map(settled, origins))


def _tracked_names(nights: Mapping[str, Sequence[date]], configured: str, last: str) -> set[str]:
    """The tracked branch, and the names that it had before it was renamed or has had since."""
    if last and configured not in ("", *USUAL_MAIN):
        return {last}  # The configured branch is a further one, with series of its own.
    usual = [name for name in (last, *USUAL_MAIN) if name and name in nights]
    main = configured or next(iter(usual), "")
    if main not in nights:
        return {main, last}
    return {main, *(name for name in usual if _follow(nights[name], nights[main]))}


def _follow(one: Sequence[date], other: Sequence[date]) -> bool:
    """Whether one branch ends where the other begins. They may share the day of the renaming."""
    return set(one) != set(other) and (max(one) <= min(other) or max(other) <= min(one))


def _revisions(source: Source, origins: Sequence[Origin], context: Context) -> dict[str, Revision]:
    """A short and a full SHA of one commit are one revision."""
    described = {o.commit: o for o in sorted(origins, key=lambda o: (o.subject, o.repo_url))}
    revisions: dict[str, Revision] = {}
    in_git, in_file = ShaIndex(context.known), ShaIndex()
    for sha in sorted(described, reverse=True):  # A SHA then comes before its prefixes.
        longer = in_file.matching(sha)
        if len(longer) > 1:
            raise source.error(
                None, f"commit {sha} could be {longer[0]} or {longer[1]}. Give more of its SHA."
            )
        if longer:
            revisions[sha] = revisions[longer[0]]
            continue
        in_file.add(sha)
        origin, full = described[sha], in_git.matching(sha)
        if len(full) == 1:
            revisions[sha] = context.known[full[0]]
        else:
            revisions[sha] = Revision(sha, origin.subject, origin.position, origin.repo_url)
    return revisions
