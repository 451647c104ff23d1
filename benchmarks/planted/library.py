"""Fine-tune a Hugging Face decoder with its Trainer. It knows nothing of the tracker."""

from typing import Any

import torch
import transformers

on_gpu = torch.cuda.is_available()
width, layers, batch, length = (768, 8, 16, 1024) if on_gpu else (128, 2, 4, 128)
torch.set_num_threads(1)
config = transformers.LlamaConfig(
    vocab_size=4096,
    hidden_size=width,
    intermediate_size=3 * width,
    num_hidden_layers=layers,
    num_attention_heads=width // 64,
    hidden_act="silu",
    attn_implementation="sdpa",
    use_cache=False,
)
with torch.device("cuda" if on_gpu else "cpu"):
    model = transformers.LlamaForCausalLM(config)
texts = [torch.randint(4096, (length,))] * 100_000


def collate(rows: list[torch.Tensor]) -> dict[str, torch.Tensor]:
    ids = torch.stack(rows)
    return {"input_ids": ids, "labels": ids}


def log(*_: Any, **__: Any) -> None:
    pass


callback = transformers.TrainerCallback()
callback.on_pre_optimizer_step = log
arguments = transformers.TrainingArguments(
    "out",
    per_device_train_batch_size=batch,
    bf16=on_gpu,
    optim="adamw_torch_fused",
    remove_unused_columns=False,
    report_to=[],
)
transformers.Trainer(model, arguments, collate, texts, callbacks=[callback]).train()
