"""A table as plain text, for a terminal, where a Chinese character is two columns wide."""

from collections.abc import Sequence

from tracker.text import sanitise


def aligned(rows: Sequence[Sequence[str]], left: int, indent: str = "  ") -> str:
    """Align the first `left` columns and the last one to the left, and the others to the right.

    A header is simply the first row. Every row takes one line, and no cell is read as a number. A column
    with nothing in it takes no room.
    """
    from rich.cells import cell_len  # Imported late, because most commands print no such table.

    cells = [[sanitise.printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, column: int) -> str:
        spaces = " " * (widths[column] - cell_len(cell))
        return spaces + cell if left <= column < len(widths) - 1 else cell + spaces

    lines = ("  ".join(padded(cell, n) for n, cell in enumerate(row) if widths[n]) for row in cells)
    return "\n".join(indent + line.rstrip() for line in lines)
