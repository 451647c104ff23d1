"""The loss of a real training: recording it, and finding where two trainings part."""

import json
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from scripts import curves, run

import loss_faults
from helpers import ROOT, Repo, slow, tracker, write
from histories import incidents
from tracker.analysis import divergence
from tracker.domain.outputs import Tolerance
from tracker.measure import probes
from tracker.report import json_fields, output_text
from tracker.report.phrases import Phrases


def test_a_steps_loss_is_the_sum_of_its_unscaled_parts_and_an_unseeded_script_repeats():
    night = run(
        """
        import random, numpy
        from torch.utils.checkpoint import checkpoint
        optimizers = [torch.optim.SGD(each.parameters(), lr=0.01) for each in model]
        scaler, own = torch.amp.GradScaler("cpu"), open("own", "a", buffering=1)
        while True:
            total = 0
            for _ in range(2):
                noise = torch.randn(4, requires_grad=True) + random.random() + numpy.random.rand()
                loss = checkpoint(model, x + noise, use_reentrant=True).square().mean()
                scaler.scale(loss).backward()
                total += loss.detach()
            print(total.item(), file=own)
            for optimizer in optimizers:
                scaler.step(optimizer)
                optimizer.zero_grad()
            scaler.update()
        """,
        metrics=["latency", "loss"],
        trials=2,
        counts=False,
        timing={"warmup_s": 0, "measure_s": 1e-9, "sample_s": 1e-9},
    )
    [curve] = curves()
    own = list(map(float, Path("own").read_text().split()))
    assert curve == pytest.approx(own[:30], rel=1e-7) and night.figures["loss"] == own[29]


CAPTURED = """
optimizer = torch.optim.Adam(model.parameters(), lr=0.01, capturable=True)
with torch.cuda.stream(torch.cuda.Stream()):
    for _ in range(3):
        step()
torch.cuda.synchronize()
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    loss = step()
while True:
    graph.replay()
    print(loss.item(), file=own)
"""
COMPILED = """
optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
model = torch.compile(model, mode="reduce-overhead")
while True:
    print(step().item(), file=own)
"""


@pytest.mark.gpu
@pytest.mark.parametrize("loop", [CAPTURED, COMPILED], ids=["captured", "compiled"])
def test_each_replay_of_a_cuda_graph_has_its_own_loss(loop):
    start = """
        model, x, own = model.cuda(), x.cuda(), open("own", "w", buffering=1)
        def step():
            optimizer.zero_grad()
            loss = (model(x) - 5).square().mean()
            loss.backward()
            optimizer.step()
            return loss.detach()
        """
    run(textwrap.dedent(start) + loop, metrics=["latency", "loss"], steps=20)
    [curve] = curves()
    own = list(map(float, Path("own").read_text().split()))
    assert len(set(curve)) == 20 and curve[:19] == pytest.approx(own[:19], rel=1e-7)


def test_a_workloads_curve_is_what_its_step_returns():
    write(
        "work.py",
        """
        import perftrial, torch
        loss = torch.zeros(())
        perftrial.start().measure(lambda: loss.add_(1))  # One tensor has them all, as in a CUDA graph.
        """,
    )
    timing = "timing: {warmup_s: 0, measure_s: 1.0e-9, sample_s: 1.0e-9}"
    write("suite.yaml", f"name: net\nworkload: work.py\nmetrics: [loss]\nsteps: 40\ncounts: false\n{timing}")
    tracker("nightly", "--suite", "suite.yaml")
    assert curves() == [list(range(1, 41))]


@pytest.mark.parametrize(
    ("loss", "optional", "reason"),
    [
        slow("(model(x).sum() / (4 - number)).backward()", False, "inf at step 5"),
        slow("pass", False, "no call of `backward`"),
        slow("pass", True, None),
    ],
)
def test_a_loss_that_is_not_finite_or_not_there_fails_the_case(loss, optional, reason):
    script = f"sgd = torch.optim.SGD(model.parameters(), lr=0)\nfor number in range(9): {loss}; sgd.step()"
    night = run(script, {"latency": None, "loss": {"optional": optional}}, steps=6, counts=False)
    assert reason in night.reason if reason else night.status == "ok"


