"""A table as plain text, for a terminal."""

from collections.abc import Sequence


def aligned(rows: Sequence[Sequence[str]], left: int) -> str:
    """The first `left` columns and the last are aligned left, the others right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pad = [str.ljust if n < left or n == len(widths) - 1 else str.rjust for n in range(len(widths))]
    return "\n".join(
        "  " + "  ".join(pad[n](cell, widths[n]) for n, cell in enumerate(row)).rstrip() for row in rows
    )
