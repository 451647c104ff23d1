"""Take back from the issue what the database lacks, before anything is posted over it.

A runner may keep nothing, a push may have failed, or a database may be an old backup. The comments then hold
the only record of what is open.
"""

from datetime import date, timedelta

from tracker.config.settings import Settings
from tracker.conversation import nights
from tracker.domain.progress import Progress
from tracker.errors import counted
from tracker.github.issues import Issues
from tracker.history import History, storage
from tracker.jobs import import_results
from tracker.jobs.parts import Parts
from tracker.readers import detect
from tracker.readers.rows import Options
from tracker.store import outbox, reading


def recover(settings: Settings, issues: Issues, night: date | None, progress: Progress) -> None:
    """It reads the issues of the months that may be posted to: `night`'s, the latest, and any that is due.

    Where the database does not know a month's issue, it reads the month before too.
    """
    with storage.for_reading(settings) as database:
        with database.read() as connection:
            stored = {line: set(reading.nights(connection, line)) for line in reading.lines(connection)}
            names, due = reading.latest_names(connection), outbox.due(connection)
        project, branch = names if stored else Parts(settings, Progress()).source.names()
        poster = nights.Poster(History(database, settings), issues)
        latest = night or max(stored.get("") or [settings.today()])
        days = [latest, *(each.night for each in due)]
        if settings.sync:  # A night that could not be pushed may have begun a new month.
            days += [latest + timedelta(1), night or settings.today()]
        months = {day.replace(day=1) for day in days}
        found, unpushed = [], set()
        lacking: dict[tuple[date, str], list[str]] = {}
        for line in dict.fromkeys(["", *stored]):
            unknown = [month for month in months if not poster.issue_of(month, line, project, branch).number]
            for month in months | {(month - timedelta(1)).replace(day=1) for month in unknown}:
                issue = poster.issue_of(month, line, project, branch)
                if (number := issues.find(issue)) is None:
                    continue
                found.append((issue, number))
                for day, parts in poster.posted_nights(number, line).items():
                    if poster.was_never_pushed(parts):
                        unpushed.add((day, line))
                    if day not in stored.get(line, ()) or (day, line) in unpushed:
                        lacking[day, line] = parts
    reports = {place: parts for place, parts in lacking.items() if any(map(detect.is_report, parts))}
    if not reports:
        return
    progress.note(
        f"The database lacks {counted(len(reports), 'night')} that the issue has; taking them back."
    )
    bodies = [body for _, parts in sorted(reports.items()) for body in parts if detect.is_report(body)]
    with (
        History.open(settings, create=True) as history,
        history.database.on_one_machine("taking nights back", may_go_alone=True),
    ):
        import_results.import_results(
            settings, import_results.Request((), (), Options(), reports=bodies), progress
        )
        for issue, number in found:
            nights.Poster(history, issues).remember_issue(issue, number)
        with history.database.write() as connection:
            for day, line in reports:
                outbox.mark_posted(connection, day, line)
                if (day, line) in unpushed and not history.database.alone_as:
                    outbox.mark_stale(connection, day, line)  # Its comment still says that it is not stored.
