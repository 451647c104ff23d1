"""Why a case has no result, or why its result is not to be trusted.

A reason is a key with values. The gate and the database go by the key, and a report translates it.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from tracker.text import placeholders
from tracker.text.sanitise import one_line

ENGLISH = {
    "no_gpu": "this machine has no GPU",
    "few_gpus": "needs {wanted} GPUs; this machine has {found}",
    "many_nodes": "needs {wanted} nodes; set up Slurm in the settings",
    "queued": "Slurm did not start it within {seconds} s",
    "has_gpu": "stands in for the GPU cases on a machine with no GPU",
    "no_cuda": "the torch under test cannot use this machine's GPUs",
    "cuda_error": "the torch under test cannot use this machine's GPUs: {text}",
    "gpus_lost": "this machine's GPUs cannot be found: {text}",
    "no_bf16": "this GPU has no BF16 or TF32 units",
    "no_compiler": "needs a C++ compiler; install g++ or set CXX",
    "no_headers": "needs Python's C headers; install python3-dev",
    "no_module": "needs the Python package {text}",
    "no_program": "needs the program {text}",
    "no_data": "no data set is configured; name its folder as {text} in tracker.yaml",
    "other_day": "runs only on {text}",
    "put_off": "put off to a later night, for lack of time",
    "time_limit": "the job's time limit came before it had ended",
    "lost_checkpoint": "its training of {text} never ended, and this runner has kept no checkpoint of it",
    "long": "takes hours, so it has a command of its own: {text}",
    "paused": "paused",
    "shared": "disturbed: another process was using the GPU",
    "contended": "disturbed: the CPU was busy with other work, or throttled",
    "throttled": "disturbed: the GPU was throttled ({text})",
    "disturbed": "disturbed: {text}",
    "other_case": "the case is absent, or defined otherwise, in this commit",
    "not_installed": "this is no longer the installed torch",
    "pip_failed": "pip could not get it: {text}",
    "not_in_index": "no index has {text}",
    "not_swapped": "the package {text} cannot be replaced",
    "stale_build": "it imports {text}, which was not compiled from this commit; set `build` to compile it",
    "stray_import": "it ran {text} in place of the copy under test; start Python without -I or -E, and "
    "add to PYTHONPATH without replacing it",
    "other_python": "it did not start the Python under test, or made that ignore PYTHONPATH; check `python`",
    "zeros": "all of its figures are zero, so it did not run",
    "cut_short": "its output ends before the test did",
    "not_run": "the run ended before this case",
    "dead_shard": "shard {number} sent no results",
    "build_failed": "the build failed",
    "data_failed": "its data could not be made: {text}",
    "server_ended": "its server ended: {text}",
    "server_late": "its server was not ready after {seconds} s",
    "remote_server": "needs a server, which runs only with the local launcher",
    "timeout": "still running after {seconds} s",
    "oom_killed": "killed by the kernel: out of memory",
    "signal": "killed by {text}",
    "exit_text": "exit code {code}: {text}",
    "exit": "exit code {code}",
    "non_finite_loss": "the loss is {text} at step {step}",
    "no_metric": "reported no value for {text}",
    "no_step": "no step was seen; set `step: module:function` in the suite, or give a metric a `pattern`",
    "no_named_step": "no call of {text} was seen; check `step`, and that no compiled code calls it",
    "timeout_no_step": "no step was seen in {seconds} s; set `step: module:function`, or raise `timeout_s`",
    "few_steps": "it took too few steps to time; let it take at least 3",
    "no_torch": "no Python of it was seen to import torch; give the metric a `pattern`, or start Python "
    "without -I or -E and add to PYTHONPATH without replacing it",
    "not_attached": "attaching failed ({text}); it needs Python 3.9 and torch 2.4; or use a `pattern`",
    "no_loss": "no call of `backward` on a loss was seen; give `loss` a `pattern`, or leave it out",
    "no_batch_size": "no DataLoader shows the batch's size; set `batch_size` in the suite for throughput",
    "bad_value": "reported an impossible value: {text}",
    "beyond_limit": "broke a limit: {text}",
    "not_a_number": "reported {text} in place of a number",
    "empty": "reported no value",
    "marked": "marked as {text}",
    "no_match": "no line of its output matches the pattern for {text}",
    "slow_pattern": "the pattern for {text} takes too long; look for a repeat inside a repeat",
    "no_folder": "there is no folder {text} to run in",
    "no_file": "wrote no result file at {text}",
    "unfinished": "rank {rank} ended without finishing",
    "bad_output": "wrote results that cannot be read: {text}",
}
DISTURBANCES = ("shared", "contended", "throttled", "disturbed")
REFUSALS = ("stale_build", "stray_import", "other_python")  # The trial did not run what it was meant to.


@dataclass(frozen=True, slots=True)
class Reason:
    """Someone else's words, such as a workload's error message, have no key, and the one value `text`."""

    key: str = ""
    values: tuple[tuple[str, str], ...] = ()  # sorted by name

    def __str__(self) -> str:
        """In English. `Phrases.reason` gives it in a report's language."""
        wording = ENGLISH[self.key] if self.key else "{text}"
        return one_line(wording.format_map(dict(self.values))) if self else ""

    def __bool__(self) -> bool:
        return bool(self.key or self.values)


NONE = Reason()


def say(key: str, **values: object) -> Reason:
    """One of the tracker's own reasons. Raises KeyError for an unknown key or a missing value."""
    names = sorted(placeholders.names(ENGLISH[key]))
    return Reason(key, tuple((name, one_line(str(values[name]))) for name in names))


def quote(text: str) -> Reason:
    """Someone else's words."""
    line = one_line(text)
    return Reason("", (("text", line),)) if line else NONE


def as_json(reason: Reason) -> dict[str, str]:
    return {"key": reason.key, **dict(reason.values)} if reason.key else {"text": str(reason)}


def from_json(data: Mapping[str, object]) -> Reason:
    values = dict(data)
    return say(str(values.pop("key")), **values) if "key" in values else quote(str(values["text"]))


def carried(english: str, data: Mapping[str, object]) -> Reason:
    """The reason in an export or a comment. Those of earlier releases have no `data`."""
    if not data:
        return read(english)
    try:
        return from_json(data)
    except KeyError:  # A newer tracker has more keys.
        return quote(english)


def read(english: str) -> Reason:
    """Convert a reason of a released format that had no keys.

    Those are database 0003 with its checkpoints, older exports and comments, and protocol 1.
    Migration 0005 calls this function, so it keeps its name, and ENGLISH keeps its wording.
    """
    line = one_line(english)
    for key in ENGLISH if line else ():
        if match := _pattern(key).fullmatch(line):
            return say(key, **match.groupdict())
    return quote(line)


@cache
def _pattern(key: str) -> re.Pattern[str]:
    def group(field: re.Match[str]) -> str:
        return "(?P<text>.+)" if field[1] == "text" else f"(?P<{field[1]}>-?[0-9.]+)"

    return re.compile(re.sub(r"\\\{(\w+)\\\}", group, re.escape(ENGLISH[key])))
