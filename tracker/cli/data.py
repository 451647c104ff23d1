"""`import`, `export`, `backup`, `merge` and `prune`."""

import re
import shlex
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from tracker.cli import options, output
from tracker.errors import TrackerError

app = typer.Typer()


class Rows(StrEnum):
    csv = "csv"
    jsonl = "jsonl"


class Decimal(StrEnum):
    point = "point"
    comma = "comma"


_MARKS: dict[Decimal, Literal[".", ","]] = {Decimal.point: ".", Decimal.comma: ","}


class Order(StrEnum):
    dmy = "dmy"
    mdy = "mdy"
    ymd = "ymd"


def _names(flag: str, text: str) -> Any:
    return typer.Option(flag, metavar="NAME", help=text)


@app.command("import")
def import_(
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE...", show_default=False)] = None,
    issue: Annotated[list[int] | None, typer.Option(metavar="N", help="Our comments on this issue.")] = None,
    commit: Annotated[str | None, typer.Option(metavar="SHA", help="The commit that was measured.")] = None,
    date: options.NightToStore = None,
    testbed: Annotated[str | None, _names("--testbed", "The machine. [default: imported]")] = None,
    better: Annotated[
        list[str] | None, typer.Option(metavar="[METRIC=]higher|lower", help="Where the file does not say.")
    ] = None,
    branch: Annotated[str | None, _names("--branch", "The tracked branch. [default: main or master]")] = None,
    repo: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A clone that gives the commits' order.")
    ] = None,
    case: Annotated[str | None, _names("--case", "The case, for a file that names none.")] = None,
    case_column: Annotated[
        list[str] | None, _names("--case-column", "A column that is part of the case.")
    ] = None,
    ignore_column: Annotated[list[str] | None, _names("--ignore-column", "A column to leave out.")] = None,
    decimal: Annotated[Decimal | None, typer.Option(help="Settles 1,234 and 1.234.")] = None,
    date_order: Annotated[Order | None, typer.Option(help="Settles 03/04/2026.")] = None,
    encoding: Annotated[str | None, _names("--encoding", "[default: recognised]")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be stored, and store nothing.")
    ] = False,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Read results from other tools, spreadsheets, exports or comments.

    The format is recognised from the content. Everything goes in, or nothing; importing twice adds nothing.

    Example: tracker import history.csv --better score=higher
    """
    from zoneinfo import ZoneInfo

    from tracker.cli.progress import Lines
    from tracker.config.settings import load
    from tracker.jobs import import_results
    from tracker.readers import rows

    if not files and not issue:
        raise TrackerError("Name the files to import, or an issue with --issue N.")
    settings = load(config, db=db, branch=branch, repo=repo)
    reading = rows.Options(
        zone=ZoneInfo(settings.timezone),
        encoding=encoding,
        decimal=_MARKS[decimal] if decimal else None,
        date_order=date_order.value if date_order else None,
        case=rows.name(case or "") or rows.NO_CASE,
        case_columns=tuple(case_column or ()),
        ignored_columns=tuple(ignore_column or ()),
        command=re.sub(r"(://[^/:@\s]*:)[^/@\s]+@", r"\1***@", shlex.join(["tracker", *sys.argv[1:]])),
    )
    request = import_results.Request(
        files or (), issue or (), reading, better or (), date, commit or "", rows.name(testbed or ""), dry_run
    )
    if preview := import_results.import_results(settings, request, Lines()):
        output.show(preview)


@app.command()
def export(
    shape: Annotated[Rows, typer.Option("--format", case_sensitive=False)] = Rows.csv,
    only: options.Only = None,
    metric: Annotated[list[str] | None, typer.Option(metavar="GLOB", help="Only these metrics.")] = None,
    testbed: Annotated[str | None, typer.Option(metavar="NAME", help="Only this testbed.")] = None,
    branch: Annotated[str | None, typer.Option(metavar="NAME", help="Only this branch.")] = None,
    since: options.Since = None,
    until: options.Until = None,
    superseded: Annotated[bool, typer.Option(help="Results that a later attempt has replaced.")] = True,
    excluded: Annotated[bool, typer.Option(help="Results that someone has excluded.")] = True,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Print one row a point, and one for each result that has none.

    Example: tracker export --format csv > results.csv
    """
    from tracker.cli.progress import Lines
    from tracker.config.settings import load
    from tracker.jobs.export import export

    export(
        load(config, db=db),
        shape is Rows.csv,
        sys.stdout,
        Lines(),
        cases=only or (),
        metrics=metric or (),
        testbed=testbed,
        branch=branch,
        since=since,
        until=until,
        superseded=superseded,
        excluded=excluded,
    )


@app.command()
def backup(
    target: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write the copy.")],
    or_empty: Annotated[
        bool, typer.Option("--or-empty", help="With no database yet, write an empty one.")
    ] = False,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Write a consistent copy of the database, even during a run.

    Example: tracker backup /mnt/backups/tracker.db
    """
    from tracker.cli.progress import Lines
    from tracker.config.settings import load
    from tracker.jobs.backup import back_up

    back_up(load(config, db=db), target, Lines(), or_empty)


@app.command()
def merge(
    files: Annotated[list[Path], typer.Argument(metavar="SHARD_DB...")],
    post: options.Post = False,
    lang: options.Language = None,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Add the databases that `nightly --shard` wrote to the main one, and print the night's report.

    Example: tracker merge shards/*.db --post
    """
    from tracker.cli.progress import Lines
    from tracker.config.settings import load
    from tracker.jobs import merge
    from tracker.jobs.delivery import Delivery

    settings = load(config, db=db, lang=lang)
    delivery = Delivery(settings, post, Lines())
    delivery.finish(merge.merge(settings, files, Lines()), output.show_report)


@app.command()
def prune(
    keep_days: Annotated[
        int, typer.Option(min=1, max=36500, metavar="N", help="Spare the last N days.")
    ] = 90,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Remove old raw samples, logs and traces. Every point, result and incident stays.

    Example: tracker prune --keep-days 30
    """
    from tracker.config.settings import load
    from tracker.jobs import prune

    samples, folders = prune.prune(load(config, db=db), keep_days)
    output.tell(f"Removed {samples:,} samples and {folders:,} folders of logs and traces.")
