"""`nightly` and `plan`."""

from dataclasses import asdict
from typing import Annotated

import typer

from tracker.cli import options, output

app = typer.Typer()


@app.command()
def nightly(
    suite: options.Suites = None,
    only: options.Only = None,
    repo: options.Repo = None,
    ref: Annotated[
        str | None, typer.Option("--ref", metavar="REF", help="Its commit. [default: HEAD]")
    ] = None,
    date: options.Night = None,
    post: Annotated[bool, typer.Option("--post", help="Post the report to the month's issue.")] = False,
    again: Annotated[bool, typer.Option("--again", help="Measure finished cases anew.")] = False,
    trials: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Trials a case, for all suites.")
    ] = None,
    testbed: Annotated[str | None, typer.Option(metavar="NAME", help="[default: the host's name]")] = None,
    lang: options.Language = None,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Measure, store, and print the day's report.

    Run again for the same night and commit, it finishes what is left.

    Example: tracker nightly --suite wdl --only '*_1n1g' --post
    """
    from tracker.cli import progress
    from tracker.config.settings import load
    from tracker.jobs import reporting
    from tracker.jobs.nightly import Request, measure_night
    from tracker.store.database import Database

    settings = load(config, db=db, suites=suite or None, repo=repo, ref=ref, testbed=testbed, lang=lang)
    reporting.templates_for(settings)  # a mistake in them is refused now, not after hours of measuring
    if post:
        from tracker.jobs import publishing

        board = publishing.connect(settings)  # and so is a missing token
    with progress.display() as shown:
        run = measure_night(settings, Request(only or (), date, again, trials), shown)
    with Database.open(settings.db) as database:
        report = reporting.render(reporting.load_day(database, settings, run.night, run.line), settings)
        output.show_report(report)
        reporting.write_step_summary(report, progress.Lines())
        if post:
            publishing.publish(database, settings, board, None, progress.Lines())


@app.command()
def plan(
    suite: options.Suites = None,
    only: options.Only = None,
    repo: options.Repo = None,
    shape: options.Format = options.Shape.text,
    db: Annotated[str | None, typer.Option(hidden=True)] = None,
    config: options.Config = None,
) -> None:
    """List every case, and whether this machine can run it.

    Example: tracker plan --suite resnet50 --format json
    """
    from tracker.cli.progress import Lines
    from tracker.config.settings import load
    from tracker.jobs import planning

    planned = planning.plan(load(config, db=db, suites=suite or None, repo=repo), only or (), Lines())
    if shape is options.Shape.json:
        output.show_json([asdict(each) for each in planned])
        return
    width = max(len(each.case) for each in planned)
    for each in planned:
        output.show(f"run   {each.case}" if each.runnable else f"skip  {each.case:{width}}  {each.reason}")
    output.tell(f"{sum(each.runnable for each in planned)} of {len(planned)} cases can run here.")
