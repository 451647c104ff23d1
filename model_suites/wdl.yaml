name: wdl
version: 3
description: Wide & Deep training speed on Criteo-shaped data. The batch is global, split over the ranks.
workload: workloads/wdl.py
case: "WDL_{mode}_dlperf_vs{vocab}_devs{embedding}_hun{hidden_layers}_b{batch}_{topology}"
table: "WDL {mode} dlperf"
timed: step

params:
  vocab: 2322444
  embedding: 16
  hidden_layers: 2
  precision: FP32

matrix:
  mode: [ddp, graph]
  batch: [512, 65536, 131072]
  topology: [1n1g, 1n8g]

include:
  # The same model with a small vocabulary, for a machine with no GPU.
  - {mode: ddp, vocab: 100000, batch: 512, topology: 1n1c}
  - {mode: ddp, vocab: 100000, batch: 512, topology: 1n2c}
  - {mode: graph, vocab: 100000, batch: 512, topology: 1n1c}

needs:
  - {when: {topology: [1n1c, 1n2c]}, machine: no_gpu}
  - {when: {mode: graph, topology: 1n1c}, machine: cxx}
  - {when: {mode: graph, topology: [1n1g, 1n8g]}, module: triton}

metrics: [memory, latency, loss, torch_memory, prepare]
trials: 1
timeout_s: 900
overrides:
  - {when: {topology: [1n1c, 1n2c]}, timing: {warmup_s: 1, measure_s: 3}}

derived:
  - {name: 1n8g/1n1g, metric: latency, of: {topology: 1n8g}, over: {topology: 1n1g}}
  - {name: graph/ddp, metric: latency, of: {mode: graph}, over: {mode: ddp}}
