"""Describe this machine and the Python under test, and say which cases they can run."""

import json
import os
import platform
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from tracker import bundled
from tracker.domain import reasons
from tracker.domain.plans import CasePlan
from tracker.domain.results import Testbed
from tracker.measure.gpu.devices import Gpu, driver_version, visible_gpus
from tracker.measure.launchers.slurm import Slurm
from tracker.measure.process import child

PROBE_TIMEOUT_S = 300


@dataclass(frozen=True)
class Machine:
    gpus: tuple[Gpu, ...]
    cpu: str
    cores: int
    driver: str | None
    kernel: str = field(default_factory=platform.release)
    name: str = field(default_factory=platform.node)
    slurm: Slurm | None = None  # if this is a compute node, how to reach it

    @property
    def own_gpus(self) -> tuple[Gpu, ...]:
        """Those that this process can watch."""
        return () if self.slurm else self.gpus

    def testbed(self, name: str | None) -> Testbed:
        gpus = [f"{count}× {model}" for model, count in sorted(Counter(g.name for g in self.gpus).items())]
        return Testbed(name or self.name or "localhost", ", ".join([*gpus, self.cpu]))

    def environment(self) -> dict[str, str]:
        facts = {"cores": str(self.cores), "kernel": self.kernel}
        if self.gpus:
            facts["driver"] = self.driver or "unknown"
            facts["gpu_mib"] = f"{min(gpu.total_mib for gpu in self.gpus):.0f}"
        return facts


@dataclass(frozen=True)
class Software:
    versions: Mapping[str, str] = field(default_factory=dict)
    torch_commit: str | None = None
    modules: frozenset[str] = frozenset()
    headers: bool = True
    gpus: int | None = None  # how many torch can use; None if torch was not asked, or crashed
    broken: Mapping[str, str] = field(default_factory=dict)  # why a module that was tried does not import
    error: str | None = None  # the Python itself did not run


def this_machine() -> Machine:
    gpus = visible_gpus()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return Machine(gpus, _cpu_model(), cores, driver_version() if gpus else None)


@cache
def compute_node(slurm: Slurm, stay: bool) -> Machine:
    """One that Slurm hands out. With `stay`, every later job includes that very node."""
    facts, tied = slurm.describe(child.child_environment())
    gpus = tuple(Gpu(uuid, name, total_mib, None) for uuid, name, total_mib in facts.pop("gpus"))
    return Machine(gpus, **facts, slurm=tied if stay else slurm)


def _cpu_model() -> str:
    info = Path("/proc/cpuinfo")
    match = re.search(r"^model name\s*:(.+)$", info.read_text(), re.MULTILINE) if info.exists() else None
    return " ".join(match[1].split()) if match else platform.machine()


def probe(
    python: str, env: Mapping[str, str], plans: Sequence[CasePlan], machine: Machine, thorough: bool = False
) -> Software:
    """`thorough` imports each module, rather than only looking for it."""
    words = sorted({module for plan in plans for group in plan.needs.modules for module in group})
    if (machine.own_gpus or thorough) and any(plan.workload for plan in plans):
        words.append("--import-torch")
    if thorough:
        usable = [plan for plan in plans if not lacking_hardware(plan, machine)]
        words += sorted(
            {f"--try={name}" for plan in usable for group in plan.needs.modules for name in group}
        )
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
        broken=broken,
    )


def lacking_hardware(plan: CasePlan, machine: Machine) -> str | None:
    """Why no revision could run the case here, if so."""
    gpus = plan.gpus
    if plan.topology and plan.topology.nodes > 1 and not machine.slurm:
        return reasons.say("many_nodes", wanted=plan.topology.nodes)
    if gpus and not machine.gpus:
        return reasons.say("no_gpu")
    if gpus > len(machine.gpus):
        return reasons.say("few_gpus", wanted=gpus, found=len(machine.gpus))
    return None


def why_not(plan: CasePlan, machine: Machine, software: Software, env: Mapping[str, str]) -> str | None:
    """Why the case cannot run here, or None if it can."""
    needs, path = plan.needs, env.get("PATH")
    if reason := lacking_hardware(plan, machine):
        return reason
    if plan.gpus and plan.workload and software.gpus == 0:
        return reasons.say("no_cuda")
    if "no_gpu" in needs.machine and machine.gpus and software.gpus != 0:
        return reasons.say("has_gpu")
    if "cxx" in needs.machine:
        if not shutil.which(
            env.get("CXX") or ("clang++" if platform.system() == "Darwin" else "g++"), path=path
        ):
            return reasons.say("no_compiler")
        if not software.headers:
            return reasons.say("no_headers")
    for group in needs.modules:
        if not software.modules.intersection(group):
            return reasons.say("no_module", text=" / ".join(group))
    for program in needs.programs:
        if not shutil.which(program, path=path):
            return reasons.say("no_program", text=program)
    return None
