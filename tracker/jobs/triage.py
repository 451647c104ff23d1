"""`tracker accept`, `dismiss`, `exclude` and `retire`."""

import getpass
import os
from collections.abc import Iterator
from contextlib import contextmanager

from tracker.config.settings import Settings
from tracker.domain.decisions import Decision, RuleKind
from tracker.history import History
from tracker.history.triage import Triage
from tracker.store import decisions


@contextmanager
def deciding(settings: Settings, by: str | None) -> Iterator[Triage]:
    who = by or os.environ.get("GITHUB_ACTOR") or getpass.getuser()
    with History.open(settings) as history, Triage.open(history, who) as triage:
        yield triage


def listed(settings: Settings, kind: RuleKind) -> list[Decision]:
    with History.read(settings) as history, history.database.read() as connection:
        return [each for each in decisions.every(connection) if each.kind == kind]
