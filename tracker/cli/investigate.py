"""`compare`, `summary` and `bisect`."""

from typing import Annotated

import typer

from tracker.cli import options, output
from tracker.errors import TrackerError, listing

app = typer.Typer()


@app.command()
def compare(
    base: Annotated[str, typer.Argument(metavar="BASE[...HEAD]")],
    head: Annotated[str | None, typer.Argument(metavar="[HEAD]")] = None,
    command: options.Command = None,
    measure: Annotated[
        bool, typer.Option("--measure", help="Build both, and measure them in turns.")
    ] = False,
    post_to: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Post that to this pull request.")
    ] = None,
    fail_if_slower: Annotated[
        bool, typer.Option("--fail-if-slower", help="Exit with 1 if anything is worse.")
    ] = False,
    testbeds: Annotated[
        tuple[str, str] | None, typer.Option(metavar="OF_BASE OF_HEAD", help="Set two machines side by side.")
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

    Example: tracker compare main HEAD --measure -- python train.py --small
    """
    from tracker.cli.progress import Lines
    from tracker.config.settings import load
    from tracker.jobs import compare
    from tracker.jobs.delivery import Delivery
    from tracker.report import json_fields
    from tracker.report.comparison import measured, stored

    settings = load(config, db=db, repo=repo, suites=suite or None, lang=lang, search_budget_s=budget_s)
    if "..." in base and head is not None:  # Two commits are named already, so the command begins here.
        command = [head, *(command or ())]
        head = None
    if command and (suite or not measure):
        raise TrackerError("A command after the two commits needs --measure, and takes the place of --suite.")
    if command:
        settings = compare.for_command(settings, command)
    base, head = compare.ends(settings, base, head)
    if post_to and not measure:
        raise TrackerError("--post-to posts a fresh comparison. Add --measure.")
    if testbeds and measure:
        raise TrackerError(
            "--measure uses this machine alone. Leave it out to set two testbeds side by side."
        )
    if shared := compare.where_they_parted(settings, base, head):
        fix = f"`tracker compare {base}...{head}` starts from their merge base, {shared[:7]}."
        output.tell(f"warning: {base} has commits that {head} lacks, and those count too. {fix}")
    if measure:
        delivery = Delivery(settings, post_to is not None, Lines())
        found = compare.measure(settings, base, head, only or (), Lines())
        if (suite or command) and post_to:
            found = compare.of_suites(found, settings, load(config, db=db, repo=repo))
        is_worse, fields = bool(found.losses), [json_fields.of_measured_row(row, found) for row in found.rows]
        if shape is options.Shape.json:
            output.show_json(fields)
        else:
            output.show(measured.as_text(found))
        delivery.comparison(found, post_to)
        if fail_if_slower and found.left_out and not is_worse:
            raise TrackerError(
                f"{listing(found.left_out, 3)} could not be compared, so this is no pass. See the table."
            )
    else:
        two = compare.from_database(settings, base, head, only or (), testbeds)
        is_worse, fields = (
            any(row.is_loss for row in two.rows),
            list(map(json_fields.of_stored_row, two.rows)),
        )
        if shape is options.Shape.json:
            output.show_json(fields)
        else:
            output.show(stored.render(two.base[0].revision.sha, two.head[0].revision.sha, two.rows))
        if {run.testbed.name for run in two.base}.isdisjoint(run.testbed.name for run in two.head):
            output.tell("These ran on different testbeds. --testbeds OF_BASE OF_HEAD sets them side by side.")
    if fail_if_slower and is_worse:
        raise typer.Exit(1)


@app.command()
def summary(
    old: Annotated[str, typer.Argument(metavar="FROM")],
    new: Annotated[str, typer.Argument(metavar="TO")],
    only: options.Only = None,
    branch: options.Branch = None,
    repo: options.Repo = None,
    lang: options.Language = None,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Print what changed between two releases or two dates, and why, as Markdown.

    Example: tracker summary v1.0 v1.1
    """
    from tracker.config.settings import load
    from tracker.jobs.compare import summarise

    output.show(summarise(load(config, db=db, repo=repo, lang=lang), old, new, only or (), branch))


@app.command()
def bisect(
    incident: Annotated[int | None, typer.Argument(metavar="[INCIDENT]")] = None,
    suite: options.Suites = None,
    only: Annotated[str | None, typer.Option(metavar="CASE", help="The one case to measure.")] = None,
    metric: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Or `status` for a failure, or `output_digest`. [default: the main one]"
        ),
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
