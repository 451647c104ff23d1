name: ops
version: 2
description: Matrix products and attention, each kernel alone, checked against double precision.
workload: workloads/ops.py
case: "{op}_{kernel}_{precision}_{shape}{suffix}_{topology}"
table: "{op} {precision}"
timed: kernel

params: {density: 1, suffix: "", topology: 1n1g}

matrix:
  op: [gemm, attention]
  kernel: [cublas, triton, math, flash, cudnn]
  precision: [FP32, TF32, FP16, BF16]
  shape: [1024x1024x1024, 8192x8192x8192, 4096x3072x768, 32x12x512x64, 2x16x4096x128, 1x16x10240x128]
  topology: [1n1g]

exclude:
  - {op: gemm, kernel: [math, flash, cudnn]}
  - {op: gemm, shape: [32x12x512x64, 2x16x4096x128, 1x16x10240x128]}
  - {op: attention, kernel: [cublas, triton]}
  - {op: attention, shape: [1024x1024x1024, 8192x8192x8192, 4096x3072x768]}
  - {op: attention, precision: [FP32, TF32]}  # flash and cuDNN have only 16-bit kernels
  - {kernel: math, shape: 1x16x10240x128}  # its scores alone take 7 GB

include:
  - {op: attention, kernel: flex, precision: FP16, shape: 1x16x10240x128, density: 0.1, suffix: _density0.1}
  - {op: attention, kernel: flex, precision: BF16, shape: 1x16x10240x128, density: 0.1, suffix: _density0.1}
  # Small shapes, for a machine with no GPU.
  - {op: gemm, kernel: blas, precision: FP32, shape: 256x256x256, topology: 1n1c}
  - {op: gemm, kernel: blas, precision: BF16, shape: 256x256x256, topology: 1n1c}
  - {op: attention, kernel: math, precision: FP32, shape: 1x2x512x64, topology: 1n1c}
  - {op: attention, kernel: flash, precision: FP32, shape: 1x2x512x64, topology: 1n1c}
  - {op: attention, kernel: flex, precision: FP32, shape: 1x2x512x64, density: 0.25, suffix: _density0.25, topology: 1n1c}

needs:
  - {when: {topology: 1n1c}, machine: no_gpu}
  - {when: {kernel: flex, topology: 1n1c}, machine: cxx}
  - {when: {kernel: [triton, flex], topology: 1n1g}, module: triton}

metrics: [latency, tflops, max_abs_diff, cosine, latency_min, latency_max, latency_p99, prepare]
show: [vs vendor]
limits: {max_abs_diff: {max: 0.001}, cosine: {min: 0.99999}}
timeout_s: 600
timing: {warmup_s: 1, measure_s: 2, sample_s: 0.05}
overrides:
  - {when: {precision: [TF32, FP16]}, limits: {max_abs_diff: {max: 0.02}}}
  - {when: {precision: BF16}, limits: {max_abs_diff: {max: 0.1}, cosine: {min: 0.9999}}}

derived:
  - {name: vs vendor, metric: latency, of: {op: gemm}, baseline: "gemm_cublas_{precision}_{shape}_{topology}"}
  - {name: vs vendor, metric: latency, of: {op: attention}, baseline: "attention_cudnn_{precision}_{shape}_{topology}"}
  - {name: vs vendor, metric: latency, of: {op: attention, topology: 1n1c}, baseline: "attention_flash_FP32_{shape}_1n1c"}
