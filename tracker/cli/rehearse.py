"""`rehearse`."""

from typing import Annotated

import typer

from tracker.cli import options, output

app = typer.Typer()


@app.command()
def rehearse(
    suite: options.Suites = None,
    only: options.Only = None,
    changes: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="Change a parameter, such as the batch. May be repeated."
        ),
    ] = None,
    profile: Annotated[bool, typer.Option("--profile", help="Profile each case, as a search would.")] = False,
    repo: options.Repo = None,
    ref: options.Ref = None,
    shape: options.Format = options.Shape.text,
    db: options.Db = None,
    config: options.Config = None,
) -> None:
    """Try the cases that need several GPUs on one, over NCCL. Exits with 1 unless every one works.

    The figures mean nothing, and are not stored.

    Example: tracker rehearse --suite resnet50 --only '*dlperf*1n8g' --set batch=16
    """
    from tracker.cli.progress import Lines
    from tracker.config.settings import load
    from tracker.jobs.rehearse import rehearse

    settings = load(config, db=db, suites=suite or None, repo=repo, ref=ref)
    rows = []
    for done in rehearse(settings, only or (), changes or (), profile, Lines()):
        result, log = done.result, done.trials[-1].log if done.trials else None
        rows.append(
            {
                "rehearsal": True,
                "case": result.case.name,
                "step": done.step,
                "worked": done.has_worked,
                "status": result.status,
                "reason": str(result.reason) or None,
                "checks": done.checks,
                "figures": {point.metric.name: point.value for point in result.points},
                "log": log,
            }
        )
        if shape is options.Shape.text:
            if done.has_worked:
                words = ["ok", *(f"{name} {value}" for name, value in done.checks.items())]
            else:
                words = [f"{result.status}: {result.reason}", *([f"log: {log}"] if log else [])]
            output.show(f"rehearsal of {result.case.name}, {done.step}: {'; '.join(words)}")
    if shape is options.Shape.json:
        output.show_json(rows)
    raise typer.Exit(0 if all(row["worked"] for row in rows) else 1)
