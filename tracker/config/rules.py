"""A suite's floors and derived checks, for each of its cases."""

from collections.abc import Sequence

from tracker.config import matrix
from tracker.config.matrix import Cell
from tracker.config.metrics import names_in
from tracker.config.suite import DerivedSpec, Selector, Suite
from tracker.config.validation import check_placeholders
from tracker.config.yaml_lines import Document
from tracker.domain.rules import Floor, Ratio, Rules
from tracker.errors import suggest
from tracker.text import placeholders


def read_rules(
    suite: Suite, document: Document, cells: Sequence[Cell], names: Sequence[str], known: Selector
) -> list[Rules]:
    """The rules of each case, in the order of `cells` and `names`."""
    ratios = _ratios(suite, document, cells, names, known)
    columns = names_in(suite) | {spec.name for spec in suite.derived}
    for name in suite.show:
        if name not in columns:
            raise document.error(
                ("show",), f"'{name}' is neither a metric nor a derived check. {suggest(name, columns)}"
            )
    return [
        Rules(
            _floors(suite, cell),
            tuple(ratios[name]),
            suite.min_headroom,
            tuple(suite.show),
            suite.timed or "",
            _metric_order(suite, cell),
        )
        for name, cell in zip(names, cells, strict=True)
    ]


def _metric_order(suite: Suite, cell: Cell) -> tuple[str, ...]:
    """That of the last override that gives the case its metrics, or else the suite's."""
    lists = [each.metrics for each in suite.overrides if each.metrics and matrix.matches(cell, each.when)]
    return tuple(lists[-1] if lists else suite.metrics)


def _floors(suite: Suite, cell: Cell) -> dict[str, Floor]:
    """The suite's floors, replaced by those of any override that matches the case."""
    specs = list(suite.metrics.items())
    for override in suite.overrides:
        if override.metrics and matrix.matches(cell, override.when):
            specs += override.metrics.items()
    return {metric: spec.floor.value() for metric, spec in specs if spec.floor}


def _ratios(
    suite: Suite, document: Document, cells: Sequence[Cell], names: Sequence[str], known: Selector
) -> dict[str, list[Ratio]]:
    """The derived checks of each case, by its name."""
    ratios: dict[str, list[Ratio]] = {name: [] for name in names}
    for number, spec in enumerate(suite.derived):
        place = ("derived", number)
        if spec.metric not in suite.metrics:
            raise document.error(
                (*place, "metric"), f"is not one of the suite's. {suggest(spec.metric, suite.metrics)}"
            )
        if bool(spec.over) == bool(spec.baseline):
            raise document.error(
                place, "needs either `over` (other parameters) or `baseline` (a case), not both."
            )
        matrix.check_selector(document, (*place, "of"), spec.of, known)
        matrix.check_selector(
            document, (*place, "over"), {key: [value] for key, value in spec.over.items()}, known
        )
        check_placeholders(
            document, (*place, "baseline"), spec.baseline or "", set.intersection(*map(set, cells))
        )
        pairs = _pairs(spec, dict(zip(names, cells, strict=True)))
        if not pairs:
            hint = (
                suggest(spec.baseline, names)
                if spec.baseline
                else "List in `over` all that differs between the two."
            )
            raise document.error(place, f"pairs no two cases. {hint}")
        for name, other in pairs.items():
            ratios[name].append(Ratio(spec.name, spec.metric, other, spec.min))
    return ratios


def _pairs(spec: DerivedSpec, cells: dict[str, Cell]) -> dict[str, str]:
    """For each case that the check applies to, the name of the case that it is compared with."""
    by_values = {frozenset((k, v.value) for k, v in cell.items()): name for name, cell in cells.items()}
    pairs = {}
    for name, cell in cells.items():
        if spec.baseline:
            other = placeholders.fill(spec.baseline, {key: value.text for key, value in cell.items()})
        else:
            other = by_values.get(frozenset((k, v.value) for k, v in (cell | spec.over).items()), "")
        if other in cells and other != name and matrix.matches(cell, spec.of):
            pairs[name] = other
    return pairs
