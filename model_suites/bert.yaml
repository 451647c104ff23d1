name: bert
version: 2
description: BERT inference, checked against double precision. `size` may also be large or tiny.
workload: workloads/bert.py
case: "BERT_{size}_{mode}_{precision}_b{batch}_len{length}{suffix}_{topology}"
table: "BERT {size} len{length}"
timed: end_to_end

params: {size: base, density: 1, threads: 1, suffix: ""}

matrix:
  size: [base]
  mode: [eager, graph]
  precision: [FP32, TF32, FP16, BF16]
  batch: [1, 32]
  length: [128, 384, 512]
  topology: [1n1g]

exclude:
  - {precision: [FP32, TF32, BF16], length: [384, 512]}

include:
  # Long enough for sparsity to pay: 4 of 40 blocks.
  - {mode: eager, precision: FP16, batch: 1, length: 5120, topology: 1n1g}
  - {mode: graph, precision: FP16, batch: 1, length: 5120, topology: 1n1g}
  - {mode: eager, precision: FP16, batch: 1, length: 5120, density: 0.1, suffix: _density0.1, topology: 1n1g}
  - {mode: graph, precision: FP16, batch: 1, length: 5120, density: 0.1, suffix: _density0.1, topology: 1n1g}
  - {mode: eager, precision: FP32, batch: 1, length: 128, suffix: _t1, topology: 1n1c}
  - {mode: eager, precision: FP32, batch: 1, length: 128, threads: 2, suffix: _t2, topology: 1n1c}
  # A small model, for a machine with no GPU.
  - {size: tiny, mode: eager, precision: FP32, batch: 1, length: 512, topology: 1n1c}
  - {size: tiny, mode: graph, precision: FP32, batch: 1, length: 512, topology: 1n1c}
  - {size: tiny, mode: eager, precision: FP32, batch: 1, length: 512, density: 0.25, suffix: _density0.25, topology: 1n1c}

needs:
  - {when: {size: tiny}, machine: no_gpu}
  - {when: {size: tiny, mode: graph}, machine: cxx}
  - {when: {density: 0.25}, machine: cxx}
  - {when: {mode: graph, topology: 1n1g}, module: triton}
  - {when: {density: 0.1}, module: triton}

metrics: [memory, throughput, latency, max_abs_diff, cosine, latency_min, latency_mean, latency_max, latency_std,
          latency_p99, prepare, prepare_load, prepare_compile, prepare_warmup]
show: [latency_p99, prepare_load, prepare_compile, prepare_warmup, speed-up]
limits: {max_abs_diff: {max: 0.001}, cosine: {min: 0.99999}}
timeout_s: 900
timing: {measure_s: 4}
overrides:
  - {when: {precision: [TF32, FP16]}, limits: {max_abs_diff: {max: 0.1}, cosine: {min: 0.9999}}}
  - {when: {precision: BF16}, limits: {max_abs_diff: {max: 0.5}, cosine: {min: 0.9995}}}
  - {when: {topology: 1n1c}, timing: {warmup_s: 1, measure_s: 2}}

derived:
  - {name: speed-up, metric: latency, of: {topology: 1n1g}, baseline: "BERT_{size}_eager_FP16_b{batch}_len{length}_1n1g"}
  - {name: speed-up, metric: latency, of: {size: base, topology: 1n1c}, baseline: BERT_base_eager_FP32_b1_len128_t1_1n1c}
  - {name: speed-up, metric: latency, of: {size: tiny}, baseline: BERT_tiny_eager_FP32_b1_len512_1n1c}
