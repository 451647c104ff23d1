"""Complete what a file says about where its rows were measured."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from tracker.domain.results import Revision, Run, Testbed
from tracker.domain.shas import ShaIndex
from tracker.errors import listing
from tracker.readers.rows import Origin, Source, commit_id

IMPORTED = "imported"  # never this machine's baseline
_USUAL_BRANCHES = ("main", "master", "trunk")
_FLAGS = {"night": "--date", "commit": "--commit", "testbed": "--testbed"}


@dataclass(frozen=True)
class Context:
    """What the flags, the database and git add."""

    night_of: Callable[[str], date]  # for a commit with no date
    night: date | None = None
    commit: str = ""
    testbed: str = ""
    branch: str = ""  # the tracked one, if it is configured
    last_branch: str = ""  # the tracked one so far
    known: Mapping[str, Revision] = field(default_factory=dict)  # git's commits, by their SHAs


def complete(source: Source, origins: Sequence[Origin], context: Context) -> list[Run]:
    """For each origin, its run, as yet without results."""
    times = [source.times.get(origin) for origin in origins]
    given = {"night": context.night, "commit": commit_id(context.commit), "testbed": context.testbed}
    for name, value in given.items():
        own = {getattr(origin, name) for origin in origins}
        several = len(own - {None, ""}) > 1
        if value and several and all(own):
            raise source.error(
                None, f"has several values of its own for {_FLAGS[name]}. Leave that flag out."
            )
        if value:
            origins = [o if several and getattr(o, name) else o._replace(**{name: value}) for o in origins]  # type: ignore[arg-type]
        elif name != "testbed" and len(own) > 1 and not all(own):
            flag = _FLAGS[name]
            raise source.error(
                source.first_blank.get(name),
                f"has no {flag[2:]}, as other rows do. Fill it in, or add {flag}.",
            )
    if not any(origin.commit for origin in origins):
        if len({origin.night for origin in origins}) == 1:
            raise source.error(None, "names no commit. Add --commit SHA.")
        source.note("has no commits, so each date stands for one")
        origins = [origin._replace(commit=str(origin.night)) for origin in origins]
    if origins[0].night is None:
        nights = {commit: context.night_of(commit) for commit in {origin.commit for origin in origins}}
        source.note(f"has no date, so it goes under {max(nights.values())}; --date says otherwise")
        origins = [origin._replace(night=nights[origin.commit]) for origin in origins]
    revisions = _revisions(source, origins, context)
    tracked = _tracked_branch({origin.branch for origin in origins if origin.tracked is None}, context)
    runs = []
    for origin, time in zip(origins, times, strict=True):
        assert origin.night is not None
        on_line = not origin.branch or (
            origin.branch == tracked if origin.tracked is None else origin.tracked
        )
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
                on_line,
                origin.tracker_version,
                origin.attempt,
                measured_at=time,
                is_tip=origin.is_tip,
            )
        )
    if apart := sorted({run.branch for run in runs if not run.tracked}):
        names = listing(apart, 5)
        source.note(f"kept apart from the tracked branch: {names}; --branch names the tracked one")
    if len(testbeds := sorted({run.testbed.name for run in runs})) > 1:
        names = listing([f"'{name}'" for name in testbeds], 5)
        source.note(f"names {len(testbeds)} testbeds, which never share a baseline: {names}")
    return runs


def _tracked_branch(names: set[str], context: Context) -> str:
    usual = (name for name in (context.last_branch, *_USUAL_BRANCHES) if name and name in names)
    return context.branch or next(usual, "")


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
