"""`report`, `publish`, `site` and `history`."""

from pathlib import Path
from typing import Annotated

import typer

from tracker.cli import options, output

app = typer.Typer()


@app.command()
def report(
    date: options.Night = None,
    lang: options.Language = None,
    branch: options.Branch = None,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Print a night's comment, as it was known on that night.

    Example: tracker report --date 2026-06-24 --lang zh
    """
    from tracker.config.settings import load
    from tracker.history import History
    from tracker.jobs import report as reporting

    settings = load(config, db=db, lang=lang)
    with History.open(settings) as history:
        day = history.night(*history.choose(date, branch))
    output.show_report(reporting.render(day, settings))


@app.command()
def publish(
    date: options.Night = None,
    lang: options.Language = None,
    branch: options.Branch = None,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Post what is due, or one night, to the month's issue.

    Reads GITHUB_TOKEN, GITHUB_REPOSITORY and GITHUB_API_URL. Posting again makes no second comment.

    Example: tracker publish --date 2026-06-24
    """
    from tracker.cli.progress import Lines
    from tracker.config.settings import load
    from tracker.history import History
    from tracker.jobs import publish

    settings = load(config, db=db, lang=lang)
    board = publish.connect(settings)
    with History.open(settings) as history:
        only = history.choose(date, branch) if date or branch else None
        if not publish.publish(history, board, only, Lines()):
            output.tell(
                f"Nothing in {history.database.path} is due. "
                "--date posts a night that was imported or sent before."
            )


@app.command()
def site(
    folder: Annotated[Path, typer.Argument(metavar="OUT_DIR")],
    nights: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only the last N nights. [default: all]")
    ] = None,
    lang: options.Language = None,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Write a dashboard that needs no server, and print the path of its page.

    Example: tracker site public --nights 365
    """
    from tracker.cli.progress import Lines
    from tracker.config.settings import load
    from tracker.history import History
    from tracker.jobs.site import write

    settings = load(config, db=db, lang=lang)
    with History.open(settings) as history:
        output.show(str(write(history, folder, nights, Lines())))


@app.command("history")
def show_history(
    cases: Annotated[str, typer.Argument(metavar="CASE_GLOB")],
    metric: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this metric.")] = None,
    last: Annotated[int, typer.Option(min=1, metavar="N", help="How many results to show.")] = 60,
    branch: options.Branch = None,
    shape: options.Format = options.Shape.text,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Show a case over time, with a small chart.

    Example: tracker history 'WDL_ddp_*_b512_1n1g' --metric latency
    """
    from tracker.config.settings import load
    from tracker.history import History, lookup
    from tracker.report import export
    from tracker.report.terminal import timeline

    settings = load(config, db=db)
    with History.open(settings) as history:
        found = lookup.case_history(history, cases, metric or (), branch)
    if shape is options.Shape.json:
        output.show_json([dict(zip(export.COLUMNS, row, strict=True)) for row in export.rows(found.runs)])
    else:
        output.show(timeline.render(found.runs, last, found.smallest, found.baselines))
