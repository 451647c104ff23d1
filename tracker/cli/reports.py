"""`report`, `publish`, `watch`, `site` and `history`."""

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
    from tracker.jobs.report import of_night

    output.show_report(of_night(load(config, db=db, lang=lang), date, branch))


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
    from tracker.jobs.publish import publish_due

    publish_due(load(config, db=db, lang=lang), date, branch, Lines())


@app.command()
def watch(
    after_hours: Annotated[
        int, typer.Option(min=0, max=1500, metavar="HOURS", help="How long a report may take to come.")
    ] = 36,
    badge: Annotated[bool, typer.Option("--badge", help="Push a badge to the branch tracker-badge.")] = False,
    lang: options.Language = None,
    config: options.Config = None,
) -> None:
    """Say once on the issue that the reports have stopped, if they have. Needs no database.

    Example: tracker watch --badge
    """
    from tracker.cli.progress import Lines
    from tracker.jobs.watch import watch

    state = watch(config, lang, after_hours, badge, Lines())
    output.show(state.words)
    if not state.is_reporting:
        output.annotate("warning", "tracker watch", state.words)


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
    from tracker.jobs.site import write_from

    output.show(str(write_from(load(config, db=db, lang=lang), folder, nights, Lines())))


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
    from tracker.jobs.history import of_cases
    from tracker.report import export
    from tracker.report.terminal import timeline

    found = of_cases(load(config, db=db), cases, metric or (), branch)
    if shape is options.Shape.json:
        output.show_json([dict(zip(export.COLUMNS, row, strict=True)) for row in export.rows(found.runs)])
    else:
        output.show(
            timeline.render(found.with_excluded, last, found.smallest, found.baselines, found.exclusions)
        )
