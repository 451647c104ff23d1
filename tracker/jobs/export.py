"""`tracker export`."""

from typing import TextIO

from tracker.config.settings import Settings
from tracker.domain.progress import Progress
from tracker.history import History, transport
from tracker.report.export import write_csv, write_jsonl
from tracker.store import reading


def export(settings: Settings, as_csv: bool, output: TextIO, progress: Progress) -> None:
    write = write_csv if as_csv else write_jsonl
    with History.open(settings) as history:
        if not history.database.exists:
            progress.note(f"There is no database at {history.database.path}.")
        history.catch_up()
        with history.database.read() as connection:
            write(reading.runs(connection, line=None), transport.every_piece(connection), output)
