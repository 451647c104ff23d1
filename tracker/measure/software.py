"""Ask the Python under test what it has installed."""

import json
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tracker import bundled
from tracker.domain.plans import CasePlan
from tracker.domain.reasons import Reason
from tracker.measure.process import child

PROBE_TIMEOUT_S = 300


@dataclass(frozen=True)
class Software:
    versions: Mapping[str, str] = field(default_factory=dict)
    torch_commit: str | None = None
    modules: frozenset[str] = frozenset()
    headers: bool = True
    gpus: int | None = None  # how many torch can use; None if torch was not asked, or crashed
    cuda_error: str = ""  # why it can use none
    broken: Mapping[str, str] = field(default_factory=dict)  # why a module that was tried does not import
    error: Reason | None = None  # the Python itself did not run


def probe(
    python: str,
    env: Mapping[str, str],
    plans: Sequence[CasePlan] = (),
    import_torch: bool = False,
    import_modules: Sequence[str] = (),
) -> Software:
    """It looks for the modules that the plans need. Importing is slow, so only what is asked is imported."""
    words = sorted(modules_of(plans))
    if import_torch and any(plan.workload for plan in plans):
        words.append("--import-torch")
    words += [f"--try={name}" for name in import_modules]
    with tempfile.TemporaryDirectory(prefix="tracker-") as scratch:
        output, log = Path(scratch, "facts.json"), Path(scratch, "log")
        command = [python, str(bundled.PROBE), str(output), *words]
        ended = child.run(command, cwd=Path(scratch), env=env, log=log, timeout_s=PROBE_TIMEOUT_S)
        if not output.exists():
            return Software(error=child.explain(ended, child.tail(log), PROBE_TIMEOUT_S))
        facts = json.loads(output.read_text())
        broken = facts["broken"]
        if "importing" in facts:
            broken[facts["importing"]] = child.explain(ended, child.tail(log), PROBE_TIMEOUT_S)
    commit = facts.get("commit") or ""
    return Software(
        versions={
            key: str(facts[key]) for key in ("python", "torch", "cuda", "cudnn", "nccl") if facts.get(key)
        },
        torch_commit=commit if re.fullmatch(r"[0-9a-f]{7,64}", commit) else None,
        modules=frozenset(facts["modules"]),
        headers=facts["headers"],
        gpus=facts.get("gpus"),
        cuda_error=facts.get("cuda_error", ""),
        broken=broken,
    )


def modules_of(plans: Sequence[CasePlan]) -> set[str]:
    return {module for plan in plans for group in plan.needs.modules for module in group}
