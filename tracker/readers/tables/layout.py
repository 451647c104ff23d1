"""What each column of a table is, from its header and its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from tracker.errors import suggest
from tracker.readers import metric_names, settings
from tracker.readers.dates import looks_like_date
from tracker.readers.rows import Source
from tracker.readers.tables.cells import figure_in
from tracker.text import comment_data

# The names that a column may have for each role. If a file has several of them, the earliest here wins.
ROLES = {
    "date": "date night day run_date timestamp datetime date_time created_at commit_date 日期 time 时间",
    "commit": "commit commit_id commit_sha commit_hash sha git_sha git_commit git_hash hash revision rev "
    "提交 version",
    "testbed": "testbed 测试机",
    "case": "case case_name test_case benchmark benchmark_name bench test test_name name model model_name "
    "用例 模型",
    "branch": "branch git_branch 分支",
    "status": "status 状态",
    "reason": "reason error_message 原因",
    "exit_code": "exit_code exitcode return_code returncode",
    "metric": "metric metric_name 指标",
    "value": "value 值 数值",
    "unit": "unit units 单位",
    "better": "better direction",
    "tracked": "tracked",
    "attempt": "attempt",
}
_REMARKS = """note notes comment comments remark remarks description url link author message subject id
    index unnamed_0 seed trial repeat repetition run run_id iteration range extra 备注"""
_MACHINES = ("machine", "host", "hostname", "gpu", "gpu_name", "cpu", "cpu_name", "机器")
_TIME = ("time", "时间")  # such a column holds either dates or durations


@dataclass
class Layout:
    """What the columns are for. Each is given by its index."""

    header: Sequence[str]
    roles: dict[str, int] = field(default_factory=dict)
    axes: list[int] = field(default_factory=list)
    settings: list[int] = field(default_factory=list)  # further axes, which earlier releases did not know
    numeric_settings: list[int] = field(default_factory=list)  # some of those
    values: list[int] = field(default_factory=list)  # one in a long table, one for each metric in a wide one
    left_out: list[int] = field(default_factory=list)
    machine: list[int] = field(default_factory=list)

    def leave_out(self, index: int, source: Source) -> None:
        self.left_out.append(index)
        source.left_out.append(self.header[index])

    @property
    def is_long(self) -> bool:
        """A long table has one value on each row. A wide one has a column for each metric."""
        return "value" in self.roles

    @property
    def is_own_export(self) -> bool:
        """Whether `tracker export` wrote the table. Only its tables have a `tracked` column.

        An export has further columns, and its statuses, reasons and metrics' names are taken as they are.
        """
        return "tracked" in self.roles


def header_score(cells: Sequence[str]) -> int:
    """How much a row looks like a header: a point for each role that it names, and one for any metric."""
    keys = {metric_names.key(cell) for cell in cells}
    if len(keys - {""}) < 2:
        return 0
    roles = sum(bool(keys.intersection(names.split())) for names in ROLES.values())
    has_metric = any(
        len(cell) < 40 and metric_names.direction(*metric_names.metric_and_unit(cell.strip()))
        for cell in cells
    )
    return roles + 1 if has_metric else roles


def lay_out(source: Source, line: int, header: Sequence[str], sample: Sequence[Sequence[str]]) -> Layout:
    """`sample` holds, for each column, some of its distinct cells that are not empty."""
    keys = [metric_names.key(cell) for cell in header]
    for index, key in enumerate(keys):
        if key and key in keys[:index]:
            raise source.error(line, f"has two columns called '{header[index]}'. Rename or remove one.")
    layout = Layout(header)
    chosen = {_find(source, line, header, name) for name in source.options.case_columns}
    ignored_keys = set(map(metric_names.key, source.options.ignored_columns))
    ignored = {index for index, key in enumerate(keys) if key in ignored_keys}
    free = {key: index for index, key in enumerate(keys) if index not in chosen | ignored}
    for role, names in ROLES.items():
        for name in names.split():
            if name not in free:
                continue
            if name in _TIME and not any(map(looks_like_date, sample[free[name]])):
                continue
            layout.roles[role] = free.pop(name)
            break
    if layout.is_own_export:
        layout.roles |= {role: free[role] for role in comment_data.EXPORT_COLUMNS if role in free}
    if layout.is_long:
        layout.values.append(layout.roles["value"])
    for index, key in enumerate(keys):
        if index in layout.roles.values() or (not sample[index] and index not in chosen):
            continue
        has_numbers = any(map(_is_number, sample[index]))
        if index in chosen or (settings.FIXED.fullmatch(key) and index not in ignored):
            layout.axes.append(index)
        elif index in ignored or not key or key in _REMARKS.split() or _is_another_date(key, has_numbers):
            source.note(f"left out the column '{header[index] or index + 1}'")
        elif key in _MACHINES and not (has_numbers and key in ("gpu", "cpu")):
            layout.machine.append(index)
            layout.leave_out(index, source)
        elif has_numbers and settings.is_numeric_setting(header[index]):
            if key in map(metric_names.key, source.options.metrics) and not layout.is_long:
                layout.values.append(index)  # The user calls it a result, but rows must not differ in it.
                layout.leave_out(index, source)
            else:
                layout.settings.append(index)
                layout.numeric_settings.append(index)
        elif not layout.is_long and (has_numbers or _is_metric(header[index])):
            layout.values.append(index)
        elif settings.is_worded_setting(header[index]):
            layout.settings.append(index)
        else:
            layout.leave_out(index, source)
            source.note(f"left out the column '{header[index]}'; --case-column makes it part of the case")
    if not layout.values and "status" not in layout.roles:
        raise source.error(line, "has no column of numbers. Add a `value` column, or one for each metric.")
    return layout


def _find(source: Source, line: int, header: Sequence[str], name: str) -> int:
    for index, cell in enumerate(header):
        if metric_names.key(cell) == metric_names.key(name):
            return index
    raise source.error(line, f"has no column '{name}' for --case-column. {suggest(name, header)}")


def _is_number(cell: str) -> bool:
    parts = figure_in(cell)
    if parts is None or re.fullmatch(r"\d+[a-f]+", cell):  # the latter is a short SHA
        return False
    _, unit = parts
    return bool(re.fullmatch(r"%|[^\W\d]{0,12}(/\w+)?", unit))


def _is_metric(label: str) -> bool:
    return metric_names.key(label) not in ("error", "errors") and bool(
        metric_names.direction(*metric_names.metric_and_unit(label))
    )


def _is_another_date(key: str, has_numbers: bool) -> bool:
    return key in ROLES["date"].split() and not (key in _TIME and has_numbers)
