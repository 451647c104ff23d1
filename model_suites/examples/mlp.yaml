# Your own PyTorch script, timed by the tracker's measuring module.
name: mlp
workload: mlp.py
matrix:
  width: [256, 1024]
case: "mlp_w{width}"
metrics: [memory, latency, throughput]
timing: {warmup_s: 1, measure_s: 2}
