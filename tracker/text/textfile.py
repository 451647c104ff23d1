"""Open a text file in whichever encoding an editor or a spreadsheet saved it."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from tracker.errors import TrackerError

_LEGACY = ("gb18030", "cp1252")
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", *_LEGACY)
_CHINESE_WORD = re.compile(rb"[\xa1-\xfe]{4}")
_CONTROLS = bytes([*range(1, 9), *range(14, 32)])
_CONTROLS_TO_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_ARCHIVES = (
    (b"PK\x03\x04", "a zip archive or an Excel workbook. Unpack it, or save the sheet as CSV"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook. Save the sheet as CSV"),
    (b"\x1f\x8b", "compressed with gzip. Unpack it first"),
    (b"SQLite format 3", "a database. Turn it into text with `tracker export --db FILE`"),
)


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
        source.seek(0)
        encoding = encoding or _encoding_of(path, source.read())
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


def _encoding_of(path: Path, content: bytes) -> str:
    import chardet  # here, so that a command that reads no file does not wait for it

    for magic, what in _ARCHIVES:
        if content.startswith(magic):
            raise TrackerError(f"{path}: is {what}.")
    content = content.translate(_CONTROLS_TO_SPACES)  # chardet takes a log with colours for a binary file.
    found = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS, compat_names=False
    )
    encoding = found["encoding"]
    if not encoding:
        raise TrackerError(f"{path}: is not text. Save it as UTF-8.")
    # A few names are too little to go by, and a name that is misread would start a new series.
    if encoding in _LEGACY and (encoding == "gb18030") != bool(_CHINESE_WORD.search(content)):
        raise TrackerError(
            f"{path}: is not UTF-8, and could be GBK or cp1252. "
            "Save it as UTF-8, or import it with --encoding."
        )
    return encoding
