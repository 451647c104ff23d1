"""An incident's step as a Mermaid chart, since GitHub's API takes no images."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal

import numpy as np

from tracker.domain import units
from tracker.domain.incidents import AffectedSeries, Incident
from tracker.domain.night import NightReport
from tracker.domain.outputs import step_at
from tracker.domain.series import SeriesKey
from tracker.report import incident_text, markdown, sparkline
from tracker.report.phrases import Phrases

# The default line is too pale to see on a white page.
STYLE = (
    '%%{init: {"xyChart": {"width": 720, "height": 240, '
    '"xAxis": {"labelFontSize": 11}, "yAxis": {"labelFontSize": 11}}, '
    '"themeVariables": {"xyChart": {"plotColorPalette": "COLOURS"}}}}%%'
)
RED, BLUE = "#d55e00", "#0072b2"
MOST_STEPS = 120  # of a curve that are drawn


def chart(incident: Incident, report: NightReport, say: Phrases) -> str:
    """Chart the commits around the largest change. Mermaid has no legend to tell two changes apart."""
    for series in incident_text.largest_first(incident):
        metric = series.metric
        if metric is None:
            continue
        if series.output:
            return _curves(series, say)
        points = report.around.get((incident.id, SeriesKey(incident.machine, series.bench_case, metric)), ())
        if len(points) > 1:
            caption = say(
                "story.chart", metric=say.term("metric", metric.name), who=markdown.text(series.case)
            )
            _, unit = units.readable(max(value for _, value in points), metric.unit)
            values = [units.convert(value, metric.unit, unit) for _, value in points]
            labels = ", ".join(f'"{each}"' for each in _labels([place.night for place, _ in points]))
            return f"{caption}\n\n{_block(f'[{labels}]', {RED: values}, say.term('unit', unit, str))}"
    return ""


def _curves(series: AffectedSeries, say: Phrases) -> str:
    """Mermaid spaces a line's values evenly, so they are taken at even steps."""
    assert series.output is not None
    old, new = series.output.baseline, series.output.found
    if isinstance(old, str) or isinstance(new, str) or min(len(old), len(new)) < 2:
        return ""
    steps = [step_at(index) for index in range(min(len(old), len(new)))]
    shown = np.searchsorted(steps, np.linspace(1, steps[-1], min(len(steps), MOST_STEPS)).round()).tolist()
    lines = {BLUE: [old[index] for index in shown], RED: [new[index] for index in shown]}
    caption = say("output.chart", who=markdown.text(series.case))
    return f"{caption}\n\n{_block(f'1 --> {steps[-1]}', lines, '')}"


def _labels(nights: Sequence[date]) -> list[str]:
    """No two may be alike, so a night's further commits are numbered."""
    form = "%m-%d" if (max(nights) - min(nights)).days < 365 else "%y-%m-%d"
    numbers = (nights[: n + 1].count(night) for n, night in enumerate(nights))
    return [
        f"{night:{form}}" + (f" ({n})" if n > 1 else "") for night, n in zip(nights, numbers, strict=True)
    ]


def _block(x_axis: str, by_colour: Mapping[str, Sequence[float]], unit: str) -> str:
    """Mermaid has no safe way to quote text, so names stay out and the unit is cut down to plain letters."""
    low, high = sparkline.span([value for values in by_colour.values() for value in values])
    margin = (high - low) / 10 or 1
    title = re.sub(r"[^\w/ ]", "", unit.replace("%", "percent")).strip()
    y_axis = f'y-axis "{title}"' if title else "y-axis"
    lines = [
        f"x-axis {x_axis}",
        f"{y_axis} {_plain(low - margin)} --> {_plain(high + margin)}",
        *(f"line [{', '.join(map(_plain, values))}]" for values in by_colour.values()),
    ]
    style = STYLE.replace("COLOURS", ", ".join(by_colour))
    return "\n".join(["```mermaid", style, "xychart-beta", *(f"  {line}" for line in lines), "```"])


def _plain(value: float) -> str:
    """Write a number without an exponent, which Mermaid cannot read."""
    return f"{Decimal(f'{value:.6g}'):f}"


def without_charts(report: str) -> str:
    """Remove the charts and their captions, for a terminal that cannot draw them."""
    return re.sub(r"(?m)^.+\n\n```mermaid\n(?:.+\n)*?```\n\n?", "", report)
