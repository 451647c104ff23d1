name: resnet50
version: 1
description: ResNet50 v1.5 training speed, from JPEG files. The batch is per rank.
workload: workloads/resnet50.py
case: "ResNet50_{mode}_dlperf_{decode}_{precision}_b{batch}{suffix}_{topology}"
table: "ResNet50 {mode} dlperf"

params:
  image_size: 224
  suffix: ""

matrix:
  mode: [ddp, graph]
  decode: [cpudecode, gpudecode]
  precision: [FP16, FP32]
  topology: [1n1g, 1n8g]

exclude:
  - {mode: ddp, decode: gpudecode}
  - {mode: ddp, precision: FP16}

include:
  - {precision: FP16, batch: 512}
  - {precision: FP32, batch: 256}
  # The same model on 64-pixel crops, for a machine with no GPU.
  - {mode: ddp, decode: cpudecode, precision: FP32, batch: 8, image_size: 64, suffix: _px64, topology: 1n1c}
  - {mode: ddp, decode: cpudecode, precision: FP32, batch: 8, image_size: 64, suffix: _px64, topology: 1n2c}

needs:
  - {when: {topology: [1n1c, 1n2c]}, machine: no_gpu}
  - {when: {mode: graph}, module: triton}
  - {when: {decode: gpudecode}, module: [torchcodec, torchvision]}

data: {name: images, make: workloads/make_images.py}
metrics: [memory, throughput, torch_memory, prepare, input_wait]
trials: 1
timeout_s: 1200
overrides:
  - {when: {topology: [1n1c, 1n2c]}, timing: {warmup_s: 1, measure_s: 3}}

derived:
  - {name: 1n8g/1n1g, metric: throughput, of: {topology: 1n8g}, over: {topology: 1n1g}}
  - {name: graph/ddp, metric: throughput, of: {mode: graph}, over: {mode: ddp}}
  - {name: FP16/FP32, metric: throughput, of: {precision: FP16}, over: {precision: FP32, batch: 256}}
