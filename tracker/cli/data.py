"""`export` and `backup`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tracker.cli import options, output
from tracker.errors import TrackerError

app = typer.Typer()


class Rows(StrEnum):
    csv = "csv"
    jsonl = "jsonl"


@app.command()
def export(
    shape: Annotated[Rows, typer.Option("--format", case_sensitive=False)] = Rows.csv,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Print one row a point, and one for each result that has none.

    Example: tracker export --format csv > results.csv
    """
    from tracker.config.settings import load
    from tracker.report.export import write_csv, write_jsonl
    from tracker.store import reading
    from tracker.store.database import Database

    with Database.open(load(config, db=db).db) as database, database.read() as connection:
        if not database.exists:
            output.tell(f"There is no database at {database.path}.")
        write = write_csv if shape is Rows.csv else write_jsonl
        write(reading.runs(connection, line=None), sys.stdout)


@app.command()
def backup(
    target: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write the copy.")],
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Write a consistent copy of the database, even during a run.

    Example: tracker backup /mnt/backups/tracker.db
    """
    from tracker.config.settings import load
    from tracker.store.database import Database

    with Database.open(load(config, db=db).db) as database:
        if not database.exists:
            raise TrackerError(f"{database.path}: there is no database to back up. Check --db.")
        database.back_up(target)
    output.tell(f"Copied {database.path} to {target}.")
