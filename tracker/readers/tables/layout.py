"""What each column of a table is, from its header and its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from tracker.domain.results import Status
from tracker.errors import suggest
from tracker.readers import metric_names, settings
from tracker.readers.dates import looks_like_date
from tracker.readers.rows import Source
from tracker.readers.tables.cells import is_number
from tracker.text import comment_data

# The names that a column may have for each role. If a file has several of them, the earliest here wins.
ROLES = {
    "date": "date night day run_date timestamp datetime date_time created_at commit_date 日期 time 时间 "
    "created wall_time",
    "commit": "commit commit_id commit_sha commit_hash sha git_sha git_commit git_hash hash revision rev "
    "提交 version",
    "testbed": "testbed 测试机",
    "case": "case case_name test_case benchmark benchmark_name bench test test_name name model model_name "
    "用例 模型",
    "branch": "branch git_branch 分支",
    "status": "status 状态 state",
    "reason": "reason error_message 原因",
    "exit_code": "exit_code exitcode return_code returncode",
    "metric": "metric metric_name 指标",
    "value": "value 值 数值",
    "unit": "unit units 单位",
    "better": "better direction",
    "tracked": "tracked",
    "attempt": "attempt",
}
# These say where a row lies on a curve.
_PLACES = {
    "epoch": ("epoch", "epoch_num", "current_epoch"),
    "step": (
        "step",
        "global_step",
        "trainer_global_step",
        "train_global_step",
        "iter",
        "iteration",
        "iter_num",
    ),
}
_COUNTER = {
    "epoch": re.compile(r"\d+([.,]\d*|/\d+)?|-|n/a|nan", re.IGNORECASE),
    "step": re.compile(r"\d+([.,]0*|/\d+)?|\d{1,3}([.,\s'’]\d{3})+([.,]0{1,2})?|-|n/a|nan", re.IGNORECASE),
}
STATUSES = {
    **dict.fromkeys(
        ["", "ok", "pass", "passed", "success", "succeeded", "done", "completed", "finished", "成功"],
        Status.OK,
    ),
    **dict.fromkeys(
        ["failed", "fail", "failure", "error", "crash", "crashed", "killed", "失败"], Status.FAILED
    ),
    "oom": Status.OOM,
    "timeout": Status.TIMEOUT,
    "timed out": Status.TIMEOUT,
    "skip": Status.SKIPPED,
    "skipped": Status.SKIPPED,
    "running": Status.SKIPPED,
    "missing": Status.MISSING,
}
_TIME = ("time", "时间", "wall_time", "created")  # such a column holds either dates or durations


@dataclass
class Layout:
    """What the columns are for. Each is given by its index."""

    header: Sequence[str]
    roles: dict[str, int] = field(default_factory=dict)
    axes: list[int] = field(default_factory=list)
    settings: list[int] = field(default_factory=list)  # further axes, which a stored series may lack
    numeric_settings: list[int] = field(default_factory=list)  # some of those
    values: list[int] = field(default_factory=list)  # one in a long table, one for each metric in a wide one
    left_out: list[int] = field(default_factory=list)
    machine: list[int] = field(default_factory=list)
    counters: list[int] = field(default_factory=list)  # of epochs and steps
    optional: list[int] = field(default_factory=list)  # values that are skipped if they have no direction

    def leave_out(self, index: int, source: Source) -> None:
        self.left_out.append(index)
        source.left_out.append(self.header[index])

    def make_optional(self, values: Sequence[int], source: Source) -> None:
        """Those with no known direction may be settings, so rows that count as repeats must agree in them."""
        named = set(map(metric_names.key, source.options.metrics))
        for index in values:
            if index not in self.optional and not _is_metric(self.header[index]):
                self.optional.append(index)
                if metric_names.key(self.header[index]) not in named:
                    self.leave_out(index, source)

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
            if name == "state" and not all(cell.lower() in STATUSES for cell in sample[free[name]]):
                continue
            layout.roles[role] = free.pop(name)
            break
    named = set(map(metric_names.key, source.options.metrics))
    if keys[0] in ("", "unnamed_0") and "loss" in free and not layout.roles:
        free.setdefault("epoch", 0)  # pandas has saved a Keras history, whose index counts the epochs.
    for role, spellings in _PLACES.items():
        for index in (free[name] for name in spellings if name in free and name not in named):
            if sample[index] and all(map(_COUNTER[role].fullmatch, sample[index])):
                layout.roles.setdefault(role, index)
                layout.counters.append(index)
    if layout.is_own_export:
        layout.roles |= {role: free[role] for role in comment_data.EXPORT_COLUMNS if role in free}
    if layout.is_long:
        layout.values.append(layout.roles["value"])
    for index, key in enumerate(keys):
        if index in (*layout.roles.values(), *layout.counters) or (not sample[index] and index not in chosen):
            continue
        has_numbers = any(map(is_number, sample[index]))
        if index in chosen or (settings.FIXED.fullmatch(key) and index not in ignored):
            layout.axes.append(index)
        elif index in ignored or not key or key in settings.REMARKS or _is_another_date(key, has_numbers):
            source.note(f"left out the column '{header[index] or index + 1}'")
        elif key in settings.MACHINES and not (has_numbers and key in ("gpu", "cpu")):
            layout.machine.append(index)
            layout.leave_out(index, source)
        elif has_numbers and settings.is_numeric_setting(header[index]):
            if key in named and not layout.is_long:
                layout.values.append(index)  # The user calls it a result, but rows must not differ in it.
                layout.leave_out(index, source)
            else:
                layout.settings.append(index)
                layout.numeric_settings.append(index)
        elif not layout.is_long and (has_numbers or _is_metric(header[index])):
            layout.values.append(index)
            if settings.is_size(header[index]):
                layout.make_optional([index], source)
            elif settings.is_description(header[index]):
                layout.optional.append(index)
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


def _is_metric(label: str) -> bool:
    return metric_names.key(label) not in ("error", "errors") and bool(
        metric_names.direction(*metric_names.metric_and_unit(label))
    )


def _is_another_date(key: str, has_numbers: bool) -> bool:
    return key in ROLES["date"].split() and not (key in _TIME and has_numbers)
