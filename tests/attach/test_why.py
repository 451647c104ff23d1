"""Explanations of a script that the tracker attaches to, and how a change is shared out among reasons."""

import json
import os
from pathlib import Path

import pytest

from helpers import write
from tracker import bundled
from tracker.analysis.explain import kinds, operators
from tracker.config.cases import load_suite
from tracker.config.settings import Settings
from tracker.domain.progress import Progress
from tracker.domain.work import Action, Inside, Profile, Site
from tracker.jobs.parts import Parts
from tracker.measure.traces.files import read_profile
from tracker.report import why_text
from tracker.report.phrases import Phrases

COMPILED = """
import torch
from torch import nn
class Block(nn.Linear):
    def forward(self, x):
        return super().forward(x)
torch.set_num_threads(1)
model = torch.compile(nn.Sequential(Block(256, 256), Block(256, 256)), backend="aot_eager")
optimizer = torch.optim.SGD(model.parameters(), lr=0)
for _ in range(12):
    model(torch.randn(1024, 256)).sum().backward()
    optimizer.step()
"""


def told(before, after, change_ms=10):
    return [
        why_text.explanation(each, Phrases("en"), str) for each in kinds.of_time(before, after, change_ms)
    ]


def profiled(name, script):
    write(f"{name}/train.py", script)
    python = os.environ.get("TEST_PYTHON", "{python}")
    suite = write(f"{name}/suite.yaml", f"name: t\ncommand: ['{python}', train.py]\nmetrics: [latency]")
    parts, folder = Parts(Settings(), Progress()), Path(name).resolve()
    runner = parts.rig.case_runner(parts.recipe.workspace(None), folder)
    runner.measure(load_suite(suite.resolve())[0], profile=folder / "profile")
    return [read_profile(folder / "profile", [folder])]


def test_a_short_compiled_script_is_explained_down_to_its_line():
    before = profiled("before", COMPILED)
    after = profiled("after", COMPILED.replace("forward(x)", "forward(x).sort().values"))
    [first, *_] = told(before, after, change_ms=2)
    assert "aten::sort" in first and "from train.py:5 in Block.forward" in first


@pytest.mark.gpu
def test_a_kernel_that_no_operator_launches_is_explained_on_a_gpu():
    script = """
        import torch
        model = torch.nn.Linear(256, 256).cuda()
        optimizer = torch.optim.SGD(model.parameters(), lr=0)
        for _ in range(40):
            model(torch.ones(64, 256, device="cuda")).sum().backward()
            torch.cuda._sleep(TICKS)
            optimizer.step()
            torch.cuda.synchronize()
        """
    before, after = (profiled(ticks, script.replace("TICKS", ticks)) for ticks in ("1", "20_000_000"))
    assert "spin_kernel, from train.py:" in told(before, after)[0]
    assert "spin_kernel" in operators.grown(before, after, 10)[0].name and "aten::addmm" in after[0].device_ms


def with_an_own_kernel(folder, us):
    """Its events are as an H200's, for a line that launches a kernel through an extension."""

    def event(category, name, start, length, **args):
        return {"cat": category, "name": name, "tid": 1, "ts": start, "dur": length, "args": args}

    events = [
        event("user_annotation", "perftrial.step", 0, 100),
        event("user_annotation", "perftrial.line 0", 1, 40),
        event("cuda_runtime", "cudaLaunchKernel", 2, 10, correlation=1),
        event("kernel", "void fused::(anonymous namespace)::norm<float>(long)", 5, us, correlation=1),
    ]
    for number in range(2, 5):
        events += [
            event("cpu_op", f"aten::op{number}", 15 * number + 15, 10),
            event("cuda_runtime", "cudaLaunchKernel", 15 * number + 16, 5, correlation=number),
            event("kernel", "gemm", 90, 5000, correlation=number),
        ]
    context = {"lines": [["train.py", 7, "step", "fused.norm(x)"]], "settings": {}}
    times = {"step_ms": 15 + us / 1000, "device_ms": {"all": 15 + us / 1000}, "host_ms": {}}
    write(f"{folder}/lines.json", json.dumps({"traceEvents": events}))
    write(f"{folder}/context.json", json.dumps(context | {"modules": [], "compiler": [], "held": []}))
    write(f"{folder}/operators.json", json.dumps(times))
    return [read_profile(Path(folder), [Path(folder)])]


def test_a_kernel_that_no_operator_launches_is_named_with_its_line():
    [text] = told(with_an_own_kernel("before", 100), with_an_own_kernel("after", 10_100))
    assert "ms more a step goes to fused::norm, from train.py:7 in step" in text


def test_the_time_of_such_a_kernel_stands_beside_the_operators(monkeypatch):
    monkeypatch.syspath_prepend(bundled.HARNESS)
    from torch.autograd import DeviceType
    from torch.autograd.profiler_util import FunctionEvent

    import perftrace

    product = FunctionEvent(1, "aten::mm", 1, 0, 10)
    product.append_kernel("gemm", 0, 500)
    kernels = [
        FunctionEvent(0, name, 7, 20, 20 + us, device_type=DeviceType.CUDA)
        for name, us in (("gemm", 500), ("void norm", 30))
    ]
    assert perftrace.own_times([product, *kernels]) == ({"aten::mm": 500, "norm": 30}, {"aten::mm": 10})


TRAIN = Site("train.py", 40, "<module>", "trainer.train()")
LOG = Site("train.py", 7, "log", "print(loss.item())")


def call(name, ms, module="", kind="", site=TRAIN):
    return Action("operators", name, site, ms, inside=Inside(module, kind))


def on_gpu(*actions, **settings):
    step = (*(call("aten::linear", 5, f"layers.{n}.mlp.up", "Linear") for n in range(4)), *actions)
    device_ms = sum(action.ms for action in step)
    return [Profile(device_ms, {"all": device_ms}, {}, steps=(step, step), settings=settings)] * 2


@pytest.mark.parametrize(
    ("modules", "named"),
    [
        (["layers.2.mlp.act"], "layers.2.mlp.act"),
        (["layers.0.mlp.act", "layers.1.mlp.act"], "layers.*.mlp.act"),
        (["layers.0.mlp.act", "layers.1.mlp.gate"], "layers.*.mlp"),
        (["stem.act", "head.act"], "Mish"),
    ],
)
def test_in_a_librarys_model_the_module_that_gained_the_time_is_named(modules, named):
    added = (call("aten::mish", 8 / len(modules), module, "Mish") for module in modules)
    [text] = told(on_gpu(), on_gpu(*added))
    assert text.endswith(f"8 ms, in {named}, from train.py:40 (about 80% of the change)")


def test_a_wait_or_a_setting_is_the_reason_only_if_nothing_else_has_the_time():
    before, wait = on_gpu(threads="1"), Action("host_waits", "aten::item", LOG)
    [text] = told(before, on_gpu(wait, call("aten::sort", 9), threads="2"))
    assert "aten::sort" in text
    assert told(before, on_gpu(wait, call("aten::sort", 1), threads="1")) == [
        "1 new host wait a step (aten::item), from train.py:7 in log"
    ]
    assert told(before, on_gpu(threads="2")) == ["threads went from 1 to 2"]


def test_the_same_call_that_takes_longer_is_named_and_one_that_only_moved_is_not():
    before = on_gpu(call("aten::batch_norm", 2, "stem.norm"), call("aten::sort", 30))
    after = on_gpu(call("aten::batch_norm", 12, "stem.norm"), call("aten::sort", 30, site=LOG))
    [text] = told(before, after)
    assert text.startswith("10 ms more a step goes to aten::batch_norm, in stem.norm, from train.py:40")
