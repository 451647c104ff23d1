# One FP16 matrix product, written three ways. It needs a GPU of compute capability 8.0 or later.
name: cuda_gemm
matrix:
  kernel: [cublas, naive, wmma, mma]
  size: [1024, 4096]
case: "gemm_{kernel}_{size}"
command: [./gemm, "{kernel}", "{size}"]
needs: [{machine: gpu}]
timed: kernel
timeout_s: 300
metrics:
  latency: {pattern: 'latency (\S+) ms', skip: 3}
  tflops: {pattern: 'ms, (\S+) TFLOP/s', skip: 3}
  max_abs_diff: {pattern: 'max_abs_diff (\S+)'}
  cosine: {pattern: 'cosine (\S+)'}
limits: {max_abs_diff: {max: 0.01}, cosine: {min: 0.99999}}
derived:
  - {name: vs cuBLAS, metric: latency, baseline: "gemm_cublas_{size}"}
show: [vs cuBLAS]
