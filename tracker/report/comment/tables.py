"""Lay a night's results out as tables: one for each model, mode and kind."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tracker.domain.metrics import BUILT_IN, INPUT_BOUND, PARTS, SECONDARY
from tracker.domain.night import Derived, NightReport, Trend
from tracker.domain.results import Case, Result, Run, Status, Testbed
from tracker.domain.series import SeriesKey
from tracker.report import markdown, sparkline
from tracker.report.comment import headline
from tracker.report.dashboard import links
from tracker.report.phrases import Phrases

UNCOMPARED = {"input_wait", "max_abs_diff", "cosine", *PARTS}  # their changes in percent say nothing

Marks = dict[tuple[Testbed, Case, str], str]  # by the metric's name
Row = list[tuple[Run, Result]]  # one case, at each of the night's commits that measured it


@dataclass(frozen=True)
class Table:
    """Every string is finished Markdown."""

    caption: str
    header: list[str]
    rows: list[list[str]]
    timed: str = ""


def natural(name: str) -> list[str]:
    """A sort key that puts b512 before b65536."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def in_order(metrics: Iterable[str]) -> list[str]:
    built_in = list(BUILT_IN)
    return sorted(
        set(metrics), key=lambda name: (built_in.index(name) if name in BUILT_IN else len(built_in), name)
    )


def main_tables(day: NightReport, say: Phrases) -> list[Table]:
    several = len({run.testbed for run in day.runs}) > 1
    tables, marks = [], _marks(day)
    for (testbed, name), rows in _grouped(day.runs).items():
        caption = say("caption" if name else "caption_plain", night=day.night, name=markdown.text(name))
        if several:
            caption += f" · {markdown.text(testbed.name)}"
        tables.append(_table(caption, rows, day, say, marks))
    return tables


def secondary_table(day: NightReport, say: Phrases) -> Table | None:
    """The figures that explain a result, for all cases together."""
    found = [
        (run, result)
        for rows in _grouped(day.runs).values()
        for row in rows
        for run, result in row
        if any(point.metric.name in SECONDARY for point in result.points)
    ]
    metrics = in_order(
        p.metric.name for _, result in found for p in result.points if p.metric.name in SECONDARY
    )
    lines = []
    for run, result in found:
        where = f" · {markdown.commit(run.revision.sha)} · {markdown.text(run.testbed.name)}"
        name = markdown.text(result.case.name) + (where if len(day.runs) > 1 else "")
        lines.append([name, *(_cell(run, result, metric, day, say) for metric in metrics)])
    return Table("", [say("case"), *(say.term("metric", m) for m in metrics)], lines) if found else None


def _grouped(runs: Sequence[Run]) -> dict[tuple[Testbed, str], list[Row]]:
    groups: dict[tuple[Testbed, str], dict[str, Row]] = {}
    for run in runs:
        for result in run.results:
            if result.points or result.status.is_failure:
                rows = groups.setdefault((run.testbed, result.case.table), {})
                rows.setdefault(result.case.name, []).append((run, result))
    return {
        key: [groups[key][name] for name in sorted(groups[key], key=natural)]
        for key in sorted(groups, key=lambda key: (key[0].name, natural(key[1])))
    }


