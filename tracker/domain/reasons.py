"""Why a case has no result, in the tracker's own words.

A reason is stored as plain English, so that it reads well in an export. `parse` takes one apart
again for translation and to tell the tracker's words from a workload's.
"""

import re
from functools import cache

ENGLISH = {
    "no_gpu": "this machine has no GPU",
    "few_gpus": "needs {wanted} GPUs; this machine has {found}",
    "many_nodes": "needs {wanted} nodes; set up Slurm in the settings",
    "queued": "Slurm did not start it within {seconds} s",
    "has_gpu": "stands in for the GPU cases on a machine with no GPU",
    "no_cuda": "the torch under test cannot use this machine's GPUs",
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
    "other_case": "the case is absent, or defined otherwise, in this commit",
    "not_installed": "this is no longer the installed torch",
    "not_run": "the run ended before this case",
    "dead_shard": "shard {number} sent no results",
    "build_failed": "the build failed",
    "data_failed": "its data could not be made: {text}",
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
    "no_file": "wrote no result file at {text}",
    "unfinished": "rank {rank} ended without finishing",
    "bad_output": "wrote results that cannot be read: {text}",
}
MAX_LENGTH = 300


def say(key: str, **values: object) -> str:
    return one_line(ENGLISH[key].format(**values))


def parse(reason: str) -> tuple[str, dict[str, str]] | None:
    """The key and values that `say` was given, or None for someone else's words."""
    for key in ENGLISH:
        if match := _pattern(key).fullmatch(reason):
            return key, match.groupdict()
    return None


def without_colour(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)


def one_line(text: str) -> str:
    text = without_colour(text)
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    return line if len(line) <= MAX_LENGTH else line[: MAX_LENGTH - 1] + "…"


@cache
def _pattern(key: str) -> re.Pattern[str]:
    def group(field: re.Match[str]) -> str:
        return "(?P<text>.+)" if field[1] == "text" else f"(?P<{field[1]}>-?[0-9.]+)"

    return re.compile(re.sub(r"\\\{(\w+)\\\}", group, re.escape(ENGLISH[key])))
