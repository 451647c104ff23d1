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
        own = history.of_branch(branch)
        report = own.night(night or own.night_to_check())
    if lines := gate.tripped(report, settings.fail_on):
        return lines
    progress.note(f"{report.night}: nothing trips the gate ({', '.join(settings.fail_on)}).")
    if report.has_results and not report.is_judged:
        progress.note(
            "Nothing was compared, since no case has enough nights. --fail-on no_baseline trips on that."
        )
    return []
