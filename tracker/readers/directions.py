"""Which way is better, for each metric of a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tracker.domain import units
from tracker.domain.metrics import Better, Metric
from tracker.errors import TrackerError, listing, suggest
from tracker.readers import metric_names
from tracker.readers.rows import Column, Source


@dataclass(frozen=True)
class Directions:
    named: Mapping[str, Better] = field(default_factory=dict)  # by metric or case, in lower case
    default: Better | None = None
    stored: Mapping[tuple[str, str], Metric] = field(default_factory=dict)  # by case and metric

    @classmethod
    def from_flags(cls, flags: Sequence[str], stored: Mapping[tuple[str, str], Metric]) -> "Directions":
        named: dict[str, Better] = {}
        for flag in flags:
            name, _, word = flag.lower().rpartition("=")
            if word not in ("higher", "lower"):
                raise TrackerError(
                    f"--better {flag}: write higher or lower, or METRIC=higher, or METRIC=lower."
                )
            named[name.strip()] = "higher" if word == "higher" else "lower"
        default = named.pop("", None)
        return cls(named, default, stored)

    def settle(self, source: Source, columns: Sequence[Column]) -> dict[Column, Better]:
        """Each column's direction. An unknown one is an error, unless the column is optional."""
        columns = [each for each in columns if not each.on_request or self._named(each) or self._stored(each)]
        has_one_metric = len({column.metric for column in columns}) == 1
        settled, unknown = {}, {}
        for column in columns:
            label = column.case if source.one_direction else column.metric
            inferred, stored = metric_names.direction(label, column.unit), self._stored(column)
            # A --better without a name covers only what cannot be inferred, unless it can mean nothing else.
            has_telling_unit = inferred and units.kind(column.unit) not in (None, "bytes")
            overrides = has_one_metric or (source.one_direction and not has_telling_unit)
            given = self._named(column) or column.better or (self.default if overrides else None)
            if not given and stored and inferred and stored != inferred:
                fix = f"--better '{column.metric}={inferred}' turns it round"
                source.notes[f"kept '{column.metric}' as it is stored, with {stored} as better; {fix}"] = 1
            if better := given or stored or inferred or self.default:
                settled[column] = better
            elif column.trend:
                source.note(f"names no metric; took {column.trend} for better, since the curve goes that way")
                settled[column] = column.trend
            else:
                unknown[label] = column.optional
        if needed := sorted(name for name, optional in unknown.items() if not optional or not settled):
            names = listing([f"'{name}'" for name in needed], 8)
            raise source.error(
                None, f"does not say whether higher or lower is better for {names}. {_fix(source, needed)}"
            )
        for name in sorted(unknown):
            source.note(
                f"skipped '{name}', whose direction is unknown; --better '{name}=lower' or =higher keeps it"
            )
        return settled

    def check_used(self, columns: Sequence[Column]) -> None:
        for name in self.named:
            if not any(is_called(column, name) for column in columns):
                metrics = {column.metric for column in columns if column.metric}
                raise TrackerError(f"--better {name}=...: there is no such metric. {suggest(name, metrics)}")

    def _stored(self, column: Column) -> Better | None:
        metric = self.stored.get((column.case, column.metric))
        return metric.better if metric else None

    def _named(self, column: Column) -> Better | None:
        return next((better for name, better in self.named.items() if is_called(column, name)), None)


def _fix(source: Source, names: Sequence[str]) -> str:
    if not source.options.command:
        return "Name the metrics that you want under the suite's `metrics`, each with a `better`."
    better = source.with_flags("--better", (f"{name}=lower" for name in names[:8]))
    lines = [
        "For a result, give its direction, with `higher` in place of `lower` where that is better:",
        f"  {better}",
    ]
    if source.has_columns:
        lines += [
            "For a setting, make it part of the case:",
            f"  {source.with_flags('--case-column', names[:8])}",
        ]
    return "\n".join(lines)


def is_called(column: Column, name: str) -> bool:
    """Whether `name` is the column's case or its metric. The name may have the header's unit in it."""
    without_unit, _ = metric_names.metric_and_unit(name)
    spellings = map(metric_names.plain, (name, without_unit))
    return name == column.case.lower() or metric_names.plain(column.metric) in spellings
