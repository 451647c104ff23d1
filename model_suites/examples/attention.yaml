# A script that prints `mean: 0.2886, std: 0.0031` (milliseconds) after each round.
name: attention
matrix:
  length: [128, 512]
  sparsity: [0.5, 0.9]
case: "attention_len{length}_sparsity{sparsity}"
command: ["{python}", "{suite_dir}/attention.py", --length, "{length}", --sparsity, "{sparsity}"]
timeout_s: 120
metrics:
  memory:
  latency: {pattern: 'mean: ([^,]+), std:', skip: 1}  # the first round is warm-up
