# MindSpore Lite's `benchmark` tool, on CPU and GPU. Put the tool on PATH and name your own models.
name: mindspore_lite
matrix:
  model: [mobilenet_v2]
  device: [CPU, GPU]
  threads: [1, 2]
exclude:
  - {device: GPU, threads: 1}
case: "{model}_{device}_t{threads}"
table: "MindSpore Lite {device}"
command:
  - benchmark
  - "--modelFile={suite_dir}/{model}.ms"
  - "--device={device}"
  - "--numThreads={threads}"
  - --warmUpLoopCount=3
  - --loopCount=50
needs:
  - program: benchmark
  - {when: {device: GPU}, machine: gpu}
trials: 3
timeout_s: 600
metrics:
  memory:
  latency: {pattern: 'AvgRunTime = (\S+) ms'}
  min_latency: {unit: ms, better: lower, pattern: 'MinRunTime = (\S+) ms'}
  max_latency: {unit: ms, better: lower, pattern: 'MaxRun[Tt]ime = (\S+) ms'}
  prepare: {pattern: 'PrepareTime = (?P<value>\S+) (?P<unit>ms)'}  # converted to seconds
