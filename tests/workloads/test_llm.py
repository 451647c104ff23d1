"""The `llm` suite: tiny on a CPU, and whole on a GPU."""

import json
import math
import re
from pathlib import Path

import pytest
import torch

import perftrial
from helpers import outcomes, slow, tracker, values, write
from language import llama, plain_pass
from tracker import bundled

FAULTS = {
    "none": "",
    "late_mask": "llama.visible = lambda cache, position, right=llama.visible: right(cache, position + 1)",
    "early_mask": "llama.visible = lambda cache, position, right=llama.visible: right(cache, position - 1)",
    "index": "llama.store = lambda cache, at, *new, right=llama.store: right(cache, (at - 1).abs(), *new)",
}
# One sequence in a CUDA graph stores its keys in a kernel of its own.
FUSED_FAULTS = FAULTS | {
    "index": "from language import kernels as k; k.rotate_and_store = lambda new, turn, at, cache, "
    "right=k.rotate_and_store: right(new, turn, (at - 1).abs(), cache)",
}


def quick_suite(fault=""):
    """The shipped suite with its own limits, measured briefly, and with a fault planted in decoding."""
    write(
        "planted.py",
        f"""
        import sys
        sys.path.append({str(bundled.HARNESS.parent)!r})
        import llm_decode
        from language import llama
        {fault}
        llm_decode.main()
        """,
    )
    text = (bundled.SUITES / "llm.yaml").read_text()
    text = text.replace("workloads/llm_train.py", "builtin:llm_train")
    text = text.replace("workloads/llm_decode.py", "planted.py").replace("new_tokens: 128", "new_tokens: 16")
    brief = "timing: {sample_s: 0.1, warmup_s: 0, measure_s: 0.1}"
    return write("suite.yaml", re.sub(r"timing: {.*?}", brief, text))


def test_the_large_model_has_its_stated_size():
    with torch.device("meta"):
        model = llama.Llama(llama.SHAPES["1b"])
    assert round(sum(each.numel() for each in model.parameters()) / 1e9, 2) == 1.24


def test_the_training_pass_agrees_with_the_plain_one():
    torch.manual_seed(0)
    model, tokens = llama.Llama(llama.SHAPES["tiny"]).double(), torch.randint(1024, (2, 24))
    found = model.logits(model.states(tokens, torch.arange(24)))
    assert torch.allclose(found[1], plain_pass.logits(model, tokens[1], 24), atol=1e-4)


def test_decoding_is_right_and_its_columns_stand_in_their_own_order():
    report = tracker("nightly", "--suite", quick_suite(), "--only", "LLM_tiny_decode_*_b1_*").out
    [name] = outcomes()
    assert 0 < values("max_abs_diff")[name] < 1e-4 and values("throughput")[name] > 0
    assert "| Throughput | First token | Per token | Per token, p99 |" in report


@pytest.mark.parametrize("fault", ["late_mask", slow("early_mask"), slow("index")])
def test_a_wrong_mask_or_cache_index_fails_its_case(fault):
    tracker("nightly", "--suite", quick_suite(FAULTS[fault]), "--only", "LLM_tiny_decode_*_b1_*")
    [(status, reason)] = outcomes().values()
    assert status == "failed" and reason.startswith("broke a limit")


@pytest.mark.slow
def test_sharded_training_learns():
    tracker("nightly", "--suite", quick_suite(), "--only", "LLM_tiny_fsdp_*")
    [loss] = values("loss").values()
    assert loss < math.log(256)  # Knowing only which words the text uses would give that.


@pytest.mark.slow
def test_compiled_training_gives_the_loss_of_eager():
    tracker("nightly", "--suite", quick_suite(), "--only", "LLM_tiny_ddp_*")
    eager, graph = values("loss").values()
    assert graph == pytest.approx(eager, rel=1e-3)


def test_a_digest_covers_a_tensors_values_shape_and_type():
    trial = perftrial.Trial({"output": ".", "device": "cpu"})
    ones = torch.ones(2, 2)
    for output in (ones, ones.T.clone(), ones.flatten(), ones.bfloat16(), ones * 2, torch.tensor(1), "1"):
        trial.digest(output)
    with Path("rank0.jsonl").open() as lines:
        first, *others = (each["value"] for each in map(json.loads, lines) if each["type"] == "digest")
    assert others[0] == first and len(set(others)) == len(others)


@pytest.mark.gpu
def test_the_fused_step_agrees_with_the_plain_pass():
    from language import fused_step

    torch.manual_seed(0)
    model = llama.Llama(llama.SHAPES["tiny"]).cuda().requires_grad_(False)
    for norm in (each for each in model.parameters() if each.dim() == 1):
        norm.uniform_(0.5, 1.5)  # The suite's are all 1, which would hide a norm that is left out.
    tokens, caches = torch.randint(1024, (300,)).cuda(), model.empty_caches(1, 300)
    found = [
        fused_step.logits(model, token.view(1, 1).clone(), torch.tensor([position]).cuda(), caches)
        for position, token in enumerate(tokens)
    ]
    assert torch.allclose(torch.cat(found).double(), plain_pass.logits(model, tokens, 300), atol=1e-3)
    assert all(fused_step.likeliest(each) == each.argmax() for each in found)


@pytest.mark.gpu
@pytest.mark.parametrize("fault", FAULTS)
def test_on_a_gpu_only_the_right_graph_passes(fault):
    write("tracker.yaml", "shared_gpu: true")  # Speed is not judged here, so the tests may run side by side.
    tracker("nightly", "--suite", quick_suite(FUSED_FAULTS[fault]), "--only", "LLM_1b_decode_graph_*_b1_*")
    [(status, reason)] = outcomes().values()
    assert status == "ok" if fault == "none" else reason.startswith("broke a limit"), reason


@pytest.mark.gpu
@pytest.mark.parametrize("task", ["ddp", "fsdp"])
@pytest.mark.parametrize("mode", ["eager", "graph"])
def test_training_on_two_nccl_ranks(task, mode):
    suite = quick_suite()
    write(suite, suite.read_text().replace("1n8g", "1n2g"))
    case = ["--only", f"LLM_1b_{task}_{mode}_*_1n2g", "--set", "size=tiny", "--set", "length=128"]
    [row] = json.loads(tracker("rehearse", "--suite", suite, *case, "--format", "json").out)
    assert row["figures"]["loss"] < math.log(256)
