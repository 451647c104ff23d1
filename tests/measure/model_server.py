"""A small real HTTP server and its client, with the flags of `vllm serve` and `vllm bench serve`.

The server answers with the milliseconds in the file `level` of its folder. Each start adds its process id to
the file that STARTS names. Like vLLM, it takes only numbers in CUDA_VISIBLE_DEVICES, fills the card unless
its KV cache has a size, keeps what it has compiled in a cache of its own, and is slow on its first request
to the example's model.
"""

import argparse
import http.client
import http.server
import json
import os
import sys
from pathlib import Path

CARD_MIB = 80_000


def serve(words):
    parser = argparse.ArgumentParser()
    parser.add_argument("model")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--no-enable-prefix-caching", action="store_true")
    parser.add_argument("--kv-cache-memory-bytes", type=int)
    options = parser.parse_args(words)
    with Path(os.environ["STARTS"]).open("a") as starts:
        print(os.getpid(), file=starts)
    print("loading", options.model, flush=True)
    level, weights = Path("level").read_bytes(), b"w" * (60 << 20)
    for gpu in map(int, filter(None, os.environ["CUDA_VISIBLE_DEVICES"].split(","))):
        size = options.kv_cache_memory_bytes
        Path("new").write_text(str(3500 + (size >> 20) if size else int(0.92 * CARD_MIB)))
        Path("new").replace(f"GPU-{gpu}")  # as test_nvml.py reads it
    compiled = Path(os.environ.get("VLLM_CACHE_ROOT") or Path(os.environ["XDG_CACHE_HOME"], "vllm"))
    print("reusing the compiled model" if compiled.exists() else "compiling", flush=True)
    compiled.mkdir(parents=True, exist_ok=True)
    cold = iter([b"900"] if options.model.startswith("Qwen/") else [])
    health = iter([503, 503])  # It listens before it is ready.

    class Handler(http.server.BaseHTTPRequestHandler):
        is_ready = False

        def do_GET(self):
            if self.path == "/die":
                print("the engine died", flush=True)
                os._exit(3)
            if self.path == "/health":
                Handler.is_ready = next(health, 200) == 200
            self.send_response(200 if Handler.is_ready and weights else 503)
            self.end_headers()
            self.wfile.write(level if self.path == "/health" else next(cold, level))

    http.server.HTTPServer((options.host, options.port), Handler).serve_forever()


def bench(words):
    parser = argparse.ArgumentParser()
    for flag in ("model", "dataset-name", "random-input-len", "random-output-len", "result-filename"):
        parser.add_argument(f"--{flag}")
    for flag in ("port", "num-prompts", "max-concurrency"):
        parser.add_argument(f"--{flag}", type=int, default=1)
    for flag in ("ignore-eos", "save-result"):
        parser.add_argument(f"--{flag}", action="store_true")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--num-warmups", type=int, default=0)
    parser.add_argument("--result-dir", type=Path)
    parser.add_argument("--endpoint", default="/v1/completions")
    options, times = parser.parse_args(words), []
    for number in range(-options.num_warmups, options.num_prompts):
        connection = http.client.HTTPConnection(options.host, options.port)
        try:
            connection.request("GET", options.endpoint)
            answer = connection.getresponse()
        except OSError:
            continue
        if answer.status == 200 and number >= 0:
            times.append(float(answer.read()))
    ms = max(times, default=0.1)
    print(f"took {ms} ms")
    if options.save_result:
        result = {
            "backend": "openai",
            "model_id": options.model,
            "num_prompts": options.num_prompts,
            "max_concurrency": options.max_concurrency,
            "completed": len(times),
            "request_throughput": 8 * options.max_concurrency / ms,
            "output_throughput": 1000 * options.max_concurrency / ms,
            **{f"{stat}_ttft_ms": 3 * ms for stat in ("mean", "median", "p99")},
            **{f"{stat}_tpot_ms": ms for stat in ("mean", "median", "p99")},
        }
        (options.result_dir / options.result_filename).write_text(json.dumps(result))


def install(monkeypatch):
    """Put this on the path as `vllm`."""
    Path("bin").mkdir()
    Path("bin/vllm").write_text(f'#!/bin/sh\nexec {sys.executable} -S {__file__} "$@"')
    Path("bin/vllm").chmod(0o755)
    Path("starts").touch()
    Path("level").write_text("10")
    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}:{os.environ['PATH']}")
    monkeypatch.setenv("STARTS", str(Path("starts").resolve()))


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        serve(sys.argv[2:])
    else:
        bench(sys.argv[3:])
