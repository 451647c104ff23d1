"""Where a database is, and where the files that belong to it go."""

import re
from datetime import date
from pathlib import Path

import platformdirs
import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError

from tracker.errors import TrackerError
from tracker.store import postgres
from tracker.text.sanitise import file_name

OWNED = "db-"  # It starts the name of a folder that holds one database's logs or traces.


def files_folder(path_or_url: str) -> Path:
    """Where logs, traces and checkpoints go."""
    if postgres.is_url(path_or_url):
        return folder_of_server(postgres.shown(path_or_url))
    return sqlite_path(path_or_url).parent


def logs_folder(path_or_url: str, day: date) -> Path:
    return files_folder(path_or_url) / "logs" / str(day) / own_folder(path_or_url)


def traces_folder(path_or_url: str) -> Path:
    return files_folder(path_or_url) / "traces" / own_folder(path_or_url)


def own_folder(path_or_url: str) -> str:
    """Several databases may share a folder, and each prunes only its own logs and traces."""
    name = "server" if postgres.is_url(path_or_url) else sqlite_path(path_or_url).name
    return OWNED + file_name(name.removesuffix(".db"))


def name_of(path_or_url: str) -> str:
    """The name under which a database's checkpoints are kept."""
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
