"""A script is measured as it is. Each step sleeps, so only a lower bound on its time is certain."""

import sys
from pathlib import Path

import psutil
import pytest
from scripts import measure, run, steps_begun

from helpers import slow, tracker, write
from perfattach.timer import Block, Step

LOOP = """
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for number in NUMBERS:
    began()
    model(x).sum().backward()
    time.sleep(0.01)
    optimizer.step()
    print("took 7 ms")
open("model.pt", "w")
"""
FOR_EVER = LOOP.replace("NUMBERS", "itertools.count()")


def test_an_endless_loop_gets_all_that_a_workload_gets_and_is_ended_before_it_saves():
    write("site/sitecustomize.py", "import os; os.environ['OWN_SITE'] = 'ran'")
    write("run.sh", f"{sys.executable} train.py && touch uploaded")
    night = run(
        """
        import atexit
        assert os.environ["OWN_SITE"] == "ran"
        atexit.register(began, "tidied")
        open("pid", "w").write(str(os.getpid()))
        loader = torch.utils.data.DataLoader(torch.ones(4096, 4), batch_size=8, num_workers=1)
        optimizer = torch.optim.AdamW(model.parameters())
        try:
            for number, batch in enumerate(itertools.chain.from_iterable(itertools.repeat(loader))):
                model(batch).sum().backward()
                time.sleep(0.01)
                if number % 2:
                    optimizer.step()
        finally:
            open("model.pt", "w")
        """,
        command=["sh", "run.sh"],
        env={"PYTHONPATH": "site"},
    )
    figures = night.figures
    assert set(figures) == {"latency", "memory", "throughput", "prepare", "input_wait"}
    assert figures["latency"] >= 20 and figures["memory"] > 100
    assert figures["throughput"] * figures["latency"] / 1000 == pytest.approx(16, rel=0.1)
    assert night.counts["operators"] > 10 and night.counts["graph_breaks"] == 0
    assert steps_begun("tidied") == 1 and not psutil.pid_exists(int(Path("pid").read_text()))
    assert not Path("model.pt").exists() and not Path("uploaded").exists()


def test_a_round_of_two_optimisers_is_one_step_also_when_the_scaler_skips_it():
    night = run(
        """
        class Inherited(torch.optim.SGD):
            def step(self):
                super().step()

        with torch.no_grad():  # An evaluation before training is no inference.
            for _ in range(20):
                model(x)
        optimizers = torch.optim.SGD(model[0].parameters(), lr=0), Inherited(model[1].parameters(), lr=0)
        scaler = torch.amp.GradScaler("cpu")
        for number in itertools.count():
            began()
            model.zero_grad()
            scaler.scale(model(x).sum() * (float("inf") if number in (2, 3) else 1)).backward()
            for optimizer in optimizers:
                time.sleep(0.01)
                scaler.step(optimizer)
            scaler.update()
        """,
        steps=12,
        params={"batch": 8},
        batch_size="{batch}",
    )
    assert steps_begun() == 12 and night.figures["latency"] >= 20 and night.counts["operators"] > 10
    assert night.figures["throughput"] * night.figures["latency"] / 1000 == pytest.approx(8, rel=0.1)


def test_a_script_that_ends_by_itself_is_timed_as_far_as_it_goes_and_counted_in_a_second_launch():
    night = run(LOOP.replace("NUMBERS", "range(6)"), timing={}, trials=2)
    assert night.figures["latency"] >= 10 and night.counts["operators"] > 5
    assert Path("model.pt").exists() and steps_begun() == 6 + 5 + 6


def test_a_suite_with_patterns_keeps_its_figures_and_gains_counts():
    script = "began('attached' if 'perfattach' in sys.modules else 'alone')" + LOOP.replace(
        "NUMBERS", "range(30)"
    )
    night = run(script, {"latency": {"pattern": r"took (\d+) ms"}}, limits={"operators": {"min": 5}})
    assert night.figures == {"latency": 7} and night.counts["operators"] > 5
    assert (steps_begun("alone"), steps_begun("attached"), steps_begun()) == (1, 1, 30 + 5)


def test_with_no_optimiser_a_call_of_the_outermost_module_is_a_step():
    night = run(
        """
        while True:
            began()
            time.sleep(0.01)
            nn.MSELoss()(model(nn.Identity()(x)), x[:, :1])
        """,
        steps=10,
    )
    assert steps_begun() == 10 and night.figures["latency"] >= 10 and night.counts["operators"] >= 3


@pytest.mark.parametrize("first_evaluations", [0, slow(5)])
def test_a_script_that_updates_its_weights_by_hand_is_timed_by_its_training_calls(first_evaluations):
    night = run(
        f"""
        def evaluate(batches):
            with torch.no_grad():
                for _ in range(batches):
                    model(x)
        evaluate({first_evaluations})
        for step in itertools.count(1):
            began()
            time.sleep(0.01)
            model(x).sum().backward()
            if step % 4 == 0:
                evaluate(20)
        """,
        steps=20,
    )
    assert steps_begun() == 20 and night.figures["latency"] >= 10


