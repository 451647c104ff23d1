"""The options that several commands share."""

import datetime
import glob
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tracker import bundled


class Lang(StrEnum):
    en = "en"
    zh = "zh"


class Shape(StrEnum):
    text = "text"
    json = "json"


def _date(text: str) -> datetime.date:
    try:
        return datetime.datetime.strptime(text, "%Y-%m-%d").date()
    except ValueError:
        raise typer.BadParameter(f"'{text}' is not a date. Write YYYY-MM-DD, such as 2026-06-24.") from None


def _date_to_store(text: str) -> datetime.date:
    """The analysis counts days before and after a night, so the calendar must go on round it."""
    day = _date(text)
    if not 1000 <= day.year <= 9000:
        raise typer.BadParameter(f"Nothing was measured on {text}. Check the year.")
    return day


def suite_names(incomplete: str) -> list[str]:
    typed = Path(glob.escape(incomplete) + "*")
    paths = (path for path in typed.parent.glob(typed.name) if not path.name.startswith((".", "tracker.y")))
    files = (f"{path}/" if path.is_dir() else str(path) for path in paths)
    shipped = (path.stem for path in bundled.SUITES.glob("*.yaml"))
    return sorted([*shipped, *(name for name in files if name.endswith((".yaml", ".yml", "/")))])


Config = Annotated[Path | None, typer.Option(metavar="FILE", help="Settings file. [default: ./tracker.yaml]")]
Db = Annotated[
    str | None, typer.Option(metavar="PATH_OR_URL", help="The database. [default: in your data folder]")
]
Night = Annotated[
    datetime.date | None, typer.Option("--date", parser=_date, metavar="YYYY-MM-DD", help="The night.")
]
NightToStore = Annotated[
    datetime.date | None,
    typer.Option("--date", parser=_date_to_store, metavar="YYYY-MM-DD", help="The night."),
]
Since = Annotated[
    datetime.date | None, typer.Option(parser=_date, metavar="YYYY-MM-DD", help="The first night.")
]
Until = Annotated[
    datetime.date | None, typer.Option(parser=_date, metavar="YYYY-MM-DD", help="The last night.")
]
Language = Annotated[Lang | None, typer.Option(case_sensitive=False, help="The report's language.")]
Format = Annotated[Shape, typer.Option("--format", case_sensitive=False, help="For people, or for scripts.")]
Branch = Annotated[str | None, typer.Option(metavar="NAME", help="A branch other than the main one.")]
Suites = Annotated[
    list[str] | None,
    typer.Option(
        "--suite",
        autocompletion=suite_names,
        metavar="NAME_OR_FILE",
        help="May be repeated. [default: resnet50, wdl]",
    ),
]
Command = Annotated[
    list[str] | None, typer.Argument(metavar="[-- COMMAND...]", help="A script to measure as it is.")
]
Only = Annotated[list[str] | None, typer.Option(metavar="GLOB", help="Only these cases. May be repeated.")]
Repo = Annotated[Path | None, typer.Option(metavar="DIR", help="The git repository under test.")]
Ref = Annotated[str | None, typer.Option("--ref", metavar="REF", help="Its commit. [default: HEAD]")]
Post = Annotated[bool, typer.Option("--post", help="Post the report to the month's issue.")]
AnyDay = Annotated[bool, typer.Option("--any-day", help="Run cases whatever their suite's `days`.")]
Testbed = Annotated[str | None, typer.Option(metavar="NAME", help="[default: the host's name]")]
SearchBudget = Annotated[
    float | None,
    typer.Option(
        "--budget-s", min=0, metavar="SECONDS", help="For measuring commits in turns. [default: 2 hours]"
    ),
]
