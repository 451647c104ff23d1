"""Lay a night's results out as tables: one for each model, mode and kind."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tracker.domain.globs import natural
from tracker.domain.metrics import BUILT_IN, INPUT_BOUND, PARTS, SECONDARY
from tracker.domain.night import Derived, NightReport, Trend
from tracker.domain.results import Case, Result, Run, Status, Testbed
from tracker.domain.series import SeriesKey
from tracker.report import markdown, sparkline
from tracker.report.comment import headline
from tracker.report.dashboard import links
from tracker.report.phrases import Phrases

UNCOMPARED = {"input_wait", "max_abs_diff", "cosine", *PARTS}  # their changes in percent say nothing
LONG_ROWS = 24  # A longer table folds its steady cases away. No built-in suite has one.

Marks = dict[tuple[Testbed, Case, str], str]  # by testbed, case and the metric's name
Ratios = dict[tuple[str, str], Derived]  # by the case's name and the ratio's


class _Entry(NamedTuple):
    run: Run
    result: Result


Row = list[_Entry]  # one case, at each of the night's commits that measured it


class _Group(NamedTuple):
    """The cases that share a table."""

    testbed: Testbed
    caption: str


@dataclass(frozen=True)
class _Columns:
    """What a main table shows after each case's name, from left to right."""

    runs: list[Run]  # each has a column for every metric
    metrics: list[str]
    ratios: list[str]
    main: str  # what the last two columns, the baseline and the recent nights, show if no metric has moved
    has_trends: bool  # whether those two are shown


@dataclass(frozen=True)
class Table:
    """Every string is finished Markdown."""

    caption: str
    header: list[str]
    rows: list[list[str]]
    timed: str = ""
    parts: "tuple[Table, Table] | None" = None  # of a long table: the rows with news, and the steady ones


def in_order(metrics: Iterable[str], of_suite: Iterable[str] = ()) -> list[str]:
    """The metrics in their suite's order. Any others follow: the built-in ones, and then the rest by name."""
    given = set(metrics)
    return [name for name in dict.fromkeys([*of_suite, *BUILT_IN, *sorted(given)]) if name in given]


def _metrics_of(results: Sequence[Result]) -> list[str]:
    measured = (point.metric.name for result in results for point in result.points)
    return in_order(measured, (name for result in results for name in result.rules.metrics))


def main_tables(report: NightReport, say: Phrases) -> list[Table]:
    several = len({run.testbed for run in report.runs}) > 1
    marks = _marks(report)
    tables = []
    for (testbed, name), rows in _grouped(report.runs).items():
        caption = say("caption" if name else "caption_plain", night=report.night, name=markdown.text(name))
        if several:
            caption += f" · {markdown.text(testbed.name)}"
        tables.append(_table(caption, rows, report, say, marks))
    return tables


def secondary_table(report: NightReport, say: Phrases) -> Table | None:
    """The figures that explain a result, for all cases together."""
    found = [
        (run, result)
        for rows in _grouped(report.runs).values()
        for row in rows
        for run, result in row
        if any(point.metric.name in SECONDARY for point in result.points)
    ]
    metrics = [name for name in _metrics_of([result for _, result in found]) if name in SECONDARY]
    lines = []
    for run, result in found:
        where = f" · {markdown.commit(run.revision.sha)} · {markdown.text(run.testbed.name)}"
        name = markdown.text(result.case.name) + (where if len(report.runs) > 1 else "")
        lines.append([name, *(_cell(run, result, metric, report, say) for metric in metrics)])
    return Table("", [say("case"), *(say.term("metric", m) for m in metrics)], lines) if found else None


def _grouped(runs: Sequence[Run]) -> dict[_Group, list[Row]]:
    groups: dict[_Group, dict[str, Row]] = {}
    for run in runs:
        for result in run.results:
            if result.points or result.status.is_failure:
                rows = groups.setdefault(_Group(run.testbed, result.case.table), {})
                rows.setdefault(result.case.name, []).append(_Entry(run, result))
    return {
        group: [groups[group][name] for name in sorted(groups[group], key=natural)]
        for group in sorted(groups, key=lambda group: (group.testbed.name, natural(group.caption)))
    }


