"""A small real HTTP server and its client, with the flags of `vllm serve` and `vllm bench serve`.

The server answers with the milliseconds in the file `level` of its folder. Each start adds its process id to
the file that STARTS names.
"""

import argparse
import http.client
import http.server
import json
import os
import sys
from pathlib import Path


def serve(words):
    parser = argparse.ArgumentParser()
    parser.add_argument("model")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--no-enable-prefix-caching", action="store_true")
    options = parser.parse_args(words)
    with Path(os.environ["STARTS"]).open("a") as starts:
        print(os.getpid(), file=starts)
    print("loading", options.model, flush=True)
    level, weights = Path("level").read_bytes(), b"w" * (60 << 20)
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
            self.wfile.write(level)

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
    parser.add_argument("--result-dir", type=Path)
    parser.add_argument("--endpoint", default="/v1/completions")
    options, times = parser.parse_args(words), []
    for _ in range(options.num_prompts):
        connection = http.client.HTTPConnection(options.host, options.port)
        try:
            connection.request("GET", options.endpoint)
            answer = connection.getresponse()
        except OSError:
            continue
        if answer.status == 200:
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


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        serve(sys.argv[2:])
    else:
        bench(sys.argv[3:])
