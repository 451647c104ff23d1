"""How long `tracker --help` takes, and what the tracker adds to a trial: python benchmarks/overhead.py

A trial is timed from before its launch until its result is committed and its checkout is put back, in turns
with the very same command run directly. Last comes the memory of a night whose trial floods its log.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tracker import bundled
from tracker.config.settings import Settings
from tracker.domain.progress import Progress
from tracker.domain.results import Revision, Run, Status, Testbed
from tracker.jobs.parts import Parts
from tracker.measure import launch
from tracker.store.database import Database
from tracker.store.recording import Recording


class Setup(NamedTuple):
    script: str
    pairs: int
    params: str = ""
    files: int = 0  # of 100 kB each, in the repository


LITTERS = "open('checkpoint', 'wb').write(bytes(1 << 20)); open('data/0/0', 'ab').write(b'.')"
SETUPS = {
    "a script that only starts": Setup("pass", 30),
    "a torch script": Setup(
        "import perftrial\nperftrial.start().report('latency', 1)", 12, "params: {topology: 1n1c}"
    ),
    "a checkout of 2 GB": Setup("pass", 30, files=20_000),
    "the same, left with a new file and a changed one": Setup(LITTERS, 30, files=20_000),
}
FLOODS = {
    "200 MB of text": "for _ in range(2000): print(f\"{os.environ['KEY']:99}\\n\" * 1000, 'took 1')",
    "200 MB of samples": "for _ in range(200): print('took 10.5\\n' * 10**5)",
}


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def make_repository(folder: Path, script: str, suite: str, files: int = 0) -> None:
    folder.mkdir()
    (folder / "work.py").write_text(script)
    (folder / "suite.yaml").write_text(f"name: s\nworkload: work.py\n{suite}")
    for number in range(files):
        (folder / f"data/{number // 100}").mkdir(parents=True, exist_ok=True)
        (folder / f"data/{number // 100}/{number}").write_bytes(os.urandom(100_000))
    git = ["git", "-c", "user.name=b", "-c", "user.email=b@example.invalid", "-c", "core.compression=0"]
    for words in (["init", "-q"], ["add", "."], ["-c", "gc.auto=0", "commit", "-qm", "Start"]):
        subprocess.run([*git, *words], cwd=folder, check=True)


def compare(folder: Path, name: str, setup: Setup) -> None:
    repo, db = folder / "repo", str(folder / "tracker.db")
    make_repository(repo, setup.script, f"metrics: [memory]\n{setup.params}", setup.files)
    parts = Parts(Settings(cache=folder, repo=repo, suites=[str(repo / "suite.yaml")], db=db), Progress())
    start = time.perf_counter()
    local = parts.source.fetch("HEAD")
    [plan] = parts.builder.plans(local)
    built = parts.builder.build(local, [plan], folder / "log")
    runner = parts.rig.case_runner(built.workspace, folder / "logs")
    ready_s = time.perf_counter() - start
    env = os.environ | launch.ONE_RANK | {"PYTHONPATH": str(bundled.HARNESS)}

    def by_hand() -> None:
        subprocess.run([sys.executable, "work.py"], cwd=repo, env=env, check=True, capture_output=True)

    def tracked(recording: Recording) -> None:
        [result], trials = runner.measure(plan)
        if result.status is not Status.OK:
            sys.exit(str(result.reason))
        recording.save(result, trials=trials)

    direct, added = [], []
    with Database.open(db, create=True) as database:
        for _ in range(setup.pairs):
            recording = Recording.begin(database, Run(date.today(), Revision("x"), Testbed("x")), again=True)
            direct.append(seconds(by_hand))
            added.append(seconds(lambda: tracked(recording)) - direct[-1])  # noqa: B023 (called at once)
    print(
        f"{name}: {median(direct):.3f} s by hand; the tracker adds {median(added):+.3f} s "
        f"({setup.pairs} pairs), and {ready_s:.1f} s once for the commit"
    )


def flood(folder: Path, name: str, script: str) -> None:
    repo = folder / "repo"
    make_repository(repo, f"import os\n{script}", "metrics: {latency: {pattern: 'took ([0-9.]+)'}}")
    command = ["tracker", "nightly", "--repo", str(repo), "--suite", str(repo / "suite.yaml")]
    env = os.environ | {
        "TRACKER_DB": str(folder / "t.db"),
        "TRACKER_CACHE": str(folder),
        "KEY": "MadeUpx9Qz7Lm",
    }
    start = time.perf_counter()
    night = subprocess.Popen([sys.executable, "-m", *command], env=env, stdout=subprocess.DEVNULL)
    _, _, used = os.wait4(night.pid, 0)
    print(f"{name}: {time.perf_counter() - start:.1f} s, {used.ru_maxrss * 1024 / 1e6:.0f} MB at most")


def main() -> None:
    for name, script in FLOODS.items():  # first, since a child's peak starts from this process's size
        with tempfile.TemporaryDirectory() as folder:
            flood(Path(folder), name, script)
    command = [str(Path(sys.executable).with_name("tracker")), "--help"]
    times = [seconds(lambda: subprocess.run(command, check=True, capture_output=True)) for _ in range(30)]
    print(f"tracker --help: {median(times):.3f} s (median of {len(times)})")
    for name, setup in SETUPS.items():
        with tempfile.TemporaryDirectory() as folder:
            compare(Path(folder), name, setup)


if __name__ == "__main__":
    main()
