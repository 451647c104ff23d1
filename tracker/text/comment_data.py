"""The hidden lines that carry a comment's results, so that a lost database can be rebuilt from them.

They hold zlib-compressed JSON in base 64, which no case name can break out of, and which reads the same
whatever the comment's language or template.
"""

import base64
import binascii
import json
import re
import zlib
from collections.abc import Sequence

VERSION = 2  # it adds what identifies and orders a run, and the incidents
MAX_LINE = 6000  # well within one part of a split comment
MAX_UNPACKED = 8 << 20

# An export carries the same in these columns.
EXPORT_COLUMNS = (
    *("identity", "hardware", "measured_at", "tracker_version"),
    *("is_tip", "position", "ancestors", "parent", "counts", "excluded", "backfill", "incidents", "floors"),
    *("reason_data", "digest", "curves"),
)

LINE = re.compile(r"^<!-- tracker:data (\d+) (\S*) -->[ \t]*$", re.MULTILINE)


def pack(about: dict[str, object], key: str, items: Sequence[object]) -> list[str]:
    """One line, or several that each stand alone and share out the items."""
    content = json.dumps({**about, key: items}, separators=(",", ":"))
    text = base64.b64encode(zlib.compress(content.encode(), 9)).decode()
    if len(text) > MAX_LINE and len(items) > 1:
        half = len(items) // 2
        return pack(about, key, items[:half]) + pack(about, key, items[half:])
    return [f"<!-- tracker:data {VERSION} {text} -->"]


def unpack(line: re.Match[str]) -> object:
    """Raises ValueError with what is wrong."""
    if line[1] not in map(str, range(1, VERSION + 1)):
        raise ValueError(f"holds results in format {line[1]}, from a newer tracker. Upgrade this one.")
    try:
        return json.loads(zlib.decompressobj().decompress(base64.b64decode(line[2]), MAX_UNPACKED))
    except (ValueError, binascii.Error, zlib.error, RecursionError):
        raise ValueError(
            "its hidden results are damaged. Copy the comment's Markdown again, whole."
        ) from None
