# A script that prints `Sanger Latency: 0.235 ms` once. Replace the command with your own.
name: sanger
matrix:
  length: [128, 512]
  sparsity: [0.5, 0.9]
case: "sanger_len{length}_sparsity{sparsity}"
command:
  ["{python}", "{suite_dir}/attention.py", --length, "{length}", --sparsity, "{sparsity}", --label, Sanger]
trials: 3
timeout_s: 120
metrics:
  latency: {pattern: 'Sanger Latency: (?P<value>\S+) (?P<unit>\w+)'}
