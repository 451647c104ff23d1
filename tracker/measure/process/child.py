"""Run a child process with a log, a time limit and no tokens in its environment."""

import contextlib
import os
import re
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from tracker.domain import reasons
from tracker.domain.reasons import Reason
from tracker.measure.process import logs
from tracker.measure.process.secrets import SECRET_NAME, Secrets
from tracker.text import sanitise

# A variable for the warden: the command, a word on each line, that it runs if it has to end the child early.
CANCEL_COMMAND = "TRACKER_CANCEL_COMMAND"
POLL_S = 0.05
STOP_S = 5  # Actions kills a cancelled job after 7.5 s

_WARDEN = Path(__file__).with_name("warden.py")
_TOKENS = ("GITHUB_TOKEN", "GH_TOKEN", "TRACKER_SYNC_TOKEN", "TRACKER_NOTIFY")
# Writing to these files would let a child steer the later steps of the job.
_WITHHELD = {
    "GITHUB_ENV",
    "GITHUB_PATH",
    "GITHUB_OUTPUT",
    "GITHUB_STATE",
    "GITHUB_STEP_SUMMARY",
    "TRACKER_DB",
    "TRACKER_SYNC",
}
_ERROR_LINE = re.compile(r"(error|exception|fatal|failed|cannot|not found|no such|denied)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Exit:
    code: int  # minus the signal, if one ended it
    timed_out: bool
    duration_s: float
    peak_rss_mib: float | None  # of the largest process

    @property
    def ok(self) -> bool:
        return self.code == 0 and not self.timed_out


def child_environment(pass_env: Collection[str] = ()) -> dict[str, str]:
    """This process's environment without secrets. A GitHub token is withheld even if asked for."""
    tokens = [token for name in _TOKENS if len(token := os.environ.get(name, "").strip()) >= 8]
    return {
        name: value
        for name, value in os.environ.items()
        if name not in _TOKENS
        and not any(token in value for token in tokens)
        and (name in pass_env or not (name in _WITHHELD or SECRET_NAME.search(name)))
    }


def run(
    command: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    log: Path,
    timeout_s: float,
    poll: Callable[[], bool | None] = lambda: None,
    raw: BinaryIO | None = None,
    output_to: BinaryIO | None = None,
    started: Callable[[int], None] = lambda _: None,
) -> Exit:
    """Append the command's output to `log`. When this returns or raises, all its processes have ended.

    `poll` is called meanwhile, and can end it early, as a time-out would, by returning True. The log is
    masked, and `raw` is a file of `logs.raw_output` for a caller that needs the output as it was. With
    `output_to`, the output goes there instead. `started` is called with the id of the process from which
    all of the command's descend.
    """
    log.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        output = raw or stack.enter_context(logs.raw_output(log))
        follower = logs.Follower(output, stack.enter_context(log.open("ab")), Secrets(env))
        start = time.monotonic()
        read_end, write_end = os.pipe()
        report = stack.enter_context(os.fdopen(read_end, "rb"))
        try:
            warden = subprocess.Popen(
                [sys.executable, "-I", "-S", str(_WARDEN), str(write_end), *command],
                cwd=cwd,
                env=env,
                stdin=subprocess.PIPE,
                stdout=output_to or output,
                stderr=output_to or output,
                pass_fds=[write_end],
                start_new_session=True,
            )
        finally:
            os.close(write_end)
        try:
            started(warden.pid)
            while not (ended := select.select([report], [], [], POLL_S)[0]):
                follower.follow()
                if poll() or time.monotonic() - start > timeout_s:
                    break
        finally:
            assert warden.stdin is not None
            warden.stdin.close()
            # A process stuck in the driver cannot be killed; the warden stays behind to reap it.
            with contextlib.suppress(subprocess.TimeoutExpired):
                warden.wait(STOP_S)
            duration_s = time.monotonic() - start
            follower.finish()
        words = report.read().split() if ended else []
    code, peak = (int(words[0]), float(words[1])) if words else (warden.returncode or -signal.SIGKILL, None)
    return Exit(code, not ended, duration_s, peak)


def tail(log: Path, lines: int = 30, size: int = 8000) -> str:
    with log.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - size))
        return "\n".join(file.read().decode(errors="replace").splitlines()[-lines:])


def explain(ended: Exit, output: str, timeout_s: float) -> Reason:
    """One line on why a process failed, from how it ended and the end of its output."""
    if ended.timed_out:
        return reasons.say("timeout", seconds=f"{timeout_s:.10g}")
    if ended.code < 0:
        return reasons.say("signal", text=signal_name(-ended.code))
    lines = [line for line in map(sanitise.one_line, output.splitlines()) if line]
    if not lines:
        return reasons.say("exit", code=ended.code)
    telling = next((line for line in reversed(lines) if _ERROR_LINE.search(line)), lines[-1])
    return reasons.say("exit_text", code=ended.code, text=telling)


def signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"signal {number}"
