"""`compare` and `bisect`."""

from typing import Annotated

import typer

from tracker.cli import options, output
from tracker.errors import TrackerError

app = typer.Typer()


@app.command()
def compare(
    base: str,
    head: str,
    measure: Annotated[
        bool, typer.Option("--measure", help="Build both, and measure them in turns.")
    ] = False,
    post_to: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Post that to this pull request.")
    ] = None,
    suite: options.Suites = None,
    only: options.Only = None,
    repo: options.Repo = None,
    budget_s: options.SearchBudget = None,
    shape: options.Format = options.Shape.text,
    lang: options.Language = None,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Show two commits side by side, from the store or measured now.

    Example: tracker compare main my-branch --measure --only 'WDL_ddp_*'
    """
    from tracker.cli.progress import Lines
    from tracker.config.settings import load
    from tracker.jobs import compare
    from tracker.jobs.delivery import Delivery
    from tracker.report import json_fields
    from tracker.report.comparison import measured, stored

    settings = load(config, db=db, repo=repo, suites=suite or None, lang=lang, search_budget_s=budget_s)
    if not measure:
        if post_to:
            raise TrackerError("--post-to posts a fresh comparison. Add --measure.")
        two = compare.from_database(settings, base, head, only or ())
        if shape is options.Shape.json:
            rows = stored.rows(two.base, two.head, two.verdicts)
            output.show_json([json_fields.of_stored_row(row) for row in rows])
        else:
            output.show(stored.render(two.base, two.head, two.verdicts))
        return
    delivery = Delivery(settings, post_to is not None, Lines())
    found = compare.measure(settings, base, head, only or (), Lines())
    if shape is options.Shape.json:
        output.show_json([json_fields.of_measured_row(row, found) for row in found.rows])
    else:
        output.show(measured.as_text(found))
    delivery.comparison(found, post_to)


@app.command()
def bisect(
    incident: Annotated[int | None, typer.Argument(metavar="[INCIDENT]")] = None,
    suite: options.Suites = None,
    only: Annotated[str | None, typer.Option(metavar="CASE", help="The one case to measure.")] = None,
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", help="Or `status`, for a failure. [default: the main one]")
    ] = None,
    good: Annotated[str | None, typer.Option(metavar="REF", help="A commit without the change.")] = None,
    bad: Annotated[str | None, typer.Option(metavar="REF", help="A later one with it.")] = None,
    repo: options.Repo = None,
    budget_s: options.SearchBudget = None,
    again: Annotated[bool, typer.Option("--again", help="Search an incident anew.")] = False,
    improvement: Annotated[
        bool, typer.Option("--improvement", help="Find the commit that made it better, or mended it.")
    ] = False,
    testbed: options.Testbed = None,
    shape: options.Format = options.Shape.text,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Find the commit that made a case worse, or better: for an incident, or between two commits.

    Example: tracker bisect --suite wdl --only 'WDL_ddp_*_b512_1n1g' --good v1.0 --bad main
    """
    from tracker.cli.progress import Lines
    from tracker.config.settings import load
    from tracker.jobs import bisect
    from tracker.report import finding_text, json_fields
    from tracker.report.phrases import Phrases

    settings = load(config, db=db, repo=repo, suites=suite or None, testbed=testbed, search_budget_s=budget_s)
    if incident is not None and not (only or metric or good or bad):
        finding = bisect.bisect_incident(settings, incident, again, improvement, Lines())
    elif incident is None and good and bad:
        finding = bisect.bisect_range(settings, only or "*", metric, good, bad, improvement, Lines())
    else:
        raise TrackerError("Give either an incident's number, or --good REF and --bad REF with --only CASE.")
    if shape is options.Shape.json:
        output.show_json(json_fields.of_finding(finding))
    else:
        output.show(finding_text.as_text(finding, Phrases("en")))
