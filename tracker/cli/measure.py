"""`nightly`, `train`, `backfill` and `plan`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from tracker.cli import options, output
from tracker.domain.shards import Shard
from tracker.errors import TrackerError

app = typer.Typer()


@app.command()
def nightly(
    suite: options.Suites = None,
    only: options.Only = None,
    repo: options.Repo = None,
    ref: options.Ref = None,
    date: options.NightToStore = None,
    post: options.Post = False,
    again: Annotated[bool, typer.Option("--again", help="Measure finished cases anew.")] = False,
    trials: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Trials a case, for all suites.")
    ] = None,
    any_day: options.AnyDay = False,
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="Measure one share of the cases.")] = None,
    history: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="For a shard: a backup of the main database, to plan by."),
    ] = None,
    budget_s: options.SearchBudget = None,
    time_limit_s: Annotated[
        float | None, typer.Option(min=1, metavar="SECONDS", help="Post what there is before so long.")
    ] = None,
    testbed: options.Testbed = None,
    lang: options.Language = None,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Measure, store, confirm and bisect what changed, and print the night's report.

    Run again for the same night and commit, it finishes what is left.

    Example: tracker nightly --suite wdl --only '*_1n1g' --post
    """
    from tracker.cli import progress
    from tracker.config.settings import load
    from tracker.jobs.nightly import Request, nightly

    share = None if shard is None else Shard.parse(shard)
    if shard is not None and share is None:
        raise TrackerError(f"--shard cannot be '{shard}'. Write I/N, from 1/N to N/N.")
    if history and not share:
        raise TrackerError("--history is only for a shard. Add --shard I/N, or name the database with --db.")
    settings = load(
        config,
        db=db,
        suites=suite or None,
        repo=repo,
        ref=ref,
        testbed=testbed,
        lang=lang,
        search_budget_s=budget_s,
        time_limit_s=time_limit_s,
    )
    if share and db:  # That file is the shard's own, and `merge` brings it in.
        settings = settings.model_copy(update={"sync": None})
    request = Request(only or (), date, again, any_day, share, trials, post, history)
    with progress.display() as shown:
        nightly(settings, request, shown, output.show_report)


@app.command()
def train(
    suite: options.Suites = None,
    only: options.Only = None,
    repo: options.Repo = None,
    ref: options.Ref = None,
    budget_s: Annotated[
        float | None, typer.Option(min=1, metavar="SECONDS", help="Pause after so long. [default: 10 hours]")
    ] = None,
    post: options.Post = False,
    again: Annotated[bool, typer.Option("--again", help="Drop any checkpoint and start anew, now.")] = False,
    any_day: options.AnyDay = False,
    testbed: options.Testbed = None,
    lang: options.Language = None,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Start or resume the cases that take hours, such as training to accuracy.

    It pauses at a checkpoint when its budget ends or a nightly run wants the machine. Run again, it
    goes on with the same commit.

    Example: tracker train --budget-s 21600 --post
    """
    from tracker.cli import progress
    from tracker.config.settings import load
    from tracker.jobs import train

    flags = {"suites": suite or None, "repo": repo, "ref": ref, "testbed": testbed, "lang": lang}
    settings = load(config, db=db, train_budget_s=budget_s, **flags)
    with progress.display() as shown:
        train.train(settings, train.Request(only or (), again, any_day, post), shown, output.show_report)


@app.command()
def backfill(
    first: Annotated[str, typer.Option("--from", metavar="REF", help="The oldest commit to measure.")],
    last: Annotated[str, typer.Option("--to", metavar="REF", help="The newest.")] = "HEAD",
    points: Annotated[int, typer.Option(min=2, metavar="N", help="How many commits to measure.")] = 20,
    suite: options.Suites = None,
    only: options.Only = None,
    repo: options.Repo = None,
    post: Annotated[bool, typer.Option("--post", help="Post the summary to this month's issue.")] = False,
    budget_s: options.SearchBudget = None,
    testbed: options.Testbed = None,
    lang: options.Language = None,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Measure past commits with today's suites and their scripts, and bisect the steps between them.

    Run again, it goes on where it stopped.

    Example: tracker backfill --from v1.0 --points 30
    """
    from tracker.cli.progress import Lines
    from tracker.config.settings import load
    from tracker.jobs.backfill import backfill

    flags = {"suites": suite or None, "repo": repo, "testbed": testbed, "lang": lang}
    settings = load(config, db=db, search_budget_s=budget_s, **flags)
    backfill(settings, (first, last), points, only or (), post, Lines(), output.show)


@app.command()
def plan(
    suite: options.Suites = None,
    only: options.Only = None,
    repo: options.Repo = None,
    shape: options.Format = options.Shape.text,
    testbed: options.Testbed = None,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """List every case, whether this machine can run it, and how long it is expected to take tonight.

    Example: tracker plan --suite resnet50 --format json
    """
    from tracker.cli.progress import Lines
    from tracker.config.settings import load
    from tracker.jobs.plan import plan
    from tracker.report.markdown import duration
    from tracker.report.terminal.columns import aligned

    settings = load(config, suites=suite or None, repo=repo, testbed=testbed, db=db)
    planned = plan(settings, only or (), Lines())
    if shape is options.Shape.json:
        output.show_json([asdict(each) for each in planned])
        return
    rows = [
        [
            "run" if each.rounds else "wait" if each.runnable else "skip",
            each.case,
            "" if each.expected_s is None else duration(each.expected_s),
            each.reason or (f"in {each.rounds} rounds" if each.rounds > 1 else ""),
        ]
        for each in planned
    ]
    output.show(aligned(rows, left=2, indent=""))
    output.tell(f"{sum(each.runnable for each in planned)} of {len(planned)} cases can run here.")
    tonight = [each for each in planned if each.rounds]
    if total_s := sum(each.expected_s or 0 for each in tonight):
        budget = f", with a budget of {duration(settings.night_budget_s)}" if settings.night_budget_s else ""
        output.tell(f"Tonight measures {len(tonight)} in about {duration(total_s)}{budget}.")
