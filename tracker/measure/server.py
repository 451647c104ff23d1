"""A suite's server: started once for the cases that share it, and ended when they are done."""

import contextlib
import http.client
import math
import socket
import threading
import time
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import psutil

from tracker.domain import reasons
from tracker.domain.plans import CasePlan, ServerPlan
from tracker.domain.results import Case, Status, Trial
from tracker.measure import failures, imports, launch
from tracker.measure.gpu.devices import MIB, GpuWatch
from tracker.measure.gpu.disturbance import processes_on
from tracker.measure.process import child
from tracker.measure.protocol import Failure
from tracker.text import placeholders

HOST = "127.0.0.1"
ASK_WITHIN_S = 5


def sharing_key(plan: CasePlan) -> Hashable:
    """Cases share a server if it would be started in the same way for each. It is None without a server."""
    if plan.server is None:
        return None
    words = (*plan.server.command, *plan.env.values())
    used = tuple(plan.spelled.get(name) for word in words for name in placeholders.names(word))
    return plan.suite_file, plan.server, used, plan.topology


def by_server(plans: Sequence[CasePlan]) -> list[CasePlan]:
    """The same cases, with each moved up to the first that shares its server.

    Those of one server come in the suite's order, in which each warms it for the next.
    """
    groups: dict[Hashable, list[CasePlan]] = {}
    for number, plan in enumerate(plans):
        groups.setdefault(sharing_key(plan) or number, []).append(plan)
    return [plan for group in groups.values() for plan in sorted(group, key=lambda plan: len(plan.warmed_by))]


def with_warm_up(plans: Sequence[CasePlan]) -> list[CasePlan]:
    """Tell each case which ones its server serves first. Those that are not run every night do not count."""
    earlier: dict[Hashable, tuple[CasePlan, ...]] = {}
    found = []
    for plan in plans:
        key = sharing_key(plan)
        found.append(replace(plan, warmed_by=earlier.get(key, ())))
        if key and not plan.days and not plan.long:
            earlier[key] = (*earlier.get(key, ()), plan)
    return found


class Server:
    """One server process. It runs under a warden, so it ends with the tracker, however that ends."""

    def __init__(self, plan: CasePlan, context: launch.TrialContext, log: Path, is_cold: bool) -> None:
        """If `is_cold`, it has an empty compile cache of its own, which lasts as long as it does."""
        self.log, self.port = log, _free_port()
        self.start_up_s = 0.0
        gpus = launch.gpus_of(plan, context.launcher.machine.own_gpus)
        self.idle_mib, self.strangers = GpuWatch(gpus).idle, processes_on(gpus)
        self._scratch = context.launcher.scratch_folder()
        self.scratch = scratch = Path(self._scratch.name)
        self._workspace = context.workspace
        cache = scratch if is_cold else context.compile_cache
        job = launch.server_job(plan, replace(context, port=self.port, compile_cache=cache), scratch)
        self._should_stop = threading.Event()
        self._warden: int | None = None
        self._thread = ThreadPoolExecutor(1)
        self._started_at = time.monotonic()
        self._exit = self._thread.submit(
            child.run,
            job.command,
            cwd=context.folder / plan.folder,
            env=job.env,
            log=log,
            timeout_s=math.inf,
            poll=self._should_stop.is_set,
            started=self._note_warden,
        )

    @property
    def has_ended(self) -> bool:
        return self._exit.done()

    def wait_until_ready(self, plan: ServerPlan) -> Trial | None:
        """Returns a trial that says why, if the server ends or is late."""
        while not self.has_ended:
            is_ready = _is_ready(self.port, plan.ready)
            self.start_up_s = time.monotonic() - self._started_at
            if is_ready:
                return None
            if self.start_up_s > plan.timeout_s:
                self.stop()
                late = reasons.say("server_late", seconds=f"{plan.timeout_s:.10g}")
                return self._failed(Failure(Status.TIMEOUT, late))
            time.sleep(child.POLL_S)
        return self.why_it_ended()

    def why_it_ended(self) -> Trial:
        text, _ = failures.own_output(self.log, lines=200)
        if refusal := imports.refusal(self._workspace, self.scratch):
            return self._failed(Failure(Status.FAILED, refusal))
        status, reason = failures.of_exit(self._exit.result(), text, math.inf)
        return self._failed(Failure(status, reasons.say("server_ended", text=reason)))

    def rss_mib(self) -> float:
        """Of its largest process, now."""
        sizes = [0]
        with contextlib.suppress(psutil.Error):
            for process in psutil.Process(self._warden).children(recursive=True) if self._warden else ():
                with contextlib.suppress(psutil.Error):
                    sizes.append(process.memory_info().rss)
        return max(sizes) / MIB

    def stop(self) -> None:
        self._should_stop.set()
        self._thread.shutdown()
        self._scratch.cleanup()
        self._workspace.restore()

    def _note_warden(self, pid: int) -> None:
        self._warden = pid

    def _failed(self, failure: Failure) -> Trial:
        details = {"log_tail": failures.own_output(self.log, lines=20)[0]}
        return Trial(failure.status, failure.reason, (), self.start_up_s, str(self.log), details)


class ServerSlot:
    """Holds the one server that is up, since a second would take its GPU memory. Close it when done."""

    def __init__(self) -> None:
        self.server: Server | None = None
        self.served: list[Case] = []  # one for each trial since the server started
        self.failed: set[Case] = set()  # They warm no server.
        self._key: Hashable = None
        self._failed_start: Trial | None = None

    def turn_to(self, plan: CasePlan, warm_up: Sequence[CasePlan]) -> None:
        """End the server, unless this case shares it, and it has served nothing but a start of `warm_up`."""
        key, wanted = sharing_key(plan), [each.case for each in self._without_failed(warm_up)]
        if key != self._key:
            self._key, self._failed_start = key, None
            self.close()
        elif self.served != wanted[: len(self.served)] or (self.server and self.server.has_ended):
            self.close()

    def next_of(self, warm_up: Sequence[CasePlan]) -> CasePlan | None:
        """The first trial that the server has yet to serve."""
        return next(iter(self._without_failed(warm_up)[len(self.served) :]), None)

    def start(self, plan: CasePlan, context: launch.TrialContext, log: Path, is_cold: bool) -> Trial | None:
        """Have the case's server up, or return a trial that says why not. A failed start is not repeated."""
        if plan.server and self.server is None and self._failed_start is None:
            self.server = Server(plan, context, log, is_cold)
            self._failed_start = self.server.wait_until_ready(plan.server)
            if self._failed_start:
                self.close()
        return self._failed_start

    def close(self) -> None:
        server, self.server, self.served = self.server, None, []
        if server:
            server.stop()

    def _without_failed(self, plans: Sequence[CasePlan]) -> list[CasePlan]:
        return [each for each in plans if each.case not in self.failed]


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def _is_ready(port: int, path: str | None) -> bool:
    """http.client asks no proxy and follows no redirect, so only the server itself is ever reached."""
    with contextlib.closing(http.client.HTTPConnection(HOST, port, timeout=ASK_WITHIN_S)) as connection:
        try:
            connection.connect()
            if path is None:
                return True
            connection.request("GET", path)
            return 200 <= connection.getresponse().status < 300
        except (OSError, http.client.HTTPException):
            return False