def _table(caption: str, rows: list[Row], report: NightReport, say: Phrases, marks: Marks) -> Table:
    ratios = {(each.case, each.name): each for each in report.derived}
    columns = _choose_columns(rows, ratios, report)
    lines = []
    notable: list[list[str]] = []
    steady: list[list[str]] = []
    for row in rows:
        moved = _moved(row, columns, report, marks)
        cells = [_name_cell(row, report)]
        for run in columns.runs:
            cells += _metric_cells(row, run, columns, report, say, marks)
        cells += _ratio_cells(row, columns, ratios)
        if columns.has_trends:
            cells += _trend_cells(row, moved or columns.main, columns, report, say, marks)
        lines.append(cells)
        has_trouble = any(result.status.is_failure or result.is_disturbed for _, result in row)
        (notable if moved or has_trouble else steady).append(cells)
    header = _header(columns, report, say)
    is_folded = len(rows) > LONG_ROWS and steady
    parts = (Table(caption, header, notable), Table(caption, header, steady)) if is_folded else None
    return Table(caption, header, lines, _what_was_timed(rows, say), parts)


def _moved(row: Row, columns: _Columns, report: NightReport, marks: Marks) -> str | None:
    """The metric that has left its baseline. One with a mark comes first, and then the largest change."""
    run, result = row[-1]
    found = []
    for metric in columns.metrics:
        trend, is_marked = _trend(row, metric, report), (run.testbed, result.case, metric) in marks
        if trend and trend.difference.before is not None and (is_marked or trend.difference.has_moved):
            found.append((is_marked, abs(trend.difference.change or 0), metric))
    return max(found)[2] if found else None


def _choose_columns(rows: list[Row], ratios: Ratios, report: NightReport) -> _Columns:
    entries = [entry for row in rows for entry in row]
    results = [entry.result for entry in entries]
    cases = {result.case.name for result in results}
    asked_for = dict.fromkeys(name for result in results for name in result.rules.shown)
    measured = _metrics_of(results)
    metrics = [name for name in measured if name not in SECONDARY or name in asked_for]
    if not metrics:
        metrics = measured or ["result"]  # Where every case failed, one column says how.
    # The main figure is the first that is not memory, which seldom moves.
    main = next((metric for metric in metrics if metric != "memory"), metrics[0])
    trends = [_trend(row, metric, report) for row in rows for metric in metrics]
    return _Columns(
        runs=[run for run in report.runs if any(entry.run is run for entry in entries)],
        metrics=metrics,
        ratios=[name for name in asked_for if any((case, name) in ratios for case in cases)],
        main=main,
        has_trends=any(trend and trend.difference.before is not None for trend in trends),
    )


def _header(columns: _Columns, report: NightReport, say: Phrases) -> list[str]:
    has_several_commits = len({run.revision.sha for run in report.runs}) > 1
    header = [say("case")]
    for run in columns.runs:
        commit = f" {markdown.commit(run.revision.sha, run.revision.repo_url)}" if has_several_commits else ""
        header += [say.term("metric", metric) + commit for metric in columns.metrics]
    header += [markdown.text(name) for name in columns.ratios]
    if columns.has_trends:
        header += [say("vs_baseline", metric=say.term("metric", columns.main)), say("recent")]
    return header


def _name_cell(row: Row, report: NightReport) -> str:
    run, result = row[0]
    address = links.case(report.site_url, result.case.name, run.testbed.name, run.line)
    cell = markdown.link(markdown.text(result.case.name), address)
    if any(is_input_bound(entry.result) for entry in row):
        cell += " ⏳"
    if any(entry.result.is_disturbed for entry in row):
        cell += " ⚠"
    return cell


def _metric_cells(
    row: Row, run: Run, columns: _Columns, report: NightReport, say: Phrases, marks: Marks
) -> list[str]:
    """The case's figures at one commit. A failure takes the first cell and leaves the others empty."""
    result = next((entry.result for entry in row if entry.run is run), None)
    if result is None or result.status is not Status.OK:
        cells = ["" for _ in columns.metrics]
        if result:
            cells[0] = failure(result, say)
        return cells
    cells = []
    for metric in columns.metrics:
        cell = _cell(run, result, metric, report, say)
        if metric != columns.main:  # The main metric's mark goes in the baseline's column.
            cell = marks.get((run.testbed, result.case, metric), "") + cell
        cells.append(cell)
    return cells


