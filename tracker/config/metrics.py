"""A suite's `metrics`: the unit, direction and source of each."""

import re
from collections.abc import Mapping

from tracker.config.suite import LimitSpec, MetricSpec, Suite
from tracker.config.yaml_lines import Document, KeyPath
from tracker.domain import stats, units
from tracker.domain.metrics import ATTACHED, BUILT_IN, Metric
from tracker.domain.outputs import LOSS
from tracker.domain.plans import Limit, MetricSource
from tracker.domain.work import COUNTS
from tracker.errors import suggest


def read_metrics(
    suite: Suite, document: Document, specs: Mapping[str, MetricSpec], place: KeyPath
) -> tuple[tuple[MetricSource, ...], dict[str, MetricSource]]:
    """The metrics that a trial reports itself, and those that it chooses from its result file."""
    if not specs and not suite.results:
        raise document.error(place, "is required. Add it, such as `metrics: [memory, latency]`.")
    watched = {"memory"}  # The tracker measures these itself, from outside.
    if suite.server:
        watched.add("prepare")
        specs = {**specs, "prepare": specs.get("prepare", MetricSpec())}
    sources = [_source(document, (*place, name), name, spec) for name, spec in specs.items()]
    if _is_timed_by_the_tracker(suite, specs):
        sources += [MetricSource(BUILT_IN[name], is_optional=True) for name in ATTACHED if name not in specs]
    own = [each for each in sources if not suite.results or each.pattern or each.metric.name in watched]
    from_file = [each for each in sources if each not in own]
    for each in from_file:
        if each.stat not in stats.OF_EACH_TRIAL:
            raise document.error(
                (*place, each.metric.name, "stat"),
                "needs samples, and a result file gives one figure for each benchmark. "
                "Name the file's own figure, such as `p99_ttft`, or read the samples with a `pattern`.",
            )
    return tuple(own), {each.metric.name: each for each in from_file}


def _is_timed_by_the_tracker(suite: Suite, specs: Mapping[str, MetricSpec]) -> bool:
    """Such a command gets all the metrics that attaching gives, whichever of them it names."""
    has_other_figures = suite.server or suite.results or any(spec.pattern for spec in specs.values())
    return bool(suite.command) and not has_other_figures and not specs.keys().isdisjoint(ATTACHED)


def names_in(suite: Suite) -> set[str]:
    return {*suite.metrics, *(name for spec in suite.overrides for name in spec.metrics or ())}


def read_limits(
    suite: Suite, document: Document, specs: Mapping[str, LimitSpec], place: KeyPath
) -> dict[str, Limit]:
    """Refuses a limit that could never apply, because it would let every wrong result pass."""
    for name, spec in specs.items():
        if name not in names_in(suite) and name not in COUNTS:
            hint = suggest(name, [*sorted(names_in(suite)), *COUNTS])
            raise document.error((*place, name), f"is not under `metrics`, and is no count. {hint}")
        if name not in names_in(suite) and not suite.counts:
            raise document.error((*place, name), "limits a count, but `counts` is false. Remove one of them.")
        if spec.min is None and spec.max is None:
            raise document.error((*place, name), "sets no limit. Give it `min`, `max` or both.")
        if spec.min is not None and spec.max is not None and spec.min > spec.max:
            raise document.error((*place, name), "has its `min` above its `max`. Swap them.")
    return {name: Limit(spec.min, spec.max) for name, spec in specs.items()}


def _source(document: Document, place: KeyPath, name: str, spec: MetricSpec) -> MetricSource:
    known = Metric(LOSS, "", "lower") if name == LOSS else BUILT_IN.get(name)
    better = spec.better or (known.better if known else None)
    if better is None:
        hint = f"Add `better: lower` or `better: higher`, or use a built-in metric. {suggest(name, BUILT_IN)}"
        raise document.error(place, f"has no direction. {hint}")
    unit = known.unit if known else ""
    if spec.unit is not None:
        unit = units.spell(spec.unit)
    if spec.pattern is None:
        return MetricSource(Metric(name, unit, better), stat=spec.stat, is_optional=spec.optional)
    place = (*place, "pattern")
    try:
        pattern = re.compile(spec.pattern, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise document.error(place, f"is not a regular expression: {error}.") from None
    if "value" not in pattern.groupindex and (not pattern.groups or pattern.groupindex.get("unit") == 1):
        raise document.error(place, "captures no number. Put brackets round it: 'took ([0-9.]+) ms'.")
    return MetricSource(Metric(name, unit, better), pattern, spec.skip, spec.stat, spec.optional)
