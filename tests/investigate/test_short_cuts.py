"""What a search's trials may take from each other, and when they may stop early."""

import json
from pathlib import Path

import pytest

from helpers import Repo, light_suite, tracker, write
from tracker.analysis.step_times import StepTimes
from tracker.domain.findings import Variant
from tracker.domain.results import Sample, Status, Trial
from tracker.investigate.compile_caches import CompileCaches

# It compiles as Inductor does, and notes what it found. Its slowdown begins with the block ONSET.
WORK = """
cache, level = os.environ["TORCHINDUCTOR_CACHE_DIR"], float(open("level").read())
found = {name: os.path.exists(f"{cache}/{name}") for name in ("ab/kernel.so", "fxgraph/graph")}
for name in found:
    os.makedirs(os.path.dirname(f"{cache}/{name}"), exist_ok=True)
    open(f"{cache}/{name}", "w")
note = [os.getcwd(), *found.values(), spec["tolerance"] > 0]
open(NOTES, "a").write(json.dumps(note) + "\\n" if not spec["profile"] else "")
for block in range(5 if spec["tolerance"] else 30):
    report("latency", level if block >= ONSET else 10)
report("compile_time", 1 if found["ab/kernel.so"] else level)
"""


def search(metric, onset=0):
    """For each trial: whether its commit was new, it found kernels, it found graphs, and it may stop."""
    repo, body = Repo("project"), WORK.replace("NOTES", repr(str(Path("notes").resolve())))
    metrics = "{latency: {}, compile_time: {unit: s, better: lower}}"
    light_suite(body.replace("ONSET", str(onset)), folder="project", metrics=metrics)
    shas = [repo.commit(files={"level": level}) for level in ("10", "20")]
    write("tracker.yaml", "{repo: project, suites: project/suite.yaml}")
    flags = ["--only", "toy", "--metric", metric, "--good", shas[0], "--bad", shas[-1], "--format", "json"]
    answer = json.loads(tracker("bisect", *flags).out)
    folders, *columns = zip(*map(json.loads, Path("notes").read_text().splitlines()), strict=True)
    assert (answer["culprit"], len(answer["trials"])) == (shas[1], len(folders))
    return [folder not in folders[:number] for number, folder in enumerate(folders)], *map(list, columns)


def test_a_search_for_a_step_time_compiles_each_kernel_once_and_each_commits_graphs_anew():
    is_new, kernels, graphs, stops_early = search("latency")
    assert kernels == [False] + [True] * (len(kernels) - 1)
    assert graphs == [not each for each in is_new]
    assert stops_early == [False, False] + [True] * (len(kernels) - 2)


def test_a_search_for_a_compile_time_compiles_in_every_trial():
    _, *short_cuts = search("compile_time")
    assert not any(map(any, short_cuts))


def test_no_trial_stops_before_a_slowdown_that_begins_late():
    assert not any(search("latency", onset=8)[-1])


@pytest.mark.parametrize(("toolchain", "may_share"), [("another torch", True), ("torch", False)])
def test_kernels_stay_apart_for_other_packages_and_for_other_questions(tmp_path, toolchain, may_share):
    caches = CompileCaches(tmp_path)
    with caches.lent(Variant("a"), "net", "torch", True) as folder:
        write(folder / "triton/HASH/kernel.cubin", "")
        write(folder / "vllm/graph", "")
    with caches.lent(Variant("b"), "net", toolchain, may_share) as folder:
        assert not list(folder.rglob("*"))
    with caches.lent(Variant("c"), "net", "torch", True) as folder:
        assert [each.name for each in folder.rglob("*") if each.is_file()] == ["kernel.cubin"]


@pytest.mark.parametrize(
    ("samples", "recompilations", "is_warm"), [(10, 1, True), (1, 0, False), (10, 8, False)]
)
def test_a_time_that_may_hold_compiling_is_not_of_warm_steps(samples, recompilations, is_warm):
    steps, counts = StepTimes(), {"recompilations": recompilations}
    steps.add("a", Trial(Status.OK, samples=(Sample("latency", 5),) * samples, counts=counts), is_whole=True)
    assert steps.is_of_warm_steps("latency") == steps.is_of_warm_steps("latency_p99") == is_warm
    assert not any(map(steps.is_of_warm_steps, ("prepare_compile", "latency_first", "ttft")))


# This torch notes whether garbage is collected while it is imported. The cycle is freed only by a collection.
COLLECTING = """
import gc, torch
class Cycle:
    def __del__(self, write=os.write, notes=os.open(NOTES, os.O_WRONLY | os.O_APPEND | os.O_CREAT)):
        write(notes, b"collected at the end\\n")
cycle = Cycle()
cycle.own = cycle
print(bool(spec["tolerance"]), torch.was_collecting, gc.isenabled(), file=open(NOTES, "a"), flush=True)
for block in range(5):
    report("latency", float(open("level").read()))
"""


def test_a_short_trial_collects_garbage_during_its_steps_and_not_during_torchs_import_or_its_end():
    repo, notes = Repo("project"), Path("notes").resolve()
    light_suite(COLLECTING.replace("NOTES", repr(str(notes))), folder="project")
    write("project/torch.py", "import gc; was_collecting = gc.isenabled()")
    good, bad = (repo.commit(files={"level": level}) for level in ("10", "20"))
    write("tracker.yaml", "{repo: project, suites: project/suite.yaml}")
    tracker("bisect", "--only", "toy", "--metric", "latency", "--good", good, "--bad", bad)
    whole, short = ["False True True", "collected at the end"], ["True False True"]
    assert notes.read_text().splitlines()[:6] == 2 * whole + 2 * short


def test_timing_ends_once_the_step_is_known_to_within_the_tolerance():
    from perftrial import Schedule, Timing

    def blocks(tolerance):
        schedule = Schedule(Timing(warmup_s=0), tolerance=tolerance)
        for number in range(100):
            schedule.add(0.25 * (1 + 0.02 * (number % 3)))
            if schedule.is_enough():
                return len(schedule.times)

    assert blocks(0.05) == 5 and blocks(0.001) == blocks(0) > 30
