"""`tracker export`."""

from typing import Any, TextIO

from tracker.config.settings import Settings
from tracker.domain.progress import Progress
from tracker.history import History, selection, transport
from tracker.history.selection import Choice
from tracker.report.export import write_csv, write_jsonl


def export(settings: Settings, as_csv: bool, output: TextIO, progress: Progress, **filters: Any) -> None:
    choice = Choice(**filters)
    write = write_csv if as_csv else write_jsonl
    with History.read(settings) as history:
        if not history.database.exists:
            progress.note(f"There is no database at {history.database.path}.")
        for branch in history.every_branch():
            branch.catch_up()
        with history.database.read() as connection:
            # Incidents would make no sense beside only a part of their results.
            pieces = transport.every_piece(connection) if choice == Choice() else ()
            write(selection.runs(connection, choice, aliases={}), pieces, output)
