"""What a command leaves for the job of Actions that it runs in: the step's summary and its outputs."""

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from tracker.domain.comparison import Comparison
from tracker.domain.night import Night
from tracker.domain.progress import Progress
from tracker.report.comment import headline, split, tally


def leave_night(night: Night, markdown: str, progress: Progress) -> None:
    numbers = sorted(each.id for each in headline.active(night.incidents) if each.state == "open")
    state = tally.COLOURS[tally.of(night).mark]
    _leave(markdown, {"state": state, "night": str(night.night), "incidents": json.dumps(numbers)}, progress)


def leave_comparison(found: Comparison, markdown: str, progress: Progress) -> None:
    state = "red" if found.losses else "green" if found.is_settled else "yellow"
    _leave(markdown, {"state": state}, progress)


def _leave(markdown: str, outputs: Mapping[str, str], progress: Progress) -> None:
    """The outputs hold no text of the user's, so a workflow may put them into a command."""
    try:
        if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            first, *rest = split.split(markdown, split.SUMMARY_BYTES)
            _append(summary, f"{first}\n\n…\n" if rest else first)
        if output := os.environ.get("GITHUB_OUTPUT"):
            # A report can exceed the size of an output, so that only names its file.
            report = Path(tempfile.mkdtemp(dir=os.environ.get("RUNNER_TEMP")), "report.md")
            report.write_text(markdown, encoding="utf-8")
            _append(output, "".join(f"{name}={value}\n" for name, value in outputs.items()))
            _append(output, f"report={report}\n")
    except OSError as error:
        progress.note(
            f"The step summary or outputs could not be written to {error.filename}: {error.strerror}."
        )


def _append(path: str, text: str) -> None:
    with Path(path).open("a", encoding="utf-8") as file:
        file.write(text)
