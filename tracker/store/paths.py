"""Where a database is, and where the files that belong to it go."""

import re
from pathlib import Path

import platformdirs
import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError

from tracker.errors import TrackerError
from tracker.store import postgres


def files_folder(path_or_url: str) -> Path:
    """Where logs, traces and checkpoints go."""
    if postgres.is_url(path_or_url):
        return folder_of_server(postgres.shown(path_or_url))
    return sqlite_path(path_or_url).parent


def name_of(path_or_url: str) -> str:
    """A name that tells apart the databases that share a folder."""
    return "server" if postgres.is_url(path_or_url) else sqlite_path(path_or_url).stem


def folder_of_server(address: str) -> Path:
    folder = platformdirs.user_data_path("tracker") / re.sub(r"\W+", "-", address.rpartition("@")[2])
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def sqlite_path(path_or_url: str) -> Path:
    if "://" not in path_or_url:
        return Path(path_or_url)
    try:
        url = sa.make_url(path_or_url)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise TrackerError(
            "The database must be a file's path, sqlite:///PATH or postgresql://... Check --db."
        )
    return Path(str(url.database)).absolute()