@pytest.mark.parametrize("name", ["train:Solver.advance", slow("library:advance")])
def test_the_suite_can_name_the_function_that_takes_a_step(name):
    write("library.py", "import time\ndef advance(x): time.sleep(0.01); return x @ x.T")
    script = """
        from library import advance
        class Solver:
            def advance(self):
                began()
                return advance(x)
        while True:
            Solver().advance()
        """
    night = run(script, step=name, steps=9)
    assert steps_begun() == 9 and night.figures["latency"] >= 10 and night.counts["operators"] == 2


@pytest.mark.parametrize(
    ("script", "keys", "words"),
    [
        ("x @ x.T", {}, "no step was seen; set `step: module:function`"),
        ("", {"command": ["true"]}, "no Python of it was seen to import torch"),
        slow("", {"step": "train:missing"}, "no call of train:missing was seen"),
        slow("time.sleep(99)", {"timeout_s": 20}, "no step was seen in 20 s"),
        slow(LOOP.replace("NUMBERS", "range(2)"), {}, "too few steps"),
        slow(FOR_EVER, {"metrics": ["throughput"]}, "set `batch_size`"),
        slow(FOR_EVER.replace("began()", "assert number < 4, 'it broke'"), {}, "AssertionError: it broke"),
    ],
    ids=["none", "no torch", "wrong name", "hangs", "too few", "no batch", "crash"],
)
def test_a_case_with_nothing_to_time_fails_and_says_what_to_try(script, keys, words):
    night = run(script, **keys)
    assert night.status != "ok" and words in night.reason


def test_a_command_that_uses_perftrial_is_left_to_measure_itself():
    night = run(
        LOOP.replace("NUMBERS", "range(9)") + "import perftrial; perftrial.start().report('latency', 3)",
        steps=5,
    )
    assert night.figures["latency"] == 3 and steps_begun() == 9


def test_a_script_that_fails_under_the_profiler_keeps_its_figures():
    night = run(FOR_EVER.replace("began()", "assert not torch.autograd._profiler_enabled()"), steps=9)
    assert night.status == "ok" and night.figures["latency"] >= 10 and not night.counts


COMPILED = """
    from torch._dynamo.utils import counters
    class Net(nn.Module):
        def forward(self, x):
            return self.inner(x)
    net = Net()
    net.inner = model
    fast = torch.compile(net, backend="eager")
    HOW
    for number in range(8):
        step()
    seen = counters["graph_break"].total(), counters["stats"]["unique_graphs"], counters["frames"]["total"]
    open("compiled", "a").write(f"{seen}\\n")
"""


@pytest.mark.parametrize(
    "how",
    [
        "optimizer = torch.optim.Adam(model.parameters()); "
        "step = torch.compile(lambda: (model(x).sum().backward(), optimizer.step()), backend='eager')",
        slow(
            "update = torch.compile(torch.optim.Adam(model.parameters()).step, backend='eager'); "
            "step = lambda: (fast(x).sum().backward(), update())"
        ),
        slow("step = lambda: fast(x)"),
    ],
    ids=["whole step", "model and optimiser", "inference"],
)
def test_the_compiler_does_just_what_it_does_without_the_tracker(how):
    script = COMPILED.replace("HOW", how)
    assert (
        run(script, {"latency": None, "loss": {"optional": True}}, counts=False, timing={}).figures["latency"]
        > 0
    )
    measure(["memory"], name="alone")
    attached, alone = Path("compiled").read_text().splitlines()
    assert attached == alone


def test_the_typical_step_leaves_out_an_evaluation_and_shares_out_the_waits_for_input():
    usual = [Step(batches=1, samples=8, seconds=1 + wait, waited_s=wait) for wait in (0, 0, 0, 8)]
    evaluating = Step(batches=50, samples=400, seconds=90, waited_s=30)
    assert Block.of([*usual, evaluating]) == Block(seconds=3, waited_s=2, samples=8, ended_at=0)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("steps: 1", "suite.yaml:4: steps"),
        ("step: train.py", "Write MODULE:FUNCTION"),
        ("batch_size: many", "Write a whole number"),
        ("steps: 9\nresults: out.json", "only for a script that the tracker attaches to"),
    ],
)
def test_a_wrong_key_is_refused(keys, words):
    write("suite.yaml", f"name: net\ncommand: [python]\nmetrics: [latency]\n{keys}")
    assert words in tracker("plan", "--suite", "suite.yaml", code=2).err


@pytest.mark.gpu
def test_each_replay_of_a_captured_step_is_a_step_and_nothing_makes_the_host_wait():
    night = run(
        """
        model, x = model.cuda(), x.cuda()
        optimizer = torch.optim.Adam(model.parameters(), capturable=True)
        def step():
            model(x).sum().backward()
            torch.cuda._sleep(10_000_000)
            optimizer.step()
        with torch.cuda.stream(torch.cuda.Stream()):
            for _ in range(4):
                step()
        torch.cuda.synchronize()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            step()
        while True:
            began()
            graph.replay()
        """,
        steps=40,
    )
    assert steps_begun() == 40 and night.figures["latency"] > 3 and night.figures["torch_memory"] > 0
    assert night.counts["kernels"] > 5 and night.counts["host_waits"] == 0
