"""`tracker import`: read files and issues into the database: all of them, or none."""

import itertools
import platform
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import partial
from pathlib import Path

from tracker.config.settings import Settings
from tracker.domain.progress import Progress
from tracker.domain.results import Revision
from tracker.errors import TrackerError, counted, listing
from tracker.history import History, ancestry, storage, transport
from tracker.measure.machine import testbed_name
from tracker.measure.revisions.git import Repository
from tracker.readers import detect
from tracker.readers.collect import Collected, settle
from tracker.readers.directions import Directions
from tracker.readers.origins import Context, run_key
from tracker.readers.rows import Options, Row, Source
from tracker.report.terminal import preview
from tracker.store import bulk_import, cursor, reading


@dataclass(frozen=True)
class Request:
    files: Sequence[Path]
    issues: Sequence[int]
    options: Options
    better: Sequence[str] = ()
    night: date | None = None
    commit: str = ""
    testbed: str = ""
    is_dry_run: bool = False
    reports: Sequence[str] = ()  # the tracker's own comments, already fetched


def import_results(settings: Settings, request: Request, progress: Progress) -> str:
    """A dry run stores nothing, and returns what it would have."""
    with storage.for_reading(settings) as database, database.read() as connection:
        directions = Directions.from_flags(request.better, reading.metrics(connection))
        last_branch, cases = reading.latest_names(connection)[1], reading.case_params(connection)
    options = replace(request.options, metrics=frozenset(directions.named))
    read = []
    for path in request.files:
        source = Source(str(path), options)
        read.append(Collected(source, detect.read_file(source, path)))
    for number in request.issues:
        source = Source(f"issue {number}", options)
        read.append(Collected(source, _issue_rows(source, settings, number)))
    if request.reports:
        source = Source("the issue", options)
        read.append(Collected(source, _report_rows(source, request.reports)))
    settle(read, directions, cases)
    directions.check_used([column for each in read for column in each.columns])
    with storage.for_reading(settings) as database, database.read() as connection:
        context = Context(
            # Under the date that the commit already has, a second import is seen to be one.
            night_of=lambda sha: reading.latest_night_of(connection, sha) or settings.today(),
            night=request.night,
            commit=request.commit,
            testbed=request.testbed,
            branch=settings.branch or "",
            last_branch=last_branch,
            known=_commits_in_git(settings),
            machines=reading.last_machines(connection),
            own_testbed=_own_testbed(settings),
            lines=reading.lines(connection),
        )
        for sha, testbed, moment, night in reading.moments(connection):
            context.moments.setdefault(run_key(sha, testbed), []).append((moment, night))
        # A run that is spread over several files belongs to the night of the earliest.
        in_order = sorted(read, key=lambda each: min(each.source.times.values(), default=datetime.min))
        runs_of = {each: each.runs(context) for each in in_order}
        runs = [runs_of[each] for each in read]
    carried = [piece for each in read for piece in _carried(each.source)]
    if request.is_dry_run:
        return "\n\n".join(
            preview.render(each.source.name, own, partial(_notes, each.source))
            for each, own in zip(read, runs, strict=True)
        )
    with History.open(settings, create=True) as history:
        rules = history.rules
        with history.database.write() as connection:
            was_analysed = not cursor.has_nights_left(connection)
            tallies = [bulk_import.merge(connection, each) for each in runs]
            renumbered = transport.restore(connection, carried, rules) if carried else {}
            # Nights that bring their own incidents are not analysed a second time, apart from the last.
            if was_analysed and all(
                each.source.incidents and not each.source.lacks_incidents for each in read
            ):
                cursor.skip_to(
                    connection,
                    min(max(piece.night for piece in carried), max(max(t.nights) for t in tallies)),
                )
        ancestry.learn(history.database, settings.repo)
        history.warn_of_idle_floors()
        misdated = history.misdated
    for each, tally in zip(read, tallies, strict=True):
        if max(tally.nights) > settings.today() and max(tally.nights) not in misdated:
            each.source.note(f"holds dates in the future; reports now show {max(tally.nights)} by default")
        progress.note(_summary(each.source, tally))
    for old, new in renumbered.items():
        progress.note(f"Incident {old} of the imported results is incident {new} in this database.")
    return ""


def _own_testbed(settings: Settings) -> str:
    """A project that names no suites only imports, and has no machine of its own."""
    return testbed_name(settings.testbed, platform.node()) if "suites" in settings.model_fields_set else ""


def _carried(source: Source) -> list[transport.Piece]:
    try:
        return transport.parse(source.incidents)
    except ValueError as error:
        fix = "Import it as the tracker wrote it; from an export, --ignore-column incidents leaves them out."
        raise source.error(None, f"its incidents are damaged ({error}). {fix}") from None


def _issue_rows(source: Source, settings: Settings, number: int) -> Iterator[Row]:
    from tracker.conversation.nights import connect  # PyGithub is slow to import

    board = connect(settings)
    own, others = board.comments(number)
    source.notes["skipped a comment by someone else"] = others
    source.notes["skipped a comment that holds no results"] = sum(not detect.is_report(body) for body in own)
    reports = [body for body in own if detect.is_report(body)]
    if not reports:
        fix = "If another account posted them, set `github.author` or TRACKER_AUTHOR."
        raise TrackerError(
            f"Issue {number} has no reports by {board.author or 'the configured author'}. {fix}"
        )
    return _report_rows(source, reports)


def _report_rows(source: Source, reports: Sequence[str]) -> Iterator[Row]:
    return itertools.chain.from_iterable(detect.read_report(source, body) for body in reports)


def _commits_in_git(settings: Settings) -> dict[str, Revision]:
    if settings.repo is None:
        return {}
    repository = Repository.open(settings.repo)
    commits = repository.first_parents(settings.branch or repository.default_branch())
    return {revision.sha: revision for revision in commits}


def _summary(source: Source, tally: bulk_import.Tally) -> str:
    first, last = min(tally.nights), max(tally.nights)
    lines = [
        f"{source.name} ({source.format}): {counted(tally.results, 'result')}, {tally.failed:,} failed, "
        f"of {counted(len(tally.revisions), 'commit')}, {first if first == last else f'{first} to {last}'}: "
        f"{tally.results - tally.known:,} added, {tally.known:,} already stored."
    ]
    if tally.differing:
        lines.append(
            f"kept as a later attempt, since other figures were stored: {counted(tally.differing, 'result')}"
        )
    return "\n  ".join([*lines, *_notes(source)])


def _notes(source: Source) -> list[str]:
    """Some are known only once all of the file's runs have been made."""
    notes = [
        f"{note} ({times:,} times)" if times > 1 else note for note, times in source.notes.items() if times
    ]
    if names := [f"'{name}'" for name in sorted(source.repeated)]:
        fix = "--case-column tells them apart" if source.has_columns else "give each a name of its own"
        notes.append(
            f"took the median of entries that share a name: {listing(names, 3)}; if they differ, {fix}"
        )
    return notes
