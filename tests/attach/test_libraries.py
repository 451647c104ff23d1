"""The real training libraries, with tiny models on the CPU, alone and with two ranks."""

from importlib.util import find_spec
from pathlib import Path

import pytest
from scripts import curves, run, steps_begun

from helpers import slow

TORCHRUN = ["{python}", "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
TWO_RANKS = [*TORCHRUN, "--nproc-per-node=2", "train.py"]
ALONE = ["{python}", "train.py"]
# In each script a step takes two batches of four samples on every rank.
TRAINER = """
    import transformers
    config = transformers.GPT2Config(vocab_size=32, n_positions=8, n_embd=8, n_layer=1, n_head=1)
    model = transformers.GPT2LMHeadModel(config)
    model.register_forward_pre_hook(lambda *_: began())
    data = [{"input_ids": torch.arange(8), "labels": torch.arange(8)}] * 512
    arguments = transformers.TrainingArguments(
        "out", per_device_train_batch_size=4, gradient_accumulation_steps=2, max_steps=10**6,
        use_cpu=True, report_to=[],
    )
    transformers.Trainer(model, arguments, train_dataset=data).train()
"""
LIGHTNING = """
    import lightning
    class Net(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.model = model
        def training_step(self, batch):
            began()
            return self.model(batch).sum()
        def configure_optimizers(self):
            return torch.optim.AdamW(self.parameters())
    trainer = lightning.Trainer(
        accelerator="cpu", devices=int(sys.argv[1]), accumulate_grad_batches=2, max_epochs=-1, logger=False
    )
    trainer.fit(Net(), torch.utils.data.DataLoader(torch.ones(512, 4), batch_size=4))
"""
ACCELERATE = """
    import accelerate
    accelerator = accelerate.Accelerator(cpu=True, gradient_accumulation_steps=2)
    loader = torch.utils.data.DataLoader(torch.ones(512, 4), batch_size=4)
    model, optimizer, loader = accelerator.prepare(model, torch.optim.AdamW(model.parameters()), loader)
    for batch in loader:
        with accelerator.accumulate(model):
            began()
            accelerator.backward(model(batch).sum())
            optimizer.step()
            optimizer.zero_grad()
"""
SHARDED = """
    from torch.distributed.device_mesh import init_device_mesh
    from torch.distributed.fsdp import fully_shard
    torch.distributed.init_process_group("gloo")
    fully_shard(model, mesh=init_device_mesh("cpu", (2,)))
    optimizer = torch.optim.AdamW(model.parameters())
    loader = torch.utils.data.DataLoader(torch.ones(512, 4), batch_size=4)
    for number, batch in enumerate(itertools.chain.from_iterable(itertools.repeat(loader))):
        began()
        model(batch).sum().backward()
        if number % 2:
            optimizer.step()
"""


@pytest.mark.parametrize(
    ("library", "script", "command", "ranks"),
    [
        ("transformers", TRAINER, ALONE, 1),
        slow("transformers", TRAINER, TWO_RANKS, 2),
        slow("lightning", LIGHTNING, [*ALONE, "1"], 1),
        ("lightning", LIGHTNING, [*ALONE, "2"], 2),
        ("accelerate", ACCELERATE, TWO_RANKS, 2),
    ],
    ids=["Trainer", "Trainer with two ranks", "Lightning", "Lightning with two ranks", "Accelerate"],
)
def test_a_librarys_loop_is_timed_counted_and_ended_on_every_rank(library, script, command, ranks):
    if not find_spec(library):
        pytest.skip(f"needs {library}")
    env = {"HF_HUB_OFFLINE": "1", "GLOO_SOCKET_IFNAME": "lo"}
    night = run(script, ["latency", "loss"], command=command, steps=12, env=env)
    assert night.status == "ok", night.reason
    assert list(map(len, curves())) == [12]
    assert [steps_begun(path.name) for path in Path().glob("steps*")] in ([24] * ranks, [24 * ranks])
    assert night.figures["throughput"] * night.figures["latency"] / 1000 == pytest.approx(8 * ranks, rel=0.1)
    assert night.counts["operators"] > 10 and (night.counts["collectives"] > 0) == (ranks > 1)
    assert not [*Path().rglob("*.ckpt"), *Path().rglob("*.safetensors")]


def test_sharded_ranks_all_end_at_one_step_once_the_timing_is_precise_enough():
    night = run(SHARDED, command=TWO_RANKS, env={"GLOO_SOCKET_IFNAME": "lo"})
    assert night.status == "ok" and night.counts["collectives"] >= 2
    assert steps_begun("steps0") == steps_begun("steps1") > 20
