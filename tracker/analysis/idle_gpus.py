"""Notice a machine that has GPUs, or had them, and measured none of its GPU cases."""

from collections import defaultdict
from collections.abc import Sequence

from tracker.domain.reasons import Reason
from tracker.domain.results import Result, Run, Status

FAULTS = ("no_cuda", "cuda_error", "gpus_lost")
# The machine never had a GPU, or the case was not meant to run on this night.
EXPECTED = ("no_gpu", "many_nodes", "other_day", "long", "no_data")


def causes(runs: Sequence[Run]) -> dict[str, list[Reason]]:
    """For each such testbed, why its GPU cases were skipped."""
    by_testbed: defaultdict[str, list[Result]] = defaultdict(list)
    for run in runs:
        # Exports and comments carry a result's reason, and not its details.
        own = (result for result in run.results if "gpus" in result.details or result.reason.key in FAULTS)
        by_testbed[run.testbed.name] += own
    return {testbed: found for testbed, results in by_testbed.items() if (found := _why_skipped(results))}


def _why_skipped(results: Sequence[Result]) -> list[Reason]:
    reasons = list(dict.fromkeys(result.reason for result in results if result.status is Status.SKIPPED))
    if faults := [reason for reason in reasons if reason.key in FAULTS]:
        return faults
    if any(result.status is not Status.SKIPPED for result in results):
        return []
    unexpected = [reason for reason in reasons if reason.key not in EXPECTED]
    is_day_off = any(reason.key == "other_day" for reason in reasons)
    return [] if is_day_off and all(reason.key == "few_gpus" for reason in unexpected) else unexpected
