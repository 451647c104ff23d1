name: resnet50
version: 3
description: ResNet50 v1.5 training speed and accuracy, from JPEG files. The batch is per rank.
workload: workloads/resnet50.py
case: "ResNet50_{mode}_{kind}_{decode}_{precision}_b{batch}{suffix}_{topology}"
table: "ResNet50 {mode} {kind}"
timed: step_with_input

params:
  kind: dlperf
  image_size: 224
  suffix: ""

matrix:
  kind: [dlperf]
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
  - {kind: train, mode: ddp, decode: cpudecode, precision: FP32, batch: 192, topology: 1n4g}
  - {kind: train, mode: ddp, decode: cpudecode, precision: FP32, batch: 192, topology: 1n8g}
  - {kind: train, mode: graph, decode: gpudecode, precision: FP16, batch: 192, topology: 1n4g}
  - {kind: train, mode: graph, decode: gpudecode, precision: FP16, batch: 192, topology: 1n8g}
  # The same model on 64-pixel crops, for a machine with no GPU.
  - {mode: ddp, decode: cpudecode, precision: FP32, batch: 8, image_size: 64, suffix: _px64, topology: 1n1c}
  - {mode: ddp, decode: cpudecode, precision: FP32, batch: 8, image_size: 64, suffix: _px64, topology: 1n2c}

needs:
  - {when: {topology: [1n1c, 1n2c]}, machine: no_gpu}
  - {when: {mode: graph}, module: triton}
  - {when: {decode: gpudecode}, module: [torchcodec, torchvision]}

data: {name: images, make: workloads/make_images.py}
metrics: [memory, throughput, loss, torch_memory, prepare, input_wait]
trials: 1
timeout_s: 1200
overrides:
  - {when: {topology: [1n1c, 1n2c]}, steps: 10, timing: {warmup_s: 1, measure_s: 3}}
  - when: {kind: train}
    workload: workloads/resnet50_train.py
    data: {name: imagenet}
    metrics: [memory, throughput, top1, torch_memory, input_wait]
    days: [sat]
    long: true
    timeout_s: 432000

derived:
  - {name: 1n8g/1n1g, metric: throughput, of: {topology: 1n8g}, over: {topology: 1n1g}}
  - {name: graph/ddp, metric: throughput, of: {mode: graph}, over: {mode: ddp}}
  - {name: FP16/FP32, metric: throughput, of: {precision: FP16}, over: {precision: FP32, batch: 256}}
