"""Data to stdout, messages to stderr."""

import json
import os
import re
import sys
from typing import Literal

from tracker.text import comment_data


def show(text: str) -> None:
    print(_inert(text.rstrip("\n")), flush=True)


def show_exactly(text: str) -> None:
    """A file or a pipe gets every byte, such as the line ends of a patch. A terminal gets it inert."""
    if sys.stdout.isatty():
        show(text)
    else:
        print(text, end="", flush=True)


def show_report(markdown: str) -> None:
    """A file or a pipe gets the hidden data lines too, so that it can be imported."""
    show(for_people(markdown) if sys.stdout.isatty() else markdown)


def for_people(markdown: str) -> str:
    from tracker.report.comment.mermaid import without_charts

    return without_charts(comment_data.LINE.sub("", markdown))


def show_json(value: object) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=False, default=str))


def annotate(level: Literal["error", "warning"], title: str, message: str) -> None:
    """In an Actions job, show a message on the run's own page. The title is the tracker's own text."""
    if os.environ.get("GITHUB_ACTIONS"):
        one_line = _inert(message).replace("%", "%25").replace("\n", "%0A")
        print(f"::{level} title={title}::{one_line}", flush=True)


def tell(message: str) -> None:
    print(_inert(message), file=sys.stderr, flush=True)


def _inert(text: str) -> str:
    """Keep other people's text from steering the terminal, or passing for a command to the Actions runner."""
    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", text)
    if os.environ.get("GITHUB_ACTIONS"):
        text = re.sub(r"(?m)^(\s*:)(?=:)|(##)(?=\[)", lambda match: match[0] + "\u200b", text)
    return text
