"""Why a case has no result, or why its result is not to be trusted.

A reason is a key with values. The gate and the database go by the key, and a report translates it.
"""

import re
from collections.abc import Mapping
from functools import cache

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
    "long": "takes hours, so it has a command of its own: {text}",
    "paused": "paused",
    "shared": "disturbed: another process was using the GPU",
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
    "signal": "killed by {text}",
    "oom_killed": "killed by the kernel: out of memory",
    "exit_text": "exit code {code}: {text}",
    "exit": "exit code {code}",
    "non_finite_loss": "the loss is {text} at step {step}",
    "no_metric": "reported no value for {text}",
    "bad_value": "reported an impossible value: {text}",
    "beyond_limit": "broke a limit: {text}",
    "not_a_number": "reported {text} in place of a number",
    "empty": "reported no value",
    "marked": "marked as {text}",
    "no_match": "no line of its output matches the pattern for {text}",
    "slow_pattern": "the pattern for {text} takes too long; look for a repeat inside a repeat",
    "no_file": "wrote no result file at {text}",
    "unfinished": "rank {rank} ended without finishing",
    "bad_output": "wrote results that cannot be read: {text}",
}
DISTURBANCES = ("shared", "throttled", "disturbed")
REFUSALS = ("stale_build", "stray_import", "other_python")  # The trial did not run what it was meant to.


class Reason(str):
    """It is also its English text, because exports, JSON and users' templates know a reason as text.

    The key is empty for someone else's words, such as a workload's error message.
    """

    key: str
    values: Mapping[str, str]

    def __new__(cls, text: str = "", key: str = "", values: Mapping[str, str] | None = None) -> "Reason":
        reason = super().__new__(cls, text)
        reason.key, reason.values = key, values or {}
        return reason


NONE = Reason()


def say(key: str, **values: object) -> Reason:
    """One of the tracker's own reasons."""
    texts = {name: one_line(str(value)) for name, value in values.items()}
    return Reason(one_line(ENGLISH[key].format(**texts)), key, texts)


def quote(text: str) -> Reason:
    """Someone else's words."""
    return Reason(one_line(text))


def read(text: str) -> Reason:
    """A reason that arrives as English: in an export, a comment, a workload's record or an old database."""
    line = one_line(text)
    for key in ENGLISH:
        if match := _pattern(key).fullmatch(line):
            return Reason(line, key, match.groupdict())
    return Reason(line)


def as_json(reason: Reason) -> dict[str, str]:
    return {"key": reason.key, **reason.values} if reason.key else {"text": str(reason)}


def from_json(data: Mapping[str, str]) -> Reason:
    values = dict(data)
    return say(values.pop("key"), **values) if "key" in values else Reason(values["text"])


@cache
def _pattern(key: str) -> re.Pattern[str]:
    def group(field: re.Match[str]) -> str:
        return "(?P<text>.+)" if field[1] == "text" else f"(?P<{field[1]}>-?[0-9.]+)"

    return re.compile(re.sub(r"\\\{(\w+)\\\}", group, re.escape(ENGLISH[key])))