def _ratio_cells(row: Row, columns: _Columns, ratios: Ratios) -> list[str]:
    case = row[0].result.case.name
    return [_derived_cell(ratios[case, name]) if (case, name) in ratios else "" for name in columns.ratios]


def _trend_cells(
    row: Row, metric: str, columns: _Columns, report: NightReport, say: Phrases, marks: Marks
) -> list[str]:
    """The last commit's change from the baseline, and a sparkline. A side metric is named."""
    trend = _trend(row, metric, report)
    if trend is None:
        return ["", ""]
    run, result = row[-1]
    change = marks.get((run.testbed, result.case, metric), "")
    change += markdown.change(trend.difference.before, trend.difference.after)
    if metric != columns.main:
        change += f" {say.term('metric', metric)}"
    point = next(point for entry in row if (point := entry.result.point(metric)))
    if (key := SeriesKey(run.testbed, result.case, point.metric)) in report.worse_earlier:
        worst = report.worse[key]
        change = say("at_worst", change=change, worst=markdown.change(worst.before, worst.after))
    [recent] = sparkline.bars(trend.recent)
    return [change, recent]


def _what_was_timed(rows: list[Row], say: Phrases) -> str:
    rules = [entry.result.rules for row in rows for entry in row]
    timed = dict.fromkeys(say.term("timed", each.timed) for each in rules if each.timed)
    return say("what_was_timed", what=say("semicolon").join(timed)) if timed else ""


def is_input_bound(result: Result) -> bool:
    wait = result.point("input_wait")
    return wait is not None and wait.value >= INPUT_BOUND


def _trend(row: Row, metric: str, report: NightReport) -> Trend | None:
    for run, result in row:
        point = result.point(metric)
        if point and (trend := report.trends.get(SeriesKey(run.testbed, result.case, point.metric))):
            return trend
    return None


def _marks(report: NightReport) -> Marks:
    marks = {(key.testbed, key.case, key.metric.name): "🟡 " for key in report.worse_without_incident}
    # An open incident comes last, so that its mark is the one that stays.
    for incident in sorted(headline.active(report.incidents), key=lambda each: each.state == "open"):
        mark = "🔴 " if incident.state == "open" else "🟡 "
        for series in incident.current:
            marks[incident.machine, series.bench_case, series.metric_name] = mark
    return marks


def derived_table(report: NightReport, say: Phrases) -> Table | None:
    """The ratios and the memory headroom that the main tables do not show."""
    shown = {(r.case.name, name) for run in report.runs for r in run.results for name in r.rules.shown}
    folded = [each for each in report.derived if (each.case, each.name) not in shown]
    if not folded:
        return None
    names = sorted({each.name for each in folded})
    cells: dict[str, dict[str, str]] = {}
    for each in folded:
        cells.setdefault(each.case, {})[each.name] = _derived_cell(each)
    rows = [
        [markdown.text(case), *(cells[case].get(name, "") for name in names)]
        for case in sorted(cells, key=natural)
    ]
    return Table("", [say("case"), *(markdown.text(name) or say("headroom") for name in names)], rows)


def _derived_cell(derived: Derived) -> str:
    value = headline.derived_value(derived.name, derived.value)
    return f"🟡 {value}" if derived.falls_short else value


def failure(result: Result, say: Phrases) -> str:
    text = say(f"status.{result.status}")
    if result.reason:
        text = say("labelled", label=text, text=say.reason(result.reason))
    return f"❌ {text}"


def _cell(run: Run, result: Result, metric: str, report: NightReport, say: Phrases) -> str:
    point = result.point(metric)
    if point is None:
        return ""
    amount = say.amount(point.value, point.metric.unit)
    previous = report.previous.get((SeriesKey(run.testbed, result.case, point.metric), run.revision.sha))
    if previous is None or metric in UNCOMPARED:
        return amount
    return f"{amount} ({markdown.change(previous.value, point.value)})"
