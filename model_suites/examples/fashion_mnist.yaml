# The built-in training workload on a small data set: `apt install dataset-fashion-mnist`, then
# tracker train --suite model_suites/examples/fashion_mnist.yaml
name: fashion_mnist
workload: builtin:resnet50_train
case: "ResNet50_{mode}_fashion_{decode}_{precision}_b{batch}_{topology}"
params: {batch: 256, image_size: 64, epochs: 6, least_area: 0.8, val_share: 1, topology: 1n1g}
matrix:
  mode: [ddp, graph]
include:
  - {mode: ddp, decode: cpudecode, precision: FP32}
  - {mode: graph, decode: gpudecode, precision: FP16}
data: {name: fashion_mnist, make: fashion_mnist.py}
metrics: [memory, throughput, top1]
long: true
timeout_s: 3600
