"""An incident's step as a Mermaid chart, since GitHub's API takes no images."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from tracker.domain import units
from tracker.domain.incidents import Incident
from tracker.domain.night import NightReport
from tracker.domain.series import SeriesKey
from tracker.report import incident_text, markdown, sparkline
from tracker.report.phrases import Phrases

# The default line is too pale to see on a white page.
STYLE = (
    '%%{init: {"xyChart": {"width": 720, "height": 240, '
    '"xAxis": {"labelFontSize": 11}, "yAxis": {"labelFontSize": 11}}, '
    '"themeVariables": {"xyChart": {"plotColorPalette": "#d55e00"}}}}%%'
)


def chart(incident: Incident, report: NightReport, say: Phrases) -> str:
    """Chart the commits around the largest change. Mermaid has no legend to tell two changes apart."""
    for series in incident_text.largest_first(incident):
        metric = series.metric
        if metric is None:
            continue
        points = report.around.get((incident.id, SeriesKey(incident.machine, series.bench_case, metric)), ())
        if len(points) > 1:
            caption = say(
                "story.chart", metric=say.term("metric", metric.name), who=markdown.text(series.case)
            )
            _, unit = units.readable(max(value for _, value in points), metric.unit)
            values = [units.convert(value, metric.unit, unit) for _, value in points]
            labels = _labels([place.night for place, _ in points])
            return f"{caption}\n\n{_block(labels, values, say.term('unit', unit, str))}"
    return ""


def _labels(nights: Sequence[date]) -> list[str]:
    """No two may be alike, so a night's further commits are numbered."""
    form = "%m-%d" if (max(nights) - min(nights)).days < 365 else "%y-%m-%d"
    numbers = (nights[: n + 1].count(night) for n, night in enumerate(nights))
    return [
        f"{night:{form}}" + (f" ({n})" if n > 1 else "") for night, n in zip(nights, numbers, strict=True)
    ]


def _block(labels: Sequence[str], values: Sequence[float], unit: str) -> str:
    """Mermaid has no safe way to quote text, so names stay out and the unit is cut down to plain letters."""
    low, high = sparkline.span(values)
    margin = (high - low) / 10 or 1
    title = re.sub(r"[^\w/ ]", "", unit.replace("%", "percent")).strip()
    y_axis = f'y-axis "{title}"' if title else "y-axis"
    lines = [
        "x-axis [" + ", ".join(f'"{label}"' for label in labels) + "]",
        f"{y_axis} {_plain(low - margin)} --> {_plain(high + margin)}",
        f"line [{', '.join(map(_plain, values))}]",
    ]
    return "\n".join(["```mermaid", STYLE, "xychart-beta", *(f"  {line}" for line in lines), "```"])


def _plain(value: float) -> str:
    """Write a number without an exponent, which Mermaid cannot read."""
    return f"{Decimal(f'{value:.6g}'):f}"


def without_charts(report: str) -> str:
    """Remove the charts and their captions, for a terminal that cannot draw them."""
    return re.sub(r"(?m)^.+\n\n```mermaid\n(?:.+\n)*?```\n\n?", "", report)
