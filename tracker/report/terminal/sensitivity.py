"""What each series can detect, as plain text for a terminal."""

from collections.abc import Sequence

from tracker.domain.sensitivity import Remedy, Sensitivity
from tracker.report.sensitivity_text import size
from tracker.report.terminal.columns import aligned

_REMEDIES: dict[Remedy | None, str] = {
    None: "",
    "nights": "more nights",
    "trials": "more trials",
    "timing": "longer timing",
    "machine": "a quieter machine",
}


def render(found: Sequence[Sensitivity]) -> str:
    """The least sensitive come first, and last those of which nothing is known yet."""
    rows = [["testbed", "case", "metric", "detects", "floor", "noise", "what would help"]]
    for each in sorted(found, key=lambda each: -(each.detects or 0)):
        testbed, case, metric = each.key
        sizes = ["–" if share is None else size(share) for share in (each.detects, each.floor, each.noise)]
        remark = " (too noisy to judge)" if each.is_too_noisy else ""
        rows.append([testbed.name, case.name, metric.name, *sizes, _REMEDIES[each.remedy] + remark])
    return aligned(rows, left=3)
