"""`tracker check`."""

from datetime import date

from tracker.analysis import gate
from tracker.config.settings import Settings
from tracker.domain.progress import Progress
from tracker.errors import TrackerError
from tracker.history import History


def check(settings: Settings, night: date | None, branch: str | None, progress: Progress) -> list[str]:
    """Returns a line for each thing that trips the gate."""
    with History.read(settings) as history:
        if not history.database.exists and "no_results" not in settings.fail_on:
            raise TrackerError(f"{history.database.path}: there is no database to check. Check --db.")
        history.warn_of_idle_floors()
        named = history.of_branch(branch)
        shown = _as_reported(named, night, branch)
        report = shown.night(night or shown.night_to_check())
        lines = gate.tripped(report, settings.fail_on)
        if shown.line != named.line:
            lines = [f"{shown.line}: {line}" for line in lines]
            # Another branch's night must not hide what is wrong on the main one.
            if earlier := [each for each in named.nights() if each <= report.night]:
                lines += gate.tripped(
                    named.night(earlier[-1] if night else named.night_to_check()), settings.fail_on
                )
    if lines:
        return lines
    progress.note(f"{report.night}: nothing trips the gate ({', '.join(settings.fail_on)}).")
    if report.has_results and not report.is_judged:
        progress.note(
            "Nothing was compared, since no case has enough nights. --fail-on no_baseline trips on that."
        )
    return []


def _as_reported(history: History, night: date | None, branch: str | None) -> History:
    """The branch that `report` shows: another than the main one, if only that ran on the night."""
    if branch:
        return history
    nights = [each for other in history.every_branch() for each in other.nights()]
    if not nights or (night and night < min(nights)):
        return history
    _, line = history.choose(night, None)
    return history.on(line)
