"""What else went on on the CPUs during a trial: other processes, a hypervisor, and throttling."""

import contextlib
import os
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import psutil

from tracker.domain import reasons, stats
from tracker.domain.hosts import CPU_LOST, Usual
from tracker.domain.plans import CasePlan
from tracker.domain.results import Trial

EVERY_S = 0.5
DISTURBED_BY = 0.1  # of the time, beyond what the case usually loses
FELT = 0.01  # of the usual figure
CPUS, CGROUP = Path("/sys/devices/system/cpu"), Path("/sys/fs/cgroup")


class Reading(NamedTuple):
    """Each count is in seconds, from any start."""

    at: float
    busy: float  # of all the cores that the trial may use
    stolen: float  # from those, by a hypervisor
    own: float  # that the tracker and all its descendants have used
    waits: dict[int, float]  # by descendant: how long its main thread was ready, and had no core
    hot: float  # for which the hottest core was throttled
    over_quota: float  # for which the container was held back


class CpuWatch:
    """A trial that is timed for under a second may get no summary."""

    def __init__(self, is_local: bool) -> None:
        self.cores = sorted(os.sched_getaffinity(0)) if is_local and psutil.LINUX else []
        self.readings: list[Reading] = []
        self._read_at = time.time() - EVERY_S / 2

    def poll(self) -> None:
        if self.cores and time.time() - self._read_at >= EVERY_S:
            self.readings.append(_read(self.cores))
            self._read_at = time.time()

    def details(self, start: float, end: float) -> dict[str, str]:
        timed = [reading for reading in self.readings if start <= reading.at <= end]
        return summary(timed, len(self.cores)) if len(timed) > 1 else {}


def summary(readings: list[Reading], cores: int) -> dict[str, str]:
    """Waiting that the trial brings on itself, with too many workers or threads, is no fault of the host's.

    So time is lost only as far as other processes had the cores, and a container's quota is only recorded.
    """
    first, last = readings[0], readings[-1]
    seconds = last.at - first.at
    others = max(0, (last.busy - first.busy) - (last.own - first.own)) / cores / seconds
    latest = {pid: wait for reading in readings for pid, wait in reading.waits.items()}
    earliest = {pid: wait for reading in reversed(readings) for pid, wait in reading.waits.items()}
    waited = max((latest[pid] - earliest[pid] for pid in latest), default=0) / seconds
    stolen, hot = (last.stolen - first.stolen) / cores / seconds, (last.hot - first.hot) / seconds
    shares = {
        "cpu_others": others,
        "cpu_waited": waited,
        "cpu_stolen": stolen,
        "cpu_too_hot": hot,
        "cpu_over_quota": (last.over_quota - first.over_quota) / seconds,
        CPU_LOST: min(waited, others) + stolen + hot,
    }
    return {name: f"{min(1, share):.2f}" for name, share in shares.items()}


def checked(trial: Trial, plan: CasePlan) -> Trial:
    """A host that is always shared is the testbed as it is. Only a loss beyond the usual disturbs."""
    usual, lost = plan.usual, float(trial.details.get(CPU_LOST, 0))
    if usual is None or lost < usual.cpu_lost + DISTURBED_BY or not _may_have_felt_it(trial, plan, usual):
        return trial
    return replace(trial, disturbance=trial.disturbance or reasons.say("contended"))


def _may_have_felt_it(trial: Trial, plan: CasePlan, usual: Usual) -> bool:
    """A figure that is no worse stands. So does one that is far worse than the wait could make it."""
    source = plan.metric(usual.metric.name) if usual.metric else None
    values = [
        each.value for each in trial.samples if source and each.metric == source.name and not each.warmup
    ]
    if source is None or source != usual.metric or not values or not usual.level:
        return True
    stat = plan.rules.stats.get(source.name, "median")
    slowdown = (stats.figure(stat, values) / usual.level) ** source.sign
    share = 1 - sum(float(trial.details[name]) for name in ("cpu_waited", "cpu_stolen", "cpu_too_hot"))
    # Threads that wait for each other lose more time than any one of them does.
    return bool(slowdown > 1 + FELT and slowdown * max(0, share) ** 3 <= 1)


def _read(cores: list[int]) -> Reading:
    tracker, own, waits = psutil.Process(), 0.0, {}
    for process in (tracker, *tracker.children(recursive=True)):
        with contextlib.suppress(psutil.Error, OSError):
            own += sum(process.cpu_times()[:4])  # with that of its children that have ended
            if process is not tracker:
                waits[process.pid] = int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[1]) / 1e9
    every = psutil.cpu_times(percpu=True)
    times = [every[core] for core in cores if core < len(every)]
    throttled = (CPUS / f"cpu{core}/thermal_throttle/core_throttle_total_time_ms" for core in cores)
    quota = dict(line.split() for line in _text(CGROUP / "cpu.stat").splitlines())
    return Reading(
        at=time.time(),
        busy=sum(each.user + each.nice + each.system for each in times),
        stolen=sum(each.steal for each in times),
        own=own,
        waits=waits,
        hot=max(int(_text(file) or 0) for file in throttled) / 1e3,
        over_quota=int(quota.get("throttled_usec", 0)) / 1e6,
    )


def _text(file: Path) -> str:
    """It is empty where the kernel keeps no such count."""
    try:
        return file.read_text()
    except OSError:
        return ""
