"""`incidents`, `accept` and `check`."""

import datetime
from enum import StrEnum
from typing import Annotated

import typer

from tracker.cli import options, output
from tracker.errors import TrackerError

app = typer.Typer()

Trigger = StrEnum(
    "Trigger", "regression suspected new_failure failure missing no_results no_baseline derived"
)


@app.command()
def incidents(
    date: options.Night = None,
    shape: options.Format = options.Shape.text,
    lang: options.Language = None,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """List the incidents in every state, as known on a night.

    Example: tracker incidents --date 2026-06-25 --format json
    """
    from tracker.config.settings import load
    from tracker.history import History
    from tracker.report import incident_text
    from tracker.report.phrases import Phrases
    from tracker.report.terminal import columns

    settings = load(config, db=db, lang=lang)
    say = Phrases(settings.lang, settings.templates)
    with History.open(settings) as history:
        found = history.incidents(date or datetime.date.max)
        events = history.events(date or datetime.date.max)
    if shape is options.Shape.json:
        output.show_json(
            [
                incident_text.as_json(each, say)
                | {"events": [{"night": night, "event": kind} for night, kind in events[each.id]]}
                for each in found
            ]
        )
    elif found:
        rows = [
            [
                str(i.id),
                str(i.opened_on),
                i.kind,
                incident_text.state_in_full(i),
                incident_text.summary(i, say, str),
            ]
            for i in found
        ]
        output.show(columns.aligned([["id", "since", "kind", "state", "summary"], *rows], left=4))
    else:
        output.tell(f"There are no incidents in {history.database.path}.")


@app.command()
def accept(
    number: Annotated[int, typer.Argument(metavar="ID")],
    note: Annotated[str, typer.Option(metavar="TEXT", help="Why the new level is fine.")],
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Close an incident, and make its new level the baseline.

    Example: tracker accept 7 --note 'the larger cache is meant'
    """
    from tracker.config.settings import load
    from tracker.history import History
    from tracker.report import incident_text
    from tracker.report.phrases import Phrases

    settings = load(config, db=db)
    say = Phrases(settings.lang, settings.templates)
    with History.open(settings) as history:
        incident = history.accept(number, note)
    output.tell(f"Accepted incident {number}: {incident_text.summary(incident, say, str)}")


@app.command()
def check(
    date: options.Night = None,
    fail_on: Annotated[
        list[Trigger] | None,
        typer.Option(help="May be repeated. [default: regression, new_failure, no_results]"),
    ] = None,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Exit with 1 on an open regression, a newly failing case, or a night with no results.

    Example: tracker check --fail-on regression
    """
    from tracker.analysis import gate
    from tracker.config.settings import load
    from tracker.history import History

    settings = load(config, db=db, fail_on=(fail_on and [each.value for each in fail_on]) or None)
    with History.open(settings) as history:
        if not history.database.exists and "no_results" not in settings.fail_on:
            raise TrackerError(f"{history.database.path}: there is no database to check. Check --db.")
        day = history.night(date or history.night_to_check())
    if lines := gate.tripped(day, settings.fail_on):
        output.show("\n".join(lines))
        raise typer.Exit(1)
    output.tell(f"{day.night}: nothing trips the gate ({', '.join(settings.fail_on)}).")
    if day.has_results and not day.is_judged:
        output.tell(
            "Nothing was compared, since no case has enough nights. --fail-on no_baseline trips on that."
        )
