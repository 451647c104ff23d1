"""Split Markdown into parts that each fit a comment and each render by themselves."""

import re

COMMENT_BYTES = 60_000  # GitHub's cap is quoted as 65,536 characters
SUMMARY_BYTES = 1_000_000  # and a step summary's is 1 MiB

_TABLE_RULE = re.compile(r"\|?( *:?-+:? *\|)+( *:?-+:? *)?")


def split(markdown: str, limit: int = COMMENT_BYTES, lead: str = "") -> list[str]:
    """A table's header, a fold and a code fence carry over into the next part, which starts with `lead`."""
    if _size(markdown) <= limit:
        return [markdown]
    parts: list[str] = []
    lines: list[str] = []
    used = 0
    state = _Open()
    for piece in _pieces(markdown.split("\n"), limit // 8):
        needed = sum(_size(line) + 1 for line in piece)
        if lines and used + needed > limit - limit // 50:  # the rest is room for closing tags
            parts.append("\n".join(lines + state.closing()).strip())
            lines = [lead, "", *state.reopening(in_table=piece[0].startswith("|"))]
            used = sum(_size(line) + 1 for line in lines)
        for line in piece:
            state.read(line, lines[-1] if lines else "")
            lines.append(line)
        used += needed
    return [*parts, "\n".join(lines).strip()]


def _pieces(lines: list[str], longest: int) -> list[list[str]]:
    """Group the lines that must stay together, such as a table's caption, header and first row."""
    pieces: list[list[str]] = []
    glue = False
    for line in lines:
        while _size(line) > longest:
            head = line.encode()[:longest].decode(errors="ignore")
            pieces.append([head])
            line = line[len(head) :]
        is_rule = bool(_TABLE_RULE.fullmatch(line))
        if pieces and (glue or is_rule or not line) and sum(map(_size, pieces[-1])) < 2 * longest:
            pieces[-1].append(line)
        else:
            pieces.append([line])
        glue = is_rule or line.startswith(("<details", "**")) or (glue and not line)
    return pieces


class _Open:
    """The folds, the code fence and the table that are open at a point in the text."""

    def __init__(self) -> None:
        self.folds: list[str] = []
        self.fence = ""
        self.header: list[str] = []

    def read(self, line: str, previous: str) -> None:
        if line.startswith("```"):
            self.fence = "" if self.fence else line
        elif self.fence:
            return
        elif line.startswith("<details") and "</details>" not in line:
            self.folds.append(line)
        elif line.startswith("</details>"):
            self.folds = self.folds[:-1]
        elif _TABLE_RULE.fullmatch(line):
            self.header = [previous, line]
        elif not line.startswith("|"):
            self.header = []

    def closing(self) -> list[str]:
        lines = ["```"] if self.fence else []
        for _ in self.folds:
            lines += ["", "</details>"]
        return lines

    def reopening(self, in_table: bool) -> list[str]:
        lines = []
        for fold in self.folds:
            lines += [fold, ""]
        if self.fence:
            lines.append(self.fence)
        elif in_table:
            lines += self.header
        return lines


def _size(text: str) -> int:
    return len(text.encode())
