"""Which way is better, for each metric of a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tracker.domain.metrics import Better
from tracker.errors import TrackerError, listing, suggest
from tracker.readers import metric_names
from tracker.readers.rows import Column, Source


@dataclass(frozen=True)
class Directions:
    named: Mapping[str, Better] = field(default_factory=dict)  # by metric or case, in lower case
    default: Better | None = None
    stored: Mapping[tuple[str, str], Better] = field(default_factory=dict)  # by case and metric
    in_suite: bool = False  # if so, an error names a key of the suite as the fix, and not a flag

    @classmethod
    def from_flags(cls, flags: Sequence[str], stored: Mapping[tuple[str, str], Better]) -> "Directions":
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
        # A --better without a name covers only what cannot be inferred. But if the file has a single metric
        # or a single direction, the flag can only be meant for that, and so it overrides the inference.
        overrides = source.one_direction or len({column.metric for column in columns}) == 1
        settled, unknown = {}, {}
        for column in columns:
            label = column.case if source.one_direction else column.metric
            better = (
                self._named(column)
                or column.better
                or (self.default if overrides else None)
                or self.stored.get((column.case, column.metric))
                or metric_names.direction(label, column.unit)
                or self.default
            )
            if better:
                settled[column] = better
            else:
                unknown[label] = column.optional
        if needed := sorted(name for name, optional in unknown.items() if not optional):
            names = listing([f"'{name}'" for name in needed], 8)
            fix = f"Add --better higher or --better lower, or one for each: --better '{needed[0]}=lower'."
            if self.in_suite:
                fix = "Give each a `better` under the suite's `metrics`."
            raise source.error(None, f"does not say whether higher or lower is better for {names}. {fix}")
        for name in sorted(unknown):
            source.note(
                f"skipped '{name}', whose direction is unknown; --better '{name}=lower' or =higher keeps it"
            )
        return settled

    def check_used(self, columns: Sequence[Column]) -> None:
        for name in self.named:
            if not any(_is_called(column, name) for column in columns):
                metrics = {column.metric for column in columns if column.metric}
                raise TrackerError(f"--better {name}=...: there is no such metric. {suggest(name, metrics)}")

    def _named(self, column: Column) -> Better | None:
        return next((better for name, better in self.named.items() if _is_called(column, name)), None)


def _is_called(column: Column, name: str) -> bool:
    """Whether `name` is the column's case or its metric. The name may have the header's unit in it."""
    without_unit, _ = metric_names.metric_and_unit(name)
    return name == column.case.lower() or column.metric.lower() in (name, without_unit)
