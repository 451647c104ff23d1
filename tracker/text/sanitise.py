"""Make other people's text safe to store and to show."""

import hashlib
import re

MAX_LENGTH = 300
_FORMULA = re.compile(r"'*\s*[=+\-@\t\r＝＋－＠]")


def without_colour(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)


def printable(text: str) -> str:
    """Each control character or line break becomes a space."""
    return "".join(char if char.isprintable() else " " for char in text)


def one_line(text: str) -> str:
    """A message or a line of a log, with single spaces, cut to MAX_LENGTH."""
    line = " ".join(printable(without_colour(text)).split())
    return line if len(line) <= MAX_LENGTH else line[: MAX_LENGTH - 1] + "…"


def file_name(name: str) -> str:
    """A name that any file system takes. Two different names never give the same one."""
    safe = re.sub(r"[^A-Za-z0-9_+-]", "_", name)[:120]
    return name if safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def guard_formula(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
