"""A real Slurm with two nodes on this machine, in a network namespace that nothing else can reach."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from helpers import exported, light_suite, outcomes, values, wait_for, write

PATH = f"{os.environ['PATH']}:/usr/sbin"
IS_HERE = os.geteuid() == 0 and all(
    shutil.which(name, path=PATH) for name in ("slurmctld", "slurmd", "munged", "ip")
)
pytestmark = [
    pytest.mark.skipif(
        not (IS_HERE or os.environ.get("TEST_SLURM")), reason="needs Slurm and root; .ci/run has both"
    ),
    pytest.mark.xdist_group("slurm"),
]
CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
MpiDefault=none
ReturnToService=2
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1
NodeName=n1 NodeHostname={host} NodeAddr=127.0.0.1 Port=7001 CPUs=2 RealMemory=3000
NodeName=n2 NodeHostname={host} NodeAddr=127.0.0.1 Port=7002 CPUs=2 RealMemory=3000
PartitionName=all Nodes=n1,n2 Default=YES State=UP
"""
# The daemons do not start without an IPv4 address besides loopback.
NETWORK = """
ip link set lo up; ip link add v0 type veth peer v1; ip address add 192.0.2.1/24 dev v0; ip link set v0 up
"""


class Cluster:
    def __init__(self, folder):
        self.config, self.started = Path(folder, "slurm.conf"), []
        self.config.write_text(CONFIG.format(folder=folder, host=socket.gethostname().split(".")[0]))
        self.holder = subprocess.Popen(
            ["unshare", "--net", "sh", "-c", "echo; exec sleep infinity"], stdout=subprocess.PIPE
        )
        self.holder.stdout.readline()

    def start(self, *command):
        env = os.environ | {"SLURM_CONF": str(self.config), "PATH": PATH, "GLOO_SOCKET_IFNAME": "lo"}
        inside = ["nsenter", f"--net=/proc/{self.holder.pid}/ns/net", *map(str, command)]
        output = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.started.append(subprocess.Popen(inside, env=env, stdout=output, stderr=output))
        self.started[-1].output = output
        return self.started[-1]

    def run(self, *command):
        return finish(self.start(*command))

    def nightly(self):
        return self.start(
            sys.executable, "-m", "tracker", "nightly", "--suite", "suite.yaml", "--budget-s", "0"
        )

    def jobs(self):
        return self.run("squeue", "--noheader", "--format=%T").split()


def finish(process):
    process.wait(120)
    process.output.seek(0)
    return process.output.read()


@pytest.fixture(scope="module")
def slurm():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        cluster = Cluster(folder)
        try:
            assert cluster.run("sh", "-ec", NETWORK) == ""
            Path(folder, "key").write_bytes(os.urandom(128))
            files = {
                "key-file": "key",
                "socket": "munge.socket",
                "pid-file": "munge.pid",
                "seed-file": "seed",
            }
            cluster.start(
                "munged", "--foreground", "--force", *(f"--{k}={folder}/{v}" for k, v in files.items())
            )
            wait_for(Path(folder, "munge.socket").exists)
            cluster.start("slurmctld", "-D")
            for name in ("n1", "n2"):
                cluster.start("slurmd", "-D", "-N", name)
            wait_for(
                lambda: cluster.run("sinfo", "--noheader", "--format=%D %T").split() == ["2", "idle"], 40
            )
            yield cluster
        finally:
            for process in (*reversed(cluster.started), cluster.holder):
                process.terminate()
                process.wait(20)


@pytest.fixture(autouse=True)
def settings():
    write("tracker.yaml", "launcher: slurm")


def test_two_nodes_train_together_and_the_testbed_is_a_compute_node(slurm):
    write(
        "work.py",
        """
        import os, perftrial, torch
        trial, nodes = perftrial.start(), [None, None]
        torch.distributed.all_gather_object(nodes, os.environ["SLURMD_NODENAME"])
        assert sorted(nodes) == ["n1", "n2"]
        model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(8, 1))
        trial.measure(lambda: model(torch.randn(4, 8)).sum().backward(), batch_size=4)
        """,
    )
    write(
        "suite.yaml",
        "{name: t, workload: work.py, params: {topology: 2n1c}, metrics: [memory, throughput, latency],"
        " timing: {warmup_s: 0, measure_s: 0.1, sample_s: 0.02}, timeout_s: 90}",
    )
    said = finish(slurm.nightly())
    assert outcomes() == {"t": ("ok", None)}, said
    assert values("throughput")["t"] * values("latency")["t"] / 1000 == pytest.approx(8, rel=0.2)
    assert values("memory")["t"] > 100 and {row["testbed"] for row in exported()} == {"n1"}


def test_time_in_the_queue_does_not_count_but_time_on_the_nodes_does(slurm):
    light_suite('time.sleep(params["s"]); report("latency", 1)', "matrix: {s: [0, 600]}\ntimeout_s: 4")
    write(
        "suite.yaml",
        Path("suite.yaml").read_text().replace("workload: work.py", "command: ['{python}', work.py]")
        + "\nparams: {topology: 2n1c}",
    )
    slurm.start("srun", "--nodelist=n2", "sh", "-c", "while [ ! -e go ]; do sleep 0.1; done; sleep 5")
    wait_for(lambda: slurm.jobs() == ["RUNNING"])
    night = slurm.nightly()
    wait_for(
        lambda: "PENDING" in slurm.jobs() and list(Path(os.environ["XDG_CACHE_HOME"]).rglob("trial.json"))
    )
    write("go", "")
    said = finish(night)
    assert outcomes() == {"toy_0": ("ok", None), "toy_600": ("timeout", "still running after 4 s")}, said
    wait_for(lambda: not slurm.jobs(), 20)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_cancelled_night_cancels_its_job(slurm, number):
    light_suite('open("new", "w").write(str(os.getpid())); os.rename("new", "pid"); time.sleep(600)')
    night = slurm.nightly()
    wait_for(Path("pid").exists)
    night.send_signal(number)
    wait_for(lambda: not slurm.jobs() and not psutil.pid_exists(int(Path("pid").read_text())), 20)
    assert outcomes()["toy"][0] == "missing"


def test_a_trial_gets_its_nodes_cores_and_memory(slurm):
    light_suite(
        """
        job = subprocess.check_output(["scontrol", "show", "job", os.environ["SLURM_JOB_ID"]], text=True)
        step = subprocess.check_output(["scontrol", "show", "step"], text=True)
        json.dump([len(os.sched_getaffinity(0)), job, step], open("got", "w"))
        report("latency", 1)
        """
    )
    said = finish(slurm.nightly())
    assert outcomes() == {"toy": ("ok", None)}, said
    cores, job, step = json.loads(Path("got").read_text())
    assert cores == 2 and "CPUs=2" in step and "mem=3000M" in job
