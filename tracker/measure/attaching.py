"""Have a command's script measured as it is, and see how that went.

model_suites/workloads/harness/perfattach is the other half, inside the script's Python. It reports through
the workload protocol, and leaves the files that are read here in one folder of the trial's scratch.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from tracker.domain import reasons
from tracker.domain.plans import CasePlan, Nudge, Probe
from tracker.domain.reasons import Reason

FOLDER = "attached"


@dataclass(frozen=True)
class Seen:
    """What the command's Pythons did."""

    imported_torch: bool = False
    took_a_step: bool = False
    steps_taken: int | None = None  # It is known only if the script came to its own end.
    error: str = ""  # in attaching

    def why_no_step(self, plan: CasePlan) -> Reason:
        if self.error:
            return reasons.say("not_attached", text=self.error)
        if not self.imported_torch:
            return reasons.say("no_torch")
        if self.took_a_step:
            return reasons.say("few_steps")
        return reasons.say("no_named_step", text=plan.step) if plan.step else reasons.say("no_step")


def environment(plan: CasePlan, scratch: Path, only_records: bool) -> dict[str, str]:
    """With `only_records` the launch is for counts or a profile, and not for figures.

    A launch whose figures all come from patterns gets no orders. It only shows whether torch is imported.
    """
    if not plan.can_attach and not plan.experiment:
        return {}
    folder, experiment = scratch / FOLDER, plan.experiment
    folder.mkdir()
    orders: dict[str, object] = {}
    if isinstance(experiment, Nudge):
        orders["nudge"] = experiment.folder
    if isinstance(experiment, Probe):
        orders["probe"] = asdict(experiment)
    if only_records or plan.is_attached or "probe" in orders:
        may_end = only_records or bool(plan.steps) or not plan.has_patterns
        orders["follow"] = {
            "metrics": plan.attached_metrics,
            "steps": plan.steps,
            "step": plan.step,
            "batch_size": plan.batch_size,
            "may_end": may_end and "probe" not in orders,  # A probe ends the script itself.
            "may_count": plan.counts and (only_records or not plan.has_patterns),
            "only_records": only_records,
        }
    if orders:
        (folder / "orders.json").write_text(json.dumps(orders, default=str))
    return {"TRACKER_ATTACH": str(folder)}


def is_over(scratch: Path) -> bool:
    """Whether the script has taken its last step, and waits to be ended."""
    return (scratch / FOLDER / "over").exists()


def seen(scratch: Path) -> Seen:
    folder = scratch / FOLDER

    def text(name: str) -> str:
        return (folder / name).read_text(errors="replace").strip() if (folder / name).exists() else ""

    steps = text("steps_taken")
    return Seen(
        (folder / "torch").exists(),
        (folder / "stepped").exists(),
        int(steps) if steps else None,
        text("error"),
    )
