"""Why a case cannot run: the hardware, the software or the data that it needs and does not find."""

import platform
import shutil
from collections.abc import Container, Mapping

from tracker.domain import reasons
from tracker.domain.plans import CasePlan
from tracker.domain.reasons import Reason
from tracker.measure.machine import Machine
from tracker.measure.software import Software


def lacking_data(plan: CasePlan, configured: Container[str]) -> Reason | None:
    """`configured` holds the names of the data sets that the settings give a folder."""
    if plan.data and not plan.data.make and plan.data.name not in configured:
        return reasons.say("no_data", text=f"data.{plan.data.name}")
    return None


def lacking_hardware(plan: CasePlan, machine: Machine) -> Reason | None:
    """Why no revision could run the case here, if so."""
    gpus = plan.gpus
    if plan.topology and plan.topology.nodes > 1 and not machine.is_remote:
        return reasons.say("many_nodes", wanted=plan.topology.nodes)
    if plan.server and machine.is_remote:
        return reasons.say("remote_server")
    if gpus and not machine.gpus and machine.should_have_gpus:
        return reasons.say("gpus_lost", text=machine.why_no_gpu)
    if gpus and not machine.gpus:
        return reasons.say("no_gpu")
    if gpus > len(machine.gpus):
        return reasons.say("few_gpus", wanted=gpus, found=len(machine.gpus))
    return None


def why_not(plan: CasePlan, machine: Machine, software: Software, env: Mapping[str, str]) -> Reason | None:
    """Why the case cannot run here, or None if it can."""
    needs, path = plan.needs, env.get("PATH")
    if reason := lacking_hardware(plan, machine):
        return reason
    if plan.gpus and plan.workload and software.gpus == 0:
        return (
            reasons.say("cuda_error", text=software.cuda_error)
            if software.cuda_error
            else reasons.say("no_cuda")
        )
    if "no_gpu" in needs.machine and machine.gpus and software.gpus != 0:
        return reasons.say("has_gpu")
    if "cxx" in needs.machine:
        usual_compiler = "clang++" if platform.system() == "Darwin" else "g++"
        if not shutil.which(env.get("CXX") or usual_compiler, path=path):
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
