"""Run a command and leave none of its descendants behind: warden.py REPORT_FD COMMAND...

torchrun gives each worker a process group of its own and a workload may fork a daemon, so killing
a group is not enough. This process adopts every orphan instead, and ends them all when the command
exits or when its own standard input closes, which also happens if the tracker is killed.

It is run as a script with `-I -S` and imports little, since every trial pays for its start.
"""

import contextlib
import ctypes
import os
import resource
import select
import signal
import sys

PR_SET_CHILD_SUBREAPER = 36


def children() -> list[int]:
    found = []
    for entry in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ()):  # noqa: PTH208
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{entry}/stat", "rb") as stat:  # noqa: PTH123
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(entry))
    return found


def end_all(leader: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(leader, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            for pid in children():
                with contextlib.suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
            select.select([], [], [], 0.005)


def watch(command: list[str]) -> int:
    """The command's exit code, or minus the signal that ended it."""
    wake, signalled = os.pipe()
    os.set_blocking(signalled, False)
    signal.set_wakeup_fd(signalled)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    try:
        leader = os.posix_spawnp(
            command[0],
            command,
            os.environ,
            file_actions=[(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)],
            setpgroup=0,
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
        )
    except OSError as error:
        print(f"cannot run {command[0]}: {error.strerror}", flush=True)
        return 127
    try:
        while 0 not in select.select([0, wake], [], [])[0] and set(os.read(wake, 4096)) == {signal.SIGCHLD}:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == leader:
                    return os.waitstatus_to_exitcode(ended[1])
        # A scheduler's client that is killed would leave its job behind.
        if words := os.environ.get("TRACKER_CANCEL_COMMAND", "").splitlines():
            with contextlib.suppress(OSError):
                cancel = os.posix_spawnp(words[0], words, os.environ)
                select.select([os.pidfd_open(cancel)], [], [], 4)
        return -signal.SIGTERM
    finally:
        end_all(leader)


def main() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    os.set_inheritable(int(sys.argv[1]), False)
    code = watch(sys.argv[2:])
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    with contextlib.suppress(OSError):  # the tracker may be gone
        os.write(
            int(sys.argv[1]), f"{code} {peak / (1 << 20 if sys.platform == 'darwin' else 1 << 10)}".encode()
        )


if __name__ == "__main__":
    main()
