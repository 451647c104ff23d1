"""`tracker doctor`: say what is wrong with this machine or these settings, and change nothing."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from tracker.config.settings import FILE_NAMES, file_in_use, load
from tracker.domain.progress import Progress
from tracker.errors import TrackerError
from tracker.jobs.doctor import posting, storage, suites
from tracker.jobs.doctor.check import Check
from tracker.jobs.report import templates_for


def examine(config: Path | None, progress: Progress, **flags: object) -> Iterator[Check]:
    try:
        settings = load(config, **flags)
        templates_for(settings)
    except TrackerError as error:
        yield Check("settings", "fault", str(error))
        return
    used = file_in_use(config)
    above = (folder / name for folder in Path.cwd().parents for name in FILE_NAMES)
    if not used and (other := next(filter(os.path.isfile, above), None)):
        yield Check(
            "settings", "warning", f"{other} is not read from here. Work in its folder, or use --config."
        )
    else:
        yield Check("settings", "ok", str(used or "the defaults; `tracker init` writes a file"))
    checks: dict[str, Callable[[], Iterable[Check]]] = {
        "git": lambda: storage.git(settings),
        "suites": lambda: suites.everything(settings, progress),
        "disk": lambda: storage.disk(settings),
        "database": lambda: storage.database(settings),
        "sync": lambda: storage.sync(settings),
        "permissions": lambda: storage.permissions(settings),
        "owners": lambda: posting.owners(settings),
        "chat": posting.chats,
        "token": lambda: posting.token(settings),
    }
    for name, check in checks.items():
        try:
            yield from check()
        except TrackerError as error:
            yield Check(name, "fault", str(error))
        except OSError as error:
            yield Check(name, "fault", f"{error.filename}: {error.strerror}. Check its permissions.")
