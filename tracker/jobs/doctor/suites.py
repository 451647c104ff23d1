"""Check what the suites' cases need: GPUs, torch, a decoder, data and programs."""

import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from tracker.config import selection
from tracker.config.settings import Settings
from tracker.domain.plans import CasePlan
from tracker.domain.progress import Progress
from tracker.domain.reasons import Reason
from tracker.errors import TrackerError, listing, suggest
from tracker.jobs.doctor import gpu_cases
from tracker.jobs.doctor.check import Check, Status
from tracker.jobs.parts import Parts
from tracker.measure import needs
from tracker.measure.gpu import devices
from tracker.measure.machine import Machine
from tracker.measure.revisions.git import Repository, work_tree_of
from tracker.measure.software import Software, modules_of, probe

DECODERS = ("torchcodec", "torchvision", "nvidia.nvimgcodec")
BUSY_MIB = 2048  # more than a driver keeps for itself
FIXES = {
    "no_module": "Install it for the Python under test.",
    "no_program": "Install it, or put it on the PATH.",
}


def everything(settings: Settings, progress: Progress) -> Iterator[Check]:
    parts, root = Parts(settings, progress), work_tree_of(settings.repo) if settings.repo else None
    here, workspace = parts.rig.machine, parts.recipe.workspace(root)
    plans: list[CasePlan] = []
    try:
        plans = selection.load_plans(settings.suites, (), root, root, progress).chosen
    except TrackerError as error:
        yield Check("suites", "fault", str(error))
    wanted = modules_of([plan for plan in plans if not needs.lacking_hardware(plan, here)])
    # What `setup` or `build` installs is not there before the first night.
    lacking: Status = "warning" if settings.setup or settings.build else "fault"
    yield from _gpus(plans, here)
    if (own_torch := parts.python.own_torch) and not own_torch.is_made:
        software = own_torch.expected(plans)
        yield Check("torch", "ok", f"the first night installs {own_torch.what}. To use yours, set `python`.")
    else:
        software = probe(
            workspace.python, workspace.env, plans, import_torch=True, import_modules=sorted(wanted)
        )
        yield _torch(plans, here, software, workspace.python, lacking, settings.repo is None)
    yield _decoder(plans, here, software, lacking)
    yield from _data(plans, settings)
    if plans and not software.error:
        verdicts = [needs.why_not(plan, here, software, workspace.env) for plan in plans]
        runnable = [
            plan for plan, why in zip(plans, verdicts, strict=True) if not (why or parts.rig.lacking(plan))
        ]
        if runnable:
            yield Check("suites", "ok", f"{len(runnable)} of {len(plans)} cases can run here")
        else:
            yield Check("suites", lacking, "No case can run here. `tracker plan` gives the reason for each.")
        yield from _unmet(filter(None, verdicts))
        if root:
            yield from _scripts(runnable, Repository(root), settings.ref, lacking)
        yield from gpu_cases.compiler(runnable, here, software, workspace.env)
        yield from gpu_cases.shared_memory(runnable, here)
        yield from _programs(runnable, workspace.env.get("PATH"), lacking)


def _gpus(plans: Sequence[CasePlan], here: Machine) -> Iterator[Check]:
    short = [plan for plan in plans if plan.gpus > len(here.gpus)]
    if not here.gpus and not short:
        yield Check("gpus", "ok", "none, and no case asks for one")
        return
    if not here.gpus and here.should_have_gpus:
        fix = "Mend what `nvidia-smi` shows. If they are gone for good, set `testbed` to a new name."
        yield Check("gpus", "fault", f"This machine's GPUs cannot be found ({here.why_no_gpu}). {fix}")
        return
    if not here.gpus:
        fix = "Check that `nvidia-smi` lists one and CUDA_VISIBLE_DEVICES allows it, or choose other suites."
        yield Check("gpus", "warning", f"None found, so {_skipped(len(short))}. {fix}")
        return
    models = ", ".join(f"{n}× {name}" for name, n in Counter(gpu.name for gpu in here.gpus).items())
    found = f"{models}, driver {here.driver}"
    yield Check("gpus", "ok", f"{found}; {_skipped(len(short))} for want of more" if short else found)
    watch = devices.GpuWatch(here.own_gpus)
    if watch.error:
        yield Check(
            "gpus",
            "warning",
            f"Their memory cannot be read ({watch.error}), so results will lack it. Check `nvidia-smi`.",
        )
    elif (used := max(watch.idle.values(), default=0)) > BUSY_MIB:
        fix = "A night waits for a busy GPU: end that process, or set `shared_gpu`."
        yield Check("gpus", "warning", f"{used:,.0f} MiB of one is in use. {fix}")


