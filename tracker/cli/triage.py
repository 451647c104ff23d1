"""`accept`, `dismiss`, `exclude`, `retire`, `patch` and `respond`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tracker.cli import options, output
from tracker.errors import TrackerError, counted

if TYPE_CHECKING:
    from tracker.config.settings import Settings
    from tracker.domain.decisions import RuleKind, Selector

app = typer.Typer()

Number = Annotated[int, typer.Argument(metavar="ID")]
Note = Annotated[str | None, typer.Option(metavar="TEXT", help="Why.")]
By = Annotated[str | None, typer.Option(metavar="NAME", help="Who decides. [default: you]")]
Reopen = Annotated[bool, typer.Option("--undo", help="Take it back, and open the incident again.")]
Undo = Annotated[int | None, typer.Option(metavar="N", help="Take back the one with this number.")]
Listing = Annotated[bool, typer.Option("--list", help="List them, with their numbers.")]
OnTestbed = Annotated[str | None, typer.Option(metavar="NAME", help="Only on this testbed.")]


@app.command()
def accept(
    number: Number,
    note: Note = None,
    undo: Reopen = False,
    by: By = None,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Close an incident, and make its new level the baseline.

    Example: tracker accept 7 --note 'the larger cache is meant'
    """
    from tracker.config.settings import load

    _close(load(config, db=db), "accept", number, note, undo, by)


@app.command()
def dismiss(
    number: Number,
    note: Note = None,
    undo: Reopen = False,
    by: By = None,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Close an incident as a false alarm. The baseline stays.

    Example: tracker dismiss 7 --note 'another job had the GPU'
    """
    from tracker.config.settings import load

    _close(load(config, db=db), "dismiss", number, note, undo, by)


@app.command()
def exclude(
    date: options.Night = None,
    commit: Annotated[str | None, typer.Option(metavar="SHA", help="Only at this commit.")] = None,
    testbed: OnTestbed = None,
    only: options.Only = None,
    note: Note = None,
    listing: Listing = False,
    undo: Undo = None,
    by: By = None,
    shape: options.Format = options.Shape.text,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Take results out of every series. They stay in the database.

    Example: tracker exclude --date 2026-06-24 --note 'the fan had failed'
    """
    from tracker.config.settings import load
    from tracker.domain.decisions import Selector

    selector = Selector(date, (commit or "").lower(), testbed or "", tuple(only or ()))
    settings = load(config, db=db)
    if listing:
        return _list(settings, "exclude", shape)
    _decide(settings, "exclude", selector, note, undo, by)


@app.command()
def retire(
    cases: Annotated[str | None, typer.Argument(metavar="[GLOB]")] = None,
    testbed: OnTestbed = None,
    note: Note = None,
    listing: Listing = False,
    undo: Undo = None,
    by: By = None,
    shape: options.Format = options.Shape.text,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Stop expecting some cases. They raise nothing from now on.

    Example: tracker retire 'WDL_*_1n8g' --note 'the machine has gone'
    """
    from tracker.config.settings import load
    from tracker.domain.decisions import Selector

    settings = load(config, db=db)
    if listing:
        return _list(settings, "retire", shape)
    _decide(
        settings, "retire", Selector(testbed=testbed or "", cases=(cases,) if cases else ()), note, undo, by
    )


@app.command()
def patch(number: Number, db: options.Db = None, config: options.Config = None) -> None:
    """Print the patch that undoes an incident's lines, and was measured to win its loss back.

    Example: tracker patch 7 | git apply
    """
    from tracker.config.settings import load
    from tracker.jobs.patch import of_incident

    found = of_incident(load(config, db=db), number)
    output.show_exactly(found.text)
    output.tell(f"This patch was measured at {found.tip[:7]}. The project's own tests were not run.")


@app.command()
def respond(
    no_measuring: Annotated[
        bool, typer.Option("--no-measuring", help="Leave the commands that run the project's code.")
    ] = False,
    repo: options.Repo = None,
    budget_s: options.SearchBudget = None,
    lang: options.Language = None,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Carry out the /tracker commands in new comments, and answer them.

    Example: tracker respond
    """
    from tracker.cli.progress import Lines
    from tracker.config.settings import load
    from tracker.jobs.delivery import Delivery

    settings = load(config, db=db, repo=repo, lang=lang, search_budget_s=budget_s)
    answered = Delivery(settings, True, Lines()).respond(may_measure=not no_measuring)
    output.tell(f"Answered {counted(answered, 'comment')}.")


def _close(
    settings: "Settings",
    how: Literal["accept", "dismiss"],
    number: int,
    note: str | None,
    undo: bool,
    by: str | None,
) -> None:
    from tracker.jobs.triage import deciding
    from tracker.report import incident_text
    from tracker.report.phrases import Phrases

    say = Phrases(settings.lang, settings.templates)
    with deciding(settings, by) as triage:
        incident = triage.reopen(how, number) if undo else triage.close(how, number, _given(note))
    done = "Reopened" if undo else f"{how.title()}ed"
    output.tell(f"{done} incident {number}: {incident_text.summary(incident, say, str)}")


def _decide(
    settings: "Settings",
    kind: "RuleKind",
    selector: "Selector",
    note: str | None,
    undo: int | None,
    by: str | None,
) -> None:
    from tracker.jobs.triage import deciding

    with deciding(settings, by) as triage:
        if undo is not None:
            told = f"Took back number {triage.undo(kind, undo).id}."
        else:
            decision, count = triage.decide(kind, selector, _given(note))
            what = counted(count, "result" if kind == "exclude" else "case")
            told = f"{kind.title()}d {what}. `tracker {kind} --undo {decision.id}` takes that back."
    output.tell(told)


def _list(settings: "Settings", kind: "RuleKind", shape: options.Shape) -> None:
    from tracker.jobs.triage import listed
    from tracker.report import decision_text, json_fields

    found = listed(settings, kind)
    if shape is options.Shape.json:
        output.show_json(list(map(json_fields.of_decision, found)))
    elif found:
        output.show(decision_text.listing(found))
    else:
        output.tell(f"Nothing has been {kind}d.")


def _given(note: str | None) -> str:
    if not (note or "").strip():
        raise TrackerError("--note is empty or missing. Say why, for those who read it later.")
    return note or ""
