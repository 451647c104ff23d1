"""Check what GPU cases need from the system, and would otherwise find lacking only in mid-trial."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tracker.domain.plans import CasePlan
from tracker.jobs.doctor.check import Check
from tracker.measure.machine import Machine
from tracker.measure.software import Software, modules_of

SHARED_MEMORY = Path("/dev/shm")
LEAST_SHARED_MIB = 1024  # Docker gives 64.


def compiler(
    plans: Sequence[CasePlan], here: Machine, software: Software, env: Mapping[str, str]
) -> Iterator[Check]:
    """Triton builds a small C module for each kernel, as the trial runs."""
    if here.is_remote or "triton" not in modules_of([plan for plan in plans if plan.gpus]):
        return
    names = [env["CC"]] if env.get("CC") else ["gcc", "clang"]
    if not any(shutil.which(name, path=env.get("PATH")) for name in names):
        yield Check("suites", "fault", "`graph` on a GPU needs a C compiler. Install gcc, or set CC.")
    if not software.headers:
        yield Check("suites", "fault", "`graph` on a GPU needs Python.h. Install python3-dev.")


def shared_memory(plans: Sequence[CasePlan], here: Machine) -> Iterator[Check]:
    if here.is_remote or not SHARED_MEMORY.is_dir() or not any(plan.gpus > 1 for plan in plans):
        return
    free_mib = shutil.disk_usage(SHARED_MEMORY).free >> 20
    if free_mib < LEAST_SHARED_MIB:
        fix = "Give it 1 GiB or more; in Docker, with --shm-size."
        yield Check(
            "suites",
            "fault",
            f"{SHARED_MEMORY} has {free_mib} MiB free, and NCCL may crash on so little. {fix}",
        )
