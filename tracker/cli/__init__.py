"""Arguments, progress and exit codes.

Commands import what they need when they run, so that `--help` is quick.
"""

import contextlib
import errno
import gc
import io
import signal
import sys
from typing import Annotated

import typer

from tracker import __version__
from tracker.cli import data, incidents, investigate, measure, output, rehearse, reports, setup, triage
from tracker.errors import ServiceError, TrackerError

app = typer.Typer(
    name="tracker",
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # they print local variables, a token among them
    rich_markup_mode=None,  # importing Rich would double the time that --help takes
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for group in (setup, measure, rehearse, reports, incidents, triage, investigate, data):
    app.add_typer(group.app)


def _version(asked: bool) -> None:
    if asked:
        print(f"tracker {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Measure a matrix of models every night, store the results, and report them on a GitHub issue."""


def _stop(number: int, _: object) -> None:
    """Exit by an exception, so that workers end and locks are released. Further signals are ignored."""
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.SIG_IGN)
    sys.exit(128 + number)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    gc.set_threshold(100_000)  # results are millions of small objects with no cycles among them
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    try:
        app(prog_name="tracker")
    except TrackerError as error:
        output.tell(f"error: {error}")
        sys.exit(error.exit_code)
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG:
            output.tell(f"error: {error.filename}: the name is too long. Choose a shorter one.")
            sys.exit(TrackerError.exit_code)
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        where = f" at {error.filename}" if error.filename else ""
        output.tell(
            f"error: the disk is full{where}. Finished cases are kept. Free some space and run it again."
        )
        sys.exit(ServiceError.exit_code)
    except SystemExit as stop:
        if stop.code in (128 + signal.SIGINT, 128 + signal.SIGTERM):
            with contextlib.suppress(OSError):
                output.tell("Stopped. What was finished is kept; the same command does the rest.")
        raise
