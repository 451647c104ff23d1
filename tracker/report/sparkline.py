"""Charts made of text."""

from collections.abc import Sequence

BARS = "▁▂▃▄▅▆▇█"
GAP = "·"
SMALLEST_SPAN = 0.05  # of the values, so that noise in a steady series does not fill the chart


def span(values: Sequence[float | None]) -> tuple[float, float]:
    present = [value for value in values if value is not None]
    low = min(present)
    return low, max(*present, low + SMALLEST_SPAN * abs(low))


def bars(values: Sequence[float | None], height: int = 1) -> list[str]:
    """Rows from the top down, with a column for each value; one row is a sparkline."""
    low, high = span(values)
    steps = height * len(BARS) - 1
    levels = [
        None if v is None else round(steps * ((v - low) / (high - low))) if high > low else 0 for v in values
    ]

    def mark(level: int | None, row: int) -> str:
        if level is None:
            return " " if row else GAP
        return " " if level < row * len(BARS) else BARS[min(level - row * len(BARS), len(BARS) - 1)]

    return ["".join(mark(level, row) for level in levels) for row in reversed(range(height))]
