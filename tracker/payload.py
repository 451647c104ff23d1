"""The hidden lines that carry a comment's results, so that a lost database can be rebuilt from them.

They hold zlib-compressed JSON in base 64, which no case name can break out of, and which reads the same
whatever the comment's language or template.
"""

import base64
import binascii
import json
import re
import zlib

VERSION = 1
MAX_LINE = 6000  # well within one part of a split comment
MAX_UNPACKED = 8 << 20

LINE = re.compile(r"^<!-- tracker:data (\d+) (\S*) -->[ \t]*$", re.MULTILINE)


def pack(run: dict[str, object], results: list[object]) -> list[str]:
    """One line, or several that each stand alone."""
    content = json.dumps({**run, "results": results}, separators=(",", ":"))
    text = base64.b64encode(zlib.compress(content.encode(), 9)).decode()
    if len(text) > MAX_LINE and len(results) > 1:
        half = len(results) // 2
        return pack(run, results[:half]) + pack(run, results[half:])
    return [f"<!-- tracker:data {VERSION} {text} -->"]


def unpack(line: re.Match[str]) -> object:
    """Raises ValueError with what is wrong."""
    if line[1] != str(VERSION):
        raise ValueError(f"holds results in format {line[1]}, from a newer tracker. Upgrade this one.")
    try:
        return json.loads(zlib.decompressobj().decompress(base64.b64decode(line[2]), MAX_UNPACKED))
    except (ValueError, binascii.Error, zlib.error, RecursionError):
        raise ValueError(
            "its hidden results are damaged. Copy the comment's Markdown again, whole."
        ) from None
