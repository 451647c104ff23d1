# The built-in ResNet50 in all four precisions:  tracker nightly --suite precisions.yaml
name: precisions
workload: builtin:resnet50
case: "ResNet50_{mode}_precisions_{decode}_{precision}_b{batch}_{topology}"
table: "ResNet50 {mode} precisions"
params: {mode: graph, decode: gpudecode, batch: 256, image_size: 224, topology: 1n1g}
matrix:
  precision: [FP32, TF32, FP16, BF16]
data: {name: images, make: "builtin:make_images"}
metrics: [memory, throughput, torch_memory, prepare, input_wait]
