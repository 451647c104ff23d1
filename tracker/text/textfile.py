"""Open a text file in whichever encoding an editor or a spreadsheet saved it."""

import io
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from tracker.errors import TrackerError

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "cp1252")
_ARCHIVES = (
    (b"PK\x03\x04", "a zip archive or an Excel workbook. Unpack it, or save the sheet as CSV"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook. Save the sheet as CSV"),
    (b"\x1f\x8b", "compressed with gzip. Unpack it first"),
    (b"SQLite format 3", "a database. Turn it into text with `tracker export --db FILE`"),
)
_SAMPLE_LINES = 1000
_SAMPLE_LINE_BYTES = 4096  # a longer line counts as several


@contextmanager
def open_text(path: Path, limit_mib: int, encoding: str | None = None) -> Iterator[TextIO]:
    """Yield the file as text, with every kind of line ending read as a newline."""
    try:
        raw = path.open("rb")
    except OSError as error:
        raise TrackerError(f"{path}: cannot be read: {error.strerror}. Check the path.") from None
    with raw:
        limit = limit_mib << 20
        source = raw if raw.seekable() else io.BytesIO(raw.read(limit + 1))
        if source.seek(0, io.SEEK_END) > limit:
            raise TrackerError(f"{path}: is larger than the limit of {limit_mib} MiB. Split it.")
        if not encoding:
            _refuse_archive(path, source)
            encoding = _encoding_of(source)
        source.seek(0)
        try:
            text = io.TextIOWrapper(source, encoding=encoding)
        except LookupError:
            raise TrackerError(f"Unknown encoding '{encoding}'. Try utf-8, gbk or cp1252.") from None
        try:
            yield text
        except UnicodeError as error:
            raise TrackerError(f"{path}: is not {encoding} text ({error}). Save it as UTF-8.") from None


def read_text(path: Path, limit_mib: int, encoding: str | None = None) -> str:
    with open_text(path, limit_mib, encoding) as text:
        return text.read()


def _refuse_archive(path: Path, raw: io.BufferedIOBase) -> None:
    raw.seek(0)
    head = raw.read(16)
    for magic, what in _ARCHIVES:
        if head.startswith(magic):
            raise TrackerError(f"{path}: is {what}.")


def _encoding_of(raw: io.BufferedIOBase) -> str:
    import chardet  # here, so that a command that reads no file does not wait for it

    found = chardet.detect(_sample(raw), include_encodings=_ENCODINGS, compat_names=False)
    # chardet names no encoding for what looks binary to it, which includes text that starts with "BM".
    return found["encoding"] or "utf-8"


def _sample(raw: io.BufferedIOBase) -> bytes:
    """The first line and the lines that are not plain ASCII. It is empty if all of the file is ASCII.

    chardet weighs only the start of what it is given, and a large file may have its first accent on its
    last line. Lines with a zero byte are kept too, because UTF-16 has them.
    """
    raw.seek(0)
    first_line = raw.readline(_SAMPLE_LINE_BYTES)
    # Passing over whole blocks is much quicker than looking at each of a million lines.
    blocks = iter(lambda: raw.read(1 << 20) + raw.readline(_SAMPLE_LINE_BYTES), b"")
    lines = itertools.chain.from_iterable(map(_lines, itertools.filterfalse(_is_plain_ascii, blocks)))
    others = itertools.islice(itertools.filterfalse(_is_plain_ascii, lines), _SAMPLE_LINES)
    sample = first_line + b"".join(others)
    return b"" if _is_plain_ascii(sample) else sample


def _lines(block: bytes) -> Iterator[bytes]:
    stream = io.BytesIO(block)
    return iter(lambda: stream.readline(_SAMPLE_LINE_BYTES), b"")


def _is_plain_ascii(data: bytes) -> bool:
    return data.isascii() and 0 not in data
