"""`incidents`, `sensitivity` and `check`."""

from enum import StrEnum
from typing import Annotated, get_args

import typer

from tracker.cli import options, output
from tracker.domain.rules import Trigger as GateTrigger

app = typer.Typer()

Trigger = StrEnum("Trigger", get_args(GateTrigger))  # type: ignore[misc]


@app.command()
def incidents(
    date: options.Night = None,
    branch: options.Branch = None,
    shape: options.Format = options.Shape.text,
    lang: options.Language = None,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """List the incidents in every state, as known on a night.

    Example: tracker incidents --date 2026-06-25 --format json
    """
    from tracker.config.settings import load
    from tracker.jobs.incidents import as_of
    from tracker.report import json_fields
    from tracker.report.phrases import Phrases
    from tracker.report.terminal import incidents as incidents_table

    settings = load(config, db=db, lang=lang)
    say = Phrases(settings.lang, settings.templates)
    listing = as_of(settings, date, branch)
    found, events = listing.incidents, listing.events
    if shape is options.Shape.json:
        output.show_json([json_fields.of_incident_with_events(each, events[each.id], say) for each in found])
    elif found:
        output.show(incidents_table.render(found, listing.has_several_testbeds, say))
    else:
        output.tell(f"There are no incidents in {listing.database}.")


@app.command()
def sensitivity(
    only: options.Only = None,
    branch: options.Branch = None,
    shape: options.Format = options.Shape.text,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """List the smallest change that one night would catch, for each case and metric.

    Example: tracker sensitivity --only 'WDL_*'
    """
    from tracker.config.settings import load
    from tracker.jobs.sensitivity import of_cases
    from tracker.report import json_fields
    from tracker.report.terminal import sensitivity as table

    found = of_cases(load(config, db=db), only or (), branch)
    if shape is options.Shape.json:
        output.show_json(list(map(json_fields.of_sensitivity, found)))
    else:
        output.show(table.render(found))


@app.command()
def check(
    date: options.Night = None,
    fail_on: Annotated[
        list[Trigger] | None,
        typer.Option(help="May be repeated. [default: regression, new_failure, no_results]"),
    ] = None,
    branch: options.Branch = None,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Exit with 1 on an open regression, a newly failing case, or a night with no results.

    Example: tracker check --fail-on regression
    """
    from tracker.cli.progress import Lines
    from tracker.config.settings import load
    from tracker.jobs.check import check

    settings = load(config, db=db, fail_on=[each.value for each in fail_on] if fail_on else None)
    if lines := check(settings, date, branch, Lines()):
        output.show("\n".join(lines))
        raise typer.Exit(1)
