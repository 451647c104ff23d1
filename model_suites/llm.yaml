name: llm
description: A Llama-style model of 1.24 B parameters, in training and in decoding with a key-value cache.
workload: workloads/llm_train.py
case: "LLM_{size}_{task}_{mode}_{precision}_b{batch}_len{length}_{topology}"
table: "LLM {size} {task}"

params: {loss_steps: 20, new_tokens: 128}

matrix:
  size: [1b]
  task: [ddp, fsdp]
  mode: [eager, graph]
  precision: [BF16]
  batch: [4]
  length: [2048]
  topology: [1n1g, 1n8g]

include:
  - {size: 1b, task: decode, mode: eager, precision: BF16, batch: 1, length: 896, topology: 1n1g}
  - {size: 1b, task: decode, mode: graph, precision: BF16, batch: 1, length: 896, topology: 1n1g}
  - {size: 1b, task: decode, mode: eager, precision: BF16, batch: 32, length: 896, topology: 1n1g}
  - {size: 1b, task: decode, mode: graph, precision: BF16, batch: 32, length: 896, topology: 1n1g}
  # A tiny model, for a machine with no GPU.
  - {size: tiny, task: ddp, mode: eager, precision: FP32, batch: 4, length: 128, topology: 1n1c}
  - {size: tiny, task: ddp, mode: graph, precision: FP32, batch: 4, length: 128, topology: 1n1c}
  - {size: tiny, task: fsdp, mode: eager, precision: FP32, batch: 4, length: 128, topology: 1n2c}
  - {size: tiny, task: decode, mode: eager, precision: FP32, batch: 1, length: 64, topology: 1n1c}
  - {size: tiny, task: decode, mode: eager, precision: FP32, batch: 32, length: 64, topology: 1n1c}

needs:
  - {when: {size: tiny}, machine: no_gpu}
  - {when: {size: tiny, mode: graph}, machine: cxx}
  - {when: {size: 1b, mode: graph}, module: triton}

metrics:
  memory:
  throughput: {unit: tokens/s}
  loss:
  peak_share:
  step_energy:
  torch_memory:
  prepare:
timeout_s: 900
timing: {sample_s: 0.5}
overrides:
  - when: {task: decode}
    workload: workloads/llm_decode.py
    metrics:
      memory:
      throughput: {unit: tokens/s}
      ttft: {unit: ms, better: lower}
      tpot: {unit: ms, better: lower}
      tpot_p99: {unit: ms, better: lower, floor: {relative: 0.25}}
      step_energy:
      max_abs_diff:
      cosine:
      prepare:
    limits: {max_abs_diff: {max: 0.001}, cosine: {min: 0.99999}}
  - {when: {task: decode, precision: BF16}, limits: {max_abs_diff: {max: 0.5}, cosine: {min: 0.998}}}
  - {when: {size: tiny}, timing: {sample_s: 0.1, warmup_s: 0.5, measure_s: 1.5}}

derived:
  - {name: 1n8g/1n1g, metric: throughput, of: {topology: 1n8g}, over: {topology: 1n1g}}
  - {name: graph/eager, metric: throughput, of: {mode: graph}, over: {mode: eager}}