def _table(caption: str, rows: list[Row], day: NightReport, say: Phrases, marks: Marks) -> Table:
    names = in_order(point.metric.name for row in rows for _, result in row for point in result.points)
    rules = [result.rules for row in rows for _, result in row]
    shown = dict.fromkeys(name for each in rules for name in each.shown)
    ratios = {(each.case, each.name): _derived_cell(each) for each in day.derived if each.name in shown}
    ratio_names = [name for name in shown if any((row[0][1].case.name, name) in ratios for row in rows)]
    metrics = [name for name in names if name not in SECONDARY or name in shown] or names or ["result"]
    runs = [run for run in day.runs if any(run is other for row in rows for other, _ in row)]
    several = len({run.revision.sha for run in day.runs}) > 1
    header = [say("case")]
    for run in runs:
        commit = f" {markdown.commit(run.revision.sha, run.revision.repo_url)}" if several else ""
        header += [say.term("metric", metric) + commit for metric in metrics]
    header += map(markdown.text, ratio_names)
    # The main figure is the first that is not memory, which seldom moves.
    main = next((metric for metric in metrics if metric != "memory"), metrics[0])
    trends = [_trend(row, main, day) for row in rows]
    has_trends = any(trend.baseline is not None for trend in filter(None, trends))
    header += [say("vs_baseline", metric=say.term("metric", main)), say("recent")] * has_trends
    lines = []
    for row, trend in zip(rows, trends, strict=True):
        signs = " ⏳" * any(is_input_bound(r) for _, r in row) + " ⚠" * any(r.is_disturbed for _, r in row)
        cells = [_name(*row[0], day) + signs]
        for run in runs:
            result = next((result for other, result in row if other is run), None)
            if result and result.status is Status.OK:
                where = (run.testbed, result.case)
                cells += [
                    marks.get((*where, m), "") * (m != main) + _cell(run, result, m, day, say)
                    for m in metrics
                ]
            else:
                cells += [failure(result, say) if result else ""] + [""] * (len(metrics) - 1)
        cells += [ratios.get((row[0][1].case.name, name), "") for name in ratio_names]
        if has_trends and trend:
            run, result = row[-1]
            change = (
                ""
                if trend.baseline is None or trend.value is None
                else markdown.change(trend.baseline, trend.value)
            )
            cells += [
                marks.get((run.testbed, result.case, main), "") + change,
                sparkline.bars(trend.recent)[0],
            ]
        lines.append(cells + [""] * (len(header) - len(cells)))
    timed = dict.fromkeys(say.term("timed", each.timed) for each in rules if each.timed)
    return Table(
        caption, header, lines, say("what_was_timed", what=say("semicolon").join(timed)) if timed else ""
    )


def _name(run: Run, result: Result, day: NightReport) -> str:
    """The dashboard has no chart of another branch."""
    address = links.case(day.site_url, result.case.name, run.testbed.name) if run.tracked else ""
    return markdown.link(markdown.text(result.case.name), address)


def is_input_bound(result: Result) -> bool:
    wait = result.point("input_wait")
    return wait is not None and wait.value >= INPUT_BOUND


def _trend(row: Row, metric: str, day: NightReport) -> Trend | None:
    points = [(run, result.case, point) for run, result in row if (point := result.point(metric))]
    found = (day.trends.get(SeriesKey(run.testbed, case, point.metric)) for run, case, point in points)
    return next(filter(None, found), None)


def _marks(day: NightReport) -> Marks:
    marks = {(key.testbed, key.case, key.metric.name): "🟡 " for key in day.worse_without_incident}
    for incident in reversed(headline.active(day.incidents)):
        for each in incident.current:
            marks[incident.machine, each.bench_case, each.metric_name] = (
                "🔴 " if incident.state == "open" else "🟡 "
            )
    return marks


def derived_table(day: NightReport, say: Phrases) -> Table | None:
    """Those that no suite shows in its main tables."""
    shown = {(r.case.name, name) for run in day.runs for r in run.results for name in r.rules.shown}
    folded = [each for each in day.derived if (each.case, each.name) not in shown]
    names = sorted({each.name for each in folded})
    cells: dict[str, dict[str, str]] = {}
    for each in folded:
        cells.setdefault(each.case, {})[each.name] = _derived_cell(each)
    rows = [
        [markdown.text(case), *(cells[case].get(name, "") for name in names)]
        for case in sorted(cells, key=natural)
    ]
    return (
        Table("", [say("case"), *(markdown.text(name) or say("headroom") for name in names)], rows)
        if rows
        else None
    )


def _derived_cell(derived: Derived) -> str:
    return "🟡 " * derived.falls_short + headline.derived_value(derived.name, derived.value)


def failure(result: Result, say: Phrases) -> str:
    status = say(f"status.{result.status}")
    return "❌ " + (
        say("labelled", label=status, text=say.reason(result.reason)) if result.reason else status
    )


def _cell(run: Run, result: Result, metric: str, day: NightReport, say: Phrases) -> str:
    point = result.point(metric)
    if point is None:
        return ""
    amount = say.amount(point.value, point.metric.unit)
    previous = day.previous.get((SeriesKey(run.testbed, result.case, point.metric), run.revision.sha))
    if previous is None or metric in UNCOMPARED:
        return amount
    return f"{amount} ({markdown.change(previous.value, point.value)})"
