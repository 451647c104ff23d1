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
    levels: list[int | None] = []
    for value in values:
        if value is None:
            levels.append(None)
        elif high > low:
            levels.append(round(steps * ((value - low) / (high - low))))
        else:
            levels.append(0)
    return ["".join(_bar(level, row) for level in levels) for row in reversed(range(height))]


def _bar(level: int | None, row: int) -> str:
    """The part of a column that lies in one row. Row 0 is the bottom one."""
    if level is None:
        return GAP if row == 0 else " "
    level_in_row = level - row * len(BARS)
    if level_in_row < 0:
        return " "
    return BARS[min(level_in_row, len(BARS) - 1)]