def _torch(
    plans: Sequence[CasePlan],
    here: Machine,
    software: Software,
    python: str,
    lacking: Status,
    is_under_test: bool,
) -> Check:
    is_needed, version = is_under_test or any(plan.workload for plan in plans), software.versions.get("torch")
    if software.error:
        return Check(
            "torch", lacking, f"{python} does not run ({software.error}). Check `python` in tracker.yaml."
        )
    if not is_needed:
        return Check("torch", "ok", f"{version or 'none'}; no case runs a workload")
    if not version:
        return Check("torch", lacking, f"{python} has no torch. Run `{python} -m pip install torch`.")
    if problem := software.broken.get("torch"):
        return Check("torch", lacking, f"torch {version} does not import ({problem}). Install it again.")
    if here.own_gpus and not software.gpus and any(plan.gpus for plan in plans):
        fix = f"Install a CUDA build that driver {here.driver} supports."
        cause = f" ({software.cuda_error})" if software.cuda_error else ""
        return Check("torch", lacking, f"torch {version} cannot use this machine's GPUs{cause}. {fix}")
    return Check("torch", "ok", f"{version}, with Python {software.versions['python']} at {python}")


def _decoder(plans: Sequence[CasePlan], here: Machine, software: Software, lacking: Status) -> Check:
    needed = modules_of([plan for plan in plans if not needs.lacking_hardware(plan, here)])
    wanted = [name for name in DECODERS if name in needed]
    if not wanted:
        return Check("decoder", "ok", "no case that can run here decodes on a GPU")
    if working := [name for name in wanted if name in software.modules and name not in software.broken]:
        return Check("decoder", "ok", listing(working, 3))
    tried = "".join(f" {name}: {software.broken[name]}." for name in wanted if name in software.broken)
    return Check(
        "decoder", lacking, f"No GPU decoder imports.{tried} Install {wanted[0]} for the Python under test."
    )


def _data(plans: Sequence[CasePlan], settings: Settings) -> Iterator[Check]:
    sets = {plan.data.name: plan.data for plan in plans if plan.data}
    if not sets and not settings.data:
        yield Check("data", "ok", "no case reads a data set")
    for name in sorted({*sets, *settings.data}):
        folder, key = settings.data.get(name), f"`data.{name}` in tracker.yaml"
        if name not in sets:
            yield Check(
                "data", "warning", f"No chosen suite reads '{name}'. {suggest(name, sets)} Check {key}."
            )
        elif folder is None and sets[name].make:
            yield Check("data", "ok", f"{name} is generated")
        elif folder is None:
            yield Check(
                "data", "warning", f"The cases that read '{name}' are skipped. Set {key} to its folder."
            )
        elif not folder.is_dir() or not any(folder.iterdir()):
            yield Check(
                "data", "fault", f"{folder} is {'empty' if folder.is_dir() else 'no folder'}. Check {key}."
            )
        else:
            yield Check("data", "ok", f"{name} is {folder}")


def _unmet(verdicts: Iterator[Reason]) -> Iterator[Check]:
    """The reasons for skipping a case that installing something would mend."""
    for reason, count in Counter(verdicts).items():
        if reason.key in ("no_compiler", "no_headers", *FIXES):
            yield Check(
                "suites", "warning", f"{_skipped(count)}: {reason}. {FIXES.get(reason.key, '')}".strip()
            )


def _scripts(plans: Sequence[CasePlan], repository: Repository, ref: str, lacking: Status) -> Iterator[Check]:
    """A command runs in a checkout, which has only what is committed."""
    named = {str(Path(plan.folder, word)): plan.suite_file for plan in plans for word in plan.command[:2]}
    for script, suite in named.items() if repository.find(ref) else ():
        if re.fullmatch(r"(\./)?\w[\w./-]*\.(py|sh)", script) and not repository.holds(ref, script):
            yield Check(
                "suites",
                lacking,
                f"{suite} runs {script}, which is not in {ref}. Commit it, or mend its path.",
            )


def _programs(plans: Sequence[CasePlan], path: str | None, lacking: Status) -> Iterator[Check]:
    """Only plain names are checked, since a path may lead into a checkout that is yet to be built."""
    named = {plan.command[0]: plan.suite_file for plan in plans if plan.command}
    for program, suite in named.items():
        if "{" not in program and Path(program).name == program and not shutil.which(program, path=path):
            yield Check(
                "suites", lacking, f"{suite} runs '{program}', which is not found. {FIXES['no_program']}"
            )


def _skipped(count: int) -> str:
    return f"{count} case{'s are' if count > 1 else ' is'} skipped"
