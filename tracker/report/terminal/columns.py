"""A table as plain text, for a terminal, where a Chinese character is two columns wide."""

from collections.abc import Sequence

from tracker.text import sanitise


def aligned(rows: Sequence[Sequence[str]], left: int, indent: str = "  ") -> str:
    """Align the first `left` columns and the last one to the left, and the others to the right.

    A header is simply the first row. Every row takes one line, and no cell is read as a number.
    """
    from tabulate import tabulate  # Imported late, because most commands print no such table.

    last = len(rows[0]) - 1
    table = tabulate(
        [[sanitise.printable(cell) for cell in row] for row in rows],
        tablefmt="plain",
        colalign=["right" if left <= column < last else "left" for column in range(last + 1)],
        disable_numparse=True,
        preserve_whitespace=True,
    )
    return "\n".join(indent + line for line in table.split("\n"))
