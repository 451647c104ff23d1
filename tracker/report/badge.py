"""The badge for a team's README, as an SVG image."""

from html import escape
from unicodedata import east_asian_width

FILLS = {"red": "#c62828", "orange": "#c75000", "yellow": "#947100", "green": "#2e7d32", "white": "#757575"}
LABEL_FILL = "#444"
LETTER_PX, MARGIN_PX = 6.5, 7


def render(label: str, message: str, colour: str) -> str:
    left, right = _width(label), _width(message)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img" '
        'font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">\n'
        f"<title>{escape(label)}: {escape(message)}</title>\n"
        f"{_box(label, 0, LABEL_FILL)}\n{_box(message, left, FILLS[colour])}\n</svg>\n"
    )


def _box(text: str, start: int, fill: str) -> str:
    """`textLength` fits the text to its box, whichever font the reader has."""
    width = _width(text)
    return (
        f'<rect x="{start}" width="{width}" height="20" fill="{fill}"/>'
        f'<text x="{start + MARGIN_PX}" y="14" fill="#fff" textLength="{width - 2 * MARGIN_PX}">'
        f"{escape(text)}</text>"
    )


def _width(text: str) -> int:
    letters = sum(2 if east_asian_width(each) in "WF" else 1 for each in text)
    return round(letters * LETTER_PX) + 2 * MARGIN_PX
