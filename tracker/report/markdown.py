"""Put other people's text into GitHub's Markdown so that it stays text."""

import math
import re
from collections.abc import Callable, Iterable, Sequence

from tracker.domain.comparison import Difference
from tracker.domain.shas import short as short
from tracker.text import sanitise

Quote = Callable[[object], str]  # makes other people's text safe for where it goes

# Letters and digits, with inner separators: nothing here can start emphasis, a tag or a mention.
_HARMLESS = re.compile(r"[^\W_]+(?:(?:[_./=+-]|[ ,] ?)[^\W_]+)*")
_LINKED_BY_GITHUB = re.compile(r"www\.|\bgh-\d|\b[0-9a-f]{7,40}\b|^\d+\.", re.IGNORECASE)


def text(words: object) -> str:
    """Leave safe text as it is. Put any other in a code span, where GitHub neither links nor pings."""
    line = one_line(words)
    return line if _HARMLESS.fullmatch(line) and not _LINKED_BY_GITHUB.search(line) else code(line)


def code(words: object) -> str:
    line = one_line(words)
    if not line:
        return ""
    ticks = "`" * (_longest_backticks(line) + 1)
    pad = " " if "`" in line else ""
    return f"{ticks}{pad}{line}{pad}{ticks}"


def row(cells: Sequence[str]) -> str:
    """A table's row. A pipe splits a cell even inside a code span."""
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def log_block(log: str) -> str:
    """Fence a log. A bar starts each line, so that none is read as an Actions command, fence or marker."""
    return _fenced("text", (f"│ {line}" for line in log.splitlines()))


def diff_block(lines: Sequence[str]) -> str:
    """Fence a diff. Its own marks start the changed lines, and a bar starts all others, as in a log."""
    return _fenced(
        "diff",
        (line if line.startswith(("+", "-", "@@")) else f"│{line.removeprefix(' ')}" for line in lines),
    )


def _fenced(language: str, lines: Iterable[str]) -> str:
    shown = ("".join(c for c in line.expandtabs(4) if c.isprintable())[:302] for line in lines)
    return f"```{language}\n" + "\n".join(shown) + "\n```"


def commit(sha: str, repo_url: str = "") -> str:
    linkable = repo_url and re.fullmatch(r"[0-9a-f]{7,}", sha)
    return link(code(short(sha)), f"{repo_url}/commit/{sha}" if linkable else "")


def commit_range(good: str, bad: str, repo_url: str, label: str = "") -> str:
    linkable = repo_url and re.fullmatch(r"[0-9a-f]{14,}", good + bad)
    return link(
        code(label or f"{short(good)}...{short(bad)}"),
        f"{repo_url}/compare/{good}...{bad}" if linkable else "",
    )


def link(label: str, url: str) -> str:
    return f"[{label}]({url})" if re.fullmatch(r"https?://[\w.:/~%+\[\]#?=&-]+", url) else label


def number(value: float, unit: str = "") -> str:
    """Four significant digits, and every digit of a larger whole part. Percent has two decimals at most."""
    if value == 0 or (value == round(value) and abs(value) < 1e15) or (unit == "MiB" and abs(value) >= 100):
        return f"{value:,.0f}"
    if unit == "%" and abs(value) < 10:
        return f"{value:.2f}" if abs(value) >= 0.005 else "0.00"
    if not unit and 0.999 < value < 1:  # a cosine: four digits would show 1 whatever the error
        return f"{value:.6f}"
    if not 1e-4 <= abs(value) < 1e15:
        return f"{value:.3e}"
    decimals = max(0, 3 - math.floor(math.log10(abs(value))))
    return f"{value:,.{decimals}f}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def change(before: float | None, after: float | None) -> str:
    """In percent. A change from zero has none, so it is given as an amount."""
    if before is None or after is None:
        return ""
    if before == 0 and after != 0:
        return f"{'+' if after > 0 else '-'}{number(abs(after))}"
    percent = 100 * (Difference(before, after).change or 0)
    if abs(percent) < 0.05:
        return "0.0%"
    decimals = 0 if abs(percent) >= 10 else 1
    return f"{percent:+,.{decimals}f}%"


def one_line(words: object) -> str:
    return sanitise.printable(str(words)).strip()


def _longest_backticks(line: str) -> int:
    return max(map(len, re.findall(r"`+", line)), default=0)
