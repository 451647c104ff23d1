"""Check the repository, and the places where the tracker keeps things."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tracker.config.settings import Settings
from tracker.errors import ServiceError, TrackerError, counted
from tracker.history import project, storage
from tracker.jobs.doctor.check import Check, Status
from tracker.measure import ci_job, locks
from tracker.measure.remote_ref import RemoteRef
from tracker.measure.revisions.git import UNSHALLOW, Repository, work_tree_of
from tracker.store import postgres, reading
from tracker.store.database import Database, formats
from tracker.store.paths import sqlite_path
from tracker.store.sync.database import SyncedDatabase

FULL_GB, LOW_GB = 0.5, 5


def git(settings: Settings) -> Iterator[Check]:
    if settings.repo is None:
        if settings.build:
            raise TrackerError("`build` needs a repository. Add `repo: .` to tracker.yaml.")
        yield Check("git", "ok", "no `repo`: results go under the installed torch's commit")
        return
    repository = Repository.open(settings.repo)
    revision = repository.revision(settings.ref)
    branch = repository.tracked_branch(settings.branch)
    if revision.position is None:
        yield Check(
            "git",
            "fault",
            f"The clone is shallow, so commits can be neither ordered nor bisected. {UNSHALLOW}",
        )
    elif not repository.is_on(revision.sha, branch):
        fix = f"Check '{branch}' out, or set `branch` in tracker.yaml."
        yield Check(
            "git", "warning", f"{settings.ref} is not on '{branch}', so it would move no baseline. {fix}"
        )
    elif settings.ref == "HEAD" and repository.has_edits():
        yield Check("git", "warning", "Uncommitted changes would not be measured. Commit them.")
    else:
        yield Check("git", "ok", f"{revision.sha[:7]} on {branch}, with its whole history")


def disk(settings: Settings) -> Iterator[Check]:
    by_device: dict[int, list[tuple[str, Path]]] = {}
    for key, path in _places(settings).items():
        by_device.setdefault(_nearest(path).stat().st_dev, []).append((key, path))
    for places in by_device.values():
        free_gb = shutil.disk_usage(_nearest(places[0][1])).free / 1e9
        keys = " and ".join(f"`{key}`" for key, _ in places)
        if free_gb >= LOW_GB:
            yield Check("disk", "ok", f"{free_gb:,.0f} GB free for {keys}")
        else:
            fix = (
                f"Free some: `tracker prune` removes old logs, and the cache may be deleted. Or move {keys}."
            )
            status: Status = "fault" if free_gb < FULL_GB else "warning"
            yield Check("disk", status, f"Only {free_gb:.1f} GB is free at {places[0][1]}. {fix}")


def database(settings: Settings) -> Iterator[Check]:
    with storage.for_reading(settings, migrate=False) as store:
        version = store.examine()
        if version is None:
            found = "is new; the first night fills it"
        elif version != formats()[-1]:
            found = f"has format {version}; the next command backs it up and upgrades it"
        else:
            with store.read() as connection:
                nights = reading.nights(connection, None)
            project.check(store, settings)
            found = f"holds {counted(len(nights), 'night')}"
            if nights:
                found += f", up to {nights[-1]}"
    name = store.replica.remote.name if isinstance(store, SyncedDatabase) else store.path
    yield Check("database", "ok", f"{name} {found}")
    if isinstance(store.path, Path) and settings.repo and not settings.sync:
        root = work_tree_of(settings.repo)
        if root and store.path.resolve().is_relative_to(root):
            fix = "Set `db` to a path outside it."
            yield Check(
                "database", "warning", f"It lies in the repository, which Actions wipes every night. {fix}"
            )


def sync(settings: Settings) -> Iterator[Check]:
    if not settings.sync:
        if (why := ci_job.why_nothing_is_kept()) and not _is_kept_elsewhere(settings):
            fix = "Add `sync: origin` to tracker.yaml, and give the jobs `contents: write`."
            yield Check("sync", "warning", f"This runner keeps no database, since {why}. {fix}")
        return
    address, is_job = storage.address_of(settings), ci_job.event() is not None
    with tempfile.TemporaryDirectory(prefix="tracker-") as folder:
        try:
            RemoteRef(address, Path(folder), settings.github.api_url).check_push()
        except ServiceError as fault:  # Someone at a laptop may only want to read.
            yield Check("sync", "fault" if is_job else "warning", str(fault))
        else:
            yield Check("sync", "ok", f"may push to {address.shown}")
    if left := _nights_left_behind(settings):
        fix = f"To add them, import the file that `tracker export --db {shlex.quote(settings.db)}` prints."
        yield Check(
            "sync",
            "warning",
            f"{settings.db} is not used, and has {counted(left, 'night')} that the remote lacks. {fix}",
        )
    if address.holds_a_secret:
        fix = "Take it out; in Actions, check out with `persist-credentials: false`."
        yield Check("sync", "warning", f"The code under test could read a token in git's settings. {fix}")
    if settings.github.allow_forks:
        fix = "Remove it."
        yield Check("sync", "warning", f"`github.allow_forks` is not obeyed by a job that may push. {fix}")


def _nights_left_behind(settings: Settings) -> int:
    """Another machine may have been the first to push."""
    with Database.open(settings.db, migrate=False) as old:
        if not old.examine():
            return 0
        with old.read() as connection:
            nights = set(reading.nights(connection, None))
    with storage.for_reading(settings, migrate=False) as database, database.read() as connection:
        return len(nights - set(reading.nights(connection, None)))


def _is_kept_elsewhere(settings: Settings) -> bool:
    """On a server, or on a volume that somebody has chosen for it."""
    if postgres.is_url(settings.db):
        return True
    is_on_a_volume = _nearest(sqlite_path(settings.db)).stat().st_dev != Path("/").stat().st_dev
    return "db" in settings.model_fields_set and is_on_a_volume


def permissions(settings: Settings) -> Iterator[Check]:
    places = _places(settings) | {"lock": settings.lock}
    faults = []
    for key, path in places.items():
        if key == "lock" and path.is_file():
            continue  # Another user's lock file need not be writable. It is tried below.
        # SQLite writes its journal beside the database.
        for each in dict.fromkeys(map(_nearest, [path, path.parent] if key == "db" else [path])):
            is_blocked = not each.is_dir() and (each != path or key == "cache")
            if is_blocked or not os.access(each, os.W_OK):
                problem = "is no folder" if is_blocked else "may not be written by this user"
                faults.append(
                    Check("permissions", "fault", f"{each} {problem}. Change that, or set `{key}`.")
                )
    if not faults:
        locks.check(settings.lock)
    yield from faults or [Check("permissions", "ok", "may write " + ", ".join(f"`{key}`" for key in places))]


def _places(settings: Settings) -> dict[str, Path]:
    return {"cache": settings.cache} | (
        {} if postgres.is_url(settings.db) else {"db": sqlite_path(settings.db)}
    )


def _nearest(path: Path) -> Path:
    """The path itself, or the closest one above it that exists."""
    return next(each for each in (path, *path.absolute().parents) if os.path.exists(each))  # noqa: PTH110 (Path's may raise)
