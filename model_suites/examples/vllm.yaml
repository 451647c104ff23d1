# Serve a model with vLLM, and load it with vLLM's own benchmark. The three cases share one server.
# This is tested with a stand-in that takes the same flags. vLLM itself is untried.
name: vllm
case: "vllm_c{concurrency}"
params:
  model: Qwen/Qwen2.5-1.5B-Instruct
  topology: 1n1g
  # Left alone, vLLM fills most of the card with its KV cache, and `memory` would never move.
  # 64 requests of 1,152 tokens take about half of these 4 GiB with this model.
  kv_cache_bytes: 4294967296
matrix:
  concurrency: [1, 16, 64]
needs: [{program: vllm}]

server:
  # With a prefix cache, a later case would find the prompts of an earlier one.
  command: [vllm, serve, "{model}", --host, 127.0.0.1, --port, "{port}", --no-enable-prefix-caching,
            --kv-cache-memory-bytes, "{kv_cache_bytes}"]
  ready: /health
  timeout_s: 900

# The benchmark has no warm-up unless it is asked for one. This sends one full batch first.
command: [vllm, bench, serve, --model, "{model}", --host, 127.0.0.1, --port, "{port}",
          --dataset-name, random, --random-input-len, 1024, --random-output-len, 128, --ignore-eos,
          --num-prompts, 200, --max-concurrency, "{concurrency}", --num-warmups, "{concurrency}",
          --save-result, --result-dir, "{scratch}", --result-filename, result.json]
results: "{scratch}/result.json"

metrics:
  memory:
  output_throughput: {unit: tokens/s, better: higher}
  median_ttft: {unit: ms, better: lower}
  median_tpot: {unit: ms, better: lower}
  p99_tpot: {unit: ms, better: lower, floor: {relative: 0.25}}
  completed: {better: higher}
# The benchmark ends well even if requests fail, and its times are then flattering.
limits: {completed: {min: 200}}
