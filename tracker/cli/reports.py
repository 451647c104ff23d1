"""`report` and `publish`."""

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
    from tracker.jobs import reporting
    from tracker.report import comment
    from tracker.store.database import Database

    settings = load(config, db=db, lang=lang)
    with Database.open(settings.db) as database:
        day = reporting.load_day(database, *reporting.choose(database, date, branch))
    output.show(comment.render(day, reporting.templates_for(settings)))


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
    from tracker.jobs import publishing, reporting
    from tracker.store.database import Database

    settings = load(config, db=db, lang=lang)
    board = publishing.connect(settings)
    with Database.open(settings.db) as database:
        only = reporting.choose(database, date, branch) if date or branch else None
        if not publishing.publish(database, settings, board, only, Lines()):
            output.tell(
                f"Nothing in {database.path} is due. --date posts a night that was imported or sent before."
            )
