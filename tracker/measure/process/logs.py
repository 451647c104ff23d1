"""Keep what a child process writes bounded in size, and free of secrets."""

import mmap
import os
import re
from collections.abc import Mapping
from pathlib import Path

MOST_BYTES = 256 << 20
KEPT_BYTES = 64 << 20  # all that patterns look at
MASK = b"***"
SHORTEST = 8  # a shorter value would mask ordinary words and figures

SECRET_NAME = re.compile(
    r"(^|_)(TOKEN|SECRET|(PG)?PASSWORD|PASSWD|PAT|API_KEY|PRIVATE_KEY|TRACKER_NOTIFY)($|_)", re.IGNORECASE
)
# What a workload may have read from a file: GitHub's and Hugging Face's tokens, and a password in an address.
_SHAPES = (
    rb"gh[pousr]_\w{20,255}",
    rb"github_pat_\w{20,255}",
    rb"hf_[A-Za-z]{30,64}",
    rb"://[^\s/:@]{0,99}:[^\s/@]{1,255}@",
)


def trim(log: Path) -> None:
    """While it is being appended to. A flood would otherwise fill the disk."""
    if _size(log) > MOST_BYTES:
        with log.open("r+b") as file:
            file.seek(-KEPT_BYTES, os.SEEK_END)
            end = file.read(KEPT_BYTES)
            file.seek(0)
            file.write(b"[The start of this log was dropped.]\n" + end)
            file.truncate()


def mask(path: Path, env: Mapping[str, str]) -> None:
    """Secrets are masked in the file itself, so that no excerpt of it holds one, or half of one."""
    values = {value for each in (os.environ, env) for name, value in each.items() if SECRET_NAME.search(name)}
    lines = {line.strip() for value in values for line in (value, *value.splitlines())}
    known = [
        re.escape(os.fsencode(line)) for line in sorted(lines, key=len, reverse=True) if len(line) >= SHORTEST
    ]
    if not _size(path):
        return
    # One pattern at a time: each then starts with fixed text, which is many times faster to look for.
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
        found = [pattern for pattern in (*known, *_SHAPES) if re.search(pattern, mapped)]
    if found:
        content = path.read_bytes()
        for pattern in found:
            content = re.sub(pattern, b"://" + MASK + b"@" if pattern.startswith(b"://") else MASK, content)
        path.write_bytes(content)


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:  # someone cleared the logs meanwhile
        return 0
