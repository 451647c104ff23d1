"""The tracker's agent on a compute node, which remote.py starts.

It describes its node, or runs the node's share of a trial and watches the node's GPUs.
"""

import json
import math
import os
import socket
import sys
import time
from pathlib import Path

from tracker.domain import reasons
from tracker.measure import attaching, machine, protocol
from tracker.measure.gpu.devices import GpuWatch, selecting, visible_gpus
from tracker.measure.gpu.disturbance import Conditions
from tracker.measure.gpu.energy import EnergyWatch
from tracker.measure.launch import RENDEZVOUS
from tracker.measure.launchers import remote
from tracker.measure.process import child
from tracker.measure.process.secrets import Secrets

JOIN_S = 120


def describe(scratch: Path, name_variable: str, cores_variable: str) -> int:
    here = machine.this_machine()
    facts = {
        "name": os.environ.get(name_variable) or socket.gethostname(),
        "gpus": [(gpu.uuid, gpu.name, gpu.total_mib) for gpu in here.gpus],
        "cpu": here.cpu,
        "cores": int(os.environ.get(cores_variable) or here.cores),
        "driver": here.driver,
        "kernel": here.kernel,
        "why_no_gpu": here.why_no_gpu,
        "should_have_gpus": here.should_have_gpus,
    }
    (scratch / remote.DESCRIPTION).write_text(json.dumps(facts))
    return 0


def run(scratch: Path, number_variable: str, command: list[str]) -> int:
    number = int(os.environ.get(number_variable, 0))
    host, port = _meet(scratch, number)
    spec = json.loads((scratch / "trial.json").read_bytes())
    words = [f"--node-rank={number}", f"--master-addr={host}", f"--master-port={port}"]
    command = [part for word in command for part in (words if word == RENDEZVOUS else [word])]
    env = {name: value for name, value in os.environ.items() if name != child.CANCEL_COMMAND}
    gpus = visible_gpus() if spec["gpus"] else ()
    env |= selecting(gpus) if gpus else {}  # Slurm numbers GPUs as NVML does, and does not tell CUDA so.
    watch, conditions = GpuWatch(gpus), Conditions(gpus, spec["ranks"])
    energy = EnergyWatch(gpus if spec["energy"] else ())

    def poll() -> bool:
        watch.poll()
        conditions.poll()
        energy.poll()
        return attaching.is_over(scratch)

    log, output = scratch / f"node{number}.log", Path(spec["output"])
    ended = child.run(
        command, cwd=Path.cwd(), env=env, log=log, timeout_s=math.inf, poll=poll, output_to=sys.stdout.buffer
    )
    written = protocol.read(output, Secrets())
    seen = conditions.summary(written.warm_at, written.ended_at, spec["shared_gpu"])
    notes = watch.details() | seen.details
    gpu_mib = watch.peak_mib(written.counting_at, written.counted_at, written.left_mib)
    peaks = {"gpu": gpu_mib, "rss": ended.peak_rss_mib}
    records: list[dict[str, object]] = [
        {"type": "note", "name": name, "value": value} for name, value in notes.items()
    ]
    records += [
        {"type": "peak", "metric": name, "value": value} for name, value in peaks.items() if value is not None
    ]
    if watts := energy.watts(*written.timed_stretch()):
        records.append({"type": "power", "watts": watts})
    if seen.disturbance:
        records.append({"type": "disturbance", "reason": reasons.as_json(seen.disturbance)})
    lines = (json.dumps({"v": protocol.VERSION, **record}) + "\n" for record in records)
    (output / f"rank{protocol.FIRST_AGENT + number}.jsonl").write_text("".join(lines))
    if attaching.is_over(scratch):
        return 0
    return ended.code if ended.code >= 0 else 128 - ended.code


def _meet(scratch: Path, number: int) -> tuple[str, int]:
    """The first node says where the ranks meet, and starts the clock."""
    if number == 0:
        spec = json.loads((scratch / "trial.json").read_bytes())
        (scratch / "trial.json").write_text(json.dumps(spec | {"launched_at": time.time()}))
        with socket.socket() as probe:
            probe.bind(("", 0))
            (scratch / "starting").write_text(f"{socket.gethostname()} {probe.getsockname()[1]}")
        (scratch / "starting").replace(scratch / remote.STARTED)
    queue = remote.QueueClock(scratch, math.inf, JOIN_S)
    while not queue.is_overdue() and queue.started_at is None:
        time.sleep(0.05)
    host, port = (scratch / remote.STARTED).read_text().split()
    return host, int(port)


def main() -> int:
    scratch, task, variable, *command = sys.argv[1:]
    if task == "describe":
        return describe(Path(scratch), variable, *command)
    return run(Path(scratch), variable, command)


if __name__ == "__main__":
    sys.exit(main())
