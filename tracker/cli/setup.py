"""`demo`, `init`, `doctor` and `schema`."""

import shlex
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

from tracker.cli import options, output

app = typer.Typer()


class Described(StrEnum):
    settings = "settings"
    suite = "suite"


class Workflow(StrEnum):
    nightly = "nightly"
    respond = "respond"
    watch = "watch"
    train = "train"
    compare = "compare"
    sharded = "sharded"
    fleet = "fleet"


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[FOLDER]")] = Path("tracker-demo"),
    lang: options.Language = None,
) -> None:
    """Replay a real month, OneFlow's June 2022, into reports and a dashboard.

    Needs no GPU and no token, and leaves your own results alone.

    Example: tracker demo --lang zh
    """
    from tracker.cli.progress import Lines
    from tracker.jobs.demo import run

    made = run(folder, lang or "en", Lines())
    output.show(output.for_people(made.report).partition("<details>")[0])
    output.tell(
        "\nThat was the night on which the month's worst slowdown began, from OneFlow's public figures.\n"
        f"  Every night's report  {made.reports}\n"
        f"  The dashboard         {made.page.resolve().as_uri()}\n"
        f"  Its commands need     --db {shlex.quote(str(made.database))}"
    )


@app.command()
def init(
    command: options.Command = None,
    suite: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME_OR_FILE",
            autocompletion=options.suite_names,
            help="May be repeated. [default: the repository's, or a new one]",
        ),
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(
            metavar="git+URL",
            help="Where the workflows find the tracker. [default: where this one came from]",
        ),
    ] = None,
    workflow: Annotated[
        list[Workflow] | None, typer.Option(help="May be repeated. [default: nightly, respond, watch]")
    ] = None,
    sync: Annotated[
        bool, typer.Option("--sync", help="Keep the database in `origin`, for runners that keep nothing.")
    ] = False,
) -> None:
    """Write settings, a first suite and the workflows into this repository. Overwrites nothing.

    Example: tracker init -- python train.py --small
    """
    from tracker.jobs.init import initialise

    outcome = initialise(suite or (), source, command or (), workflow or (), sync)
    lines = [f"wrote {path}" for path in outcome.written] + [f"kept  {path}" for path in outcome.kept]
    steps = (f"  {number}. {step}" for number, step in enumerate(outcome.next_steps, 1))
    output.show("\n".join([*lines, "", "Next:", *steps]))


@app.command()
def doctor(
    suite: options.Suites = None,
    repo: options.Repo = None,
    shape: options.Format = options.Shape.text,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Check this machine and these settings, and say how to fix each fault. Exits with 1 if there is one.

    Example: tracker doctor --suite bert
    """
    from tracker.cli.progress import Lines
    from tracker.jobs.doctor import examine

    checks = []
    for check in examine(config, Lines(), suites=suite or None, repo=repo, db=db):
        checks.append(check)
        if shape is options.Shape.text:
            status = check.status.upper() if check.status == "fault" else check.status
            output.show(f"{status:8}{check.name:12}" + check.message.replace("\n", "\n" + " " * 20))
            if check.status != "ok":
                level: Literal["error", "warning"] = "error" if check.status == "fault" else "warning"
                output.annotate(level, f"tracker doctor ({check.name})", check.message)
    if shape is options.Shape.json:
        output.show_json([asdict(check) for check in checks])
    if any(check.status == "fault" for check in checks):
        raise typer.Exit(1)


@app.command()
def schema(of: Annotated[Described, typer.Argument(metavar="settings|suite")]) -> None:
    """Print the JSON Schema of the settings or of a suite, for an editor.

    Example: tracker schema suite > .tracker/suite.schema.json
    """
    from tracker.config import json_schema

    output.show(json_schema.text(of))
