"""Open a text file in whichever encoding an editor or a spreadsheet saved it."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from tracker.errors import TrackerError

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ARCHIVES = (
    (b"PK\x03\x04", "a zip archive or an Excel workbook. Unpack it, or save the sheet as CSV"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook. Save the sheet as CSV"),
    (b"\x1f\x8b", "compressed with gzip. Unpack it first"),
    (b"SQLite format 3", "a database. Turn it into text with `tracker export --db FILE`"),
)
_CHUNK = 1 << 20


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
        encoding = encoding or _detect(path, source)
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


def _detect(path: Path, raw: io.BufferedIOBase) -> str:
    raw.seek(0)
    head = raw.read(4096)
    for bom, encoding in _BOMS:
        if head.startswith(bom):
            return encoding
    for magic, what in _ARCHIVES:
        if head.startswith(magic):
            raise TrackerError(f"{path}: is {what}.")
    if head.count(0) > len(head) / 5:
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    if _non_ascii(raw, "utf-8") is not None:
        return "utf-8"
    # Western text often decodes as GBK by accident, but then into characters outside the common set.
    chinese = _non_ascii(raw, "gb18030")
    if chinese and len(chinese.encode("gb2312", "ignore")) / 2 > len(chinese) / 2:
        return "gb18030"
    return "cp1252"


def _non_ascii(raw: io.BufferedIOBase, encoding: str) -> str | None:
    """The distinct non-ASCII characters of the file, or None if it is not in this encoding."""
    raw.seek(0)
    decoder = codecs.getincrementaldecoder(encoding)()
    seen: set[str] = set()
    try:
        while chunk := raw.read(_CHUNK):
            text = decoder.decode(chunk)
            if not text.isascii():
                seen.update(text)
        decoder.decode(b"", final=True)
    except UnicodeError:
        return None
    return "".join(char for char in seen if not char.isascii())
