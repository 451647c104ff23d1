"""Keep what a child process writes bounded in size, and free of secrets."""

import fcntl
import gzip
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from tracker.measure.process.secrets import Secrets

MOST_BYTES = 256 << 20
KEPT_BYTES = 64 << 20  # all that patterns look at
PIECE = 1 << 20
DROPPED = b"[The start of this log was dropped.]\n"


class Masking:
    """Writes what it is given piece by piece, with the secrets masked, also those that span two pieces."""

    def __init__(self, target: BinaryIO, secrets: Secrets) -> None:
        self.target, self.secrets = target, secrets
        self.held = b""  # the last line, until it has ended

    def write(self, piece: bytes) -> None:
        content = self.held + piece
        end = max(content.rfind(b"\n"), content.rfind(b"\r")) + 1
        ready, self.held = self.secrets.mask_bytes(content[:end]), content[end:]
        if len(self.held) > PIECE + self.secrets.longest:  # Only its end can be the start of a secret.
            line, room = self.secrets.mask_bytes(self.held), self.secrets.longest + 1024
            ready, self.held = ready + line[:-room], line[-room:]
        self.target.write(ready)
        self.target.flush()

    def finish(self) -> None:
        self.target.write(self.secrets.mask_bytes(self.held))
        self.held = b""


@contextmanager
def raw_output(log: Path) -> Iterator[BinaryIO]:
    """A file for a child's own output. It has no name, so nothing unmasked is left if the tracker is killed.

    A pipe would hold the child up whenever masking lags, and so change its timing.
    """
    log.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=log.parent, buffering=0) as file:
        fcntl.fcntl(file, fcntl.F_SETFL, os.O_APPEND)
        yield file


def pieces(raw: BinaryIO, start: int = 0) -> Iterator[bytes]:
    """It leaves the file's position alone, which the child shares."""
    while piece := os.pread(raw.fileno(), PIECE, start):
        start += len(piece)
        yield piece


def size(raw: BinaryIO) -> int:
    return os.fstat(raw.fileno()).st_size


class Follower:
    """Copies a child's output to its log as it comes."""

    def __init__(self, raw: BinaryIO, log: BinaryIO, secrets: Secrets) -> None:
        self.raw, self.masking = raw, Masking(log, secrets)
        self.copied, self.last = 0, b""  # how many bytes have been copied, and the last of them

    def follow(self) -> bool:
        """Copy one piece, so that the caller can go on watching the child. It is False if there was none."""
        if size(self.raw) > MOST_BYTES:
            self._drop_the_start()
        if os.pread(self.raw.fileno(), len(self.last), self.copied - len(self.last)) != self.last:
            self.copied, self.last = 0, b""  # The file has been emptied, as by `> /dev/stderr` in a script.
        piece = next(pieces(self.raw, self.copied), b"")
        if piece:
            self.copied, self.last = self.copied + len(piece), piece[-64:]
            self.masking.write(piece)
        return bool(piece)

    def finish(self) -> None:
        while self.follow():
            pass
        self.masking.finish()

    def _drop_the_start(self) -> None:
        """A flood would otherwise fill the disk."""
        descriptor, start = self.raw.fileno(), size(self.raw) - KEPT_BYTES
        start += os.pread(descriptor, PIECE, start).find(b"\n") + 1  # Half of a secret would not be masked.
        with open(f"/proc/self/fd/{descriptor}", "r+b") as front:  # noqa: PTH123 (the same file, to overwrite)
            for piece in pieces(self.raw, start):
                front.write(piece)
                if front.tell() >= 2 * KEPT_BYTES:  # The child writes faster than this copies.
                    break
            front.truncate()
        self.masking.held, self.copied, self.last = b"", 0, b""
        self.masking.target.truncate(0)
        self.masking.write(DROPPED)


def copy_masked(source: Path, target: Path, secrets: Secrets) -> None:
    """The file may be compressed with gzip."""
    opened = gzip.open if source.suffix == ".gz" else open
    with opened(source, "rb") as reading, opened(target, "wb") as writing:
        masking = Masking(cast(BinaryIO, writing), secrets)
        while piece := reading.read(PIECE):
            masking.write(piece)
        masking.finish()
