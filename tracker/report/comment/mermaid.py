"""An incident's last nights as a Mermaid chart, since GitHub's API takes no images."""

import re
from datetime import date
from decimal import Decimal

from tracker.domain import units
from tracker.domain.incidents import Incident
from tracker.domain.night import NightReport
from tracker.domain.series import SeriesKey
from tracker.report import markdown, sparkline
from tracker.report.phrases import Phrases

# The default line is too pale to see on a white page.
STYLE = (
    '%%{init: {"xyChart": {"width": 720, "height": 240, '
    '"xAxis": {"labelFontSize": 11}, "yAxis": {"labelFontSize": 11}}, '
    '"themeVariables": {"xyChart": {"plotColorPalette": "#d55e00"}}}}%%'
)


def chart(incident: Incident, report: NightReport, say: Phrases) -> str:
    """Chart the largest change that was measured tonight, if any. Mermaid has no legend to tell two apart."""
    for series in sorted(incident.current, key=lambda each: -each.size):
        metric = series.metric
        if metric is None:
            continue
        trend = report.trends.get(SeriesKey(incident.machine, series.bench_case, metric))
        if trend is None:
            continue
        worst = max if metric.better == "lower" else min
        points: dict[date, float] = {}
        for night, value in zip(trend.nights, trend.recent, strict=True):
            if value is not None:
                points[night] = worst(value, points.get(night, value))
        # A small step may be confirmed weeks later. The last nights then hold nothing but noise.
        if len(points) > 1 and min(points) < series.bad.night:
            caption = say(
                "story.chart", metric=say.term("metric", metric.name), who=markdown.text(series.case)
            )
            _, unit = units.readable(max(points.values()), metric.unit)
            points = {night: units.convert(value, metric.unit, unit) for night, value in points.items()}
            return f"{caption}\n\n{_block(points, say.term('unit', unit, str))}"
    return ""


def _block(points: dict[date, float], unit: str) -> str:
    """Mermaid has no safe way to quote text, so names stay out and the unit is cut down to plain letters."""
    form = "%m-%d" if (max(points) - min(points)).days < 365 else "%y-%m-%d"
    low, high = sparkline.span(list(points.values()))
    margin = (high - low) / 10 or 1
    title = re.sub(r"[^\w/ ]", "", unit.replace("%", "percent")).strip()
    y_axis = f'y-axis "{title}"' if title else "y-axis"
    lines = [
        "x-axis [" + ", ".join(f'"{night:{form}}"' for night in points) + "]",
        f"{y_axis} {_plain(low - margin)} --> {_plain(high + margin)}",
        f"line [{', '.join(map(_plain, points.values()))}]",
    ]
    return "\n".join(["```mermaid", STYLE, "xychart-beta", *(f"  {line}" for line in lines), "```"])


def _plain(value: float) -> str:
    """Write a number without an exponent, which Mermaid cannot read."""
    return f"{Decimal(f'{value:.6g}'):f}"


def without_charts(report: str) -> str:
    """Remove the charts and their captions, for a terminal that cannot draw them."""
    return re.sub(r"(?m)^.+\n\n```mermaid\n(?:.+\n)*?```\n\n?", "", report)