# One Python imports torch, which takes seconds. Its children then each probe a script, as a trial's would.
PROBING = """
import os, runpy, sys, torch, torch._dynamo
from pathlib import Path
from perfattach import probe, steps
from perfattach.session import Orders, Session
for script in map(Path, sys.argv[1:]):
    if not os.fork():
        torch.manual_seed(0)
        recorder = probe.Probe(script.parent, 1, 3, 3, kept="")
        recorder.end_the_script = lambda: os._exit(0)
        trial = {"output": script.parent}
        session = Session(Orders(script.parent, trial, [], None, None, None, False, False, False), recorder)
        recorder.watch()
        steps.Optimisers(session, steps.Modules(session, lambda *_: None))
        runpy.run_path(script)
    os.wait()
"""


def test_planted_faults_are_placed(monkeypatch):
    faults = {name: each for name, each in loss_faults.FAULTS.items() if not {"ranks", "also"} & each.keys()}
    texts = {"plain": loss_faults.SCRIPT} | {
        name: loss_faults.with_fault(each) for name, each in faults.items()
    }
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "model_suites/workloads/harness"))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    scripts = [write(f"{name}/train.py", text) for name, text in texts.items()]
    subprocess.run([sys.executable, "-c", PROBING, *scripts], check=True)
    old, told = probes.read(Path("plain")), {}
    for name, fault in faults.items():
        new = probes.read(Path(name))
        step = divergence.first_step(old, new, None, Tolerance())
        found, _ = divergence.first_place([old], [new], step, is_exact=True)
        assert fault["diverges"].items() <= json_fields.of_divergence(found).items(), name
        told[name] = output_text.divergence(found, Phrases("en"))
    assert "in the code of `blocks.0.attn` that leads to `blocks.0.attn.out`" in told["dropped_mask"]


# The second probe, which is the culprit's first, has another last bit in a gradient of its first step.
FLIPPING = """
if torch._dynamo.eval_frame._stance.stance == "force_eager":
    with open(os.environ["PROBES"], "a") as file:
        if file.tell() == 1:
            model.words.weight.register_hook(lambda gradient: gradient * (1 + 1e-4 * (step == 0)))
        file.write(".")
for step in range(STEPS):"""


def test_a_night_finds_a_fault_and_says_where_though_one_probe_differs_by_chance(monkeypatch):
    monkeypatch.setenv("PROBES", str(write("probes", "").resolve()))
    monkeypatch.setattr(
        loss_faults, "SCRIPT", loss_faults.SCRIPT.replace("\nfor step in range(STEPS):", FLIPPING)
    )
    fault, project = loss_faults.FAULTS["lost_zero_grad"], Repo("project")
    suite = json.loads(loss_faults.suite(fault)) | {"steps": 8}
    project.commit(files={"train.py": loss_faults.SCRIPT, "suite.yaml": json.dumps(suite)})
    write("tracker.yaml", "{repo: project, suites: project/suite.yaml}")
    tracker("nightly", "--date", "2026-03-01")
    culprit = project.commit(files={"train.py": loss_faults.with_fault(fault)})
    report = tracker("nightly", "--date", "2026-03-02").out
    assert (
        "It parts at step 3, and what differs first is the gradient of `head.bias` in step 2 (cosine"
        in report
    )
    assert len(Path("probes").read_text()) == 6
    [found] = incidents()
    assert found["culprit"] == culprit and fault["diverges"].items() <= found["diverges"].items()
    assert 0.5 < found["diverges"]["cosine"] < 0.99
    assert found["diverges"]["max_abs_diff"] == pytest.approx(0.02065, rel=0.01)
