"""Time attention over a share of the keys. It stands for any script that prints its own figures."""

import argparse
import statistics
import timeit

import numpy as np

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--length", type=int, required=True)
parser.add_argument("--sparsity", type=float, required=True)
parser.add_argument("--label", help="print one line, `LABEL Latency: ...`, rather than one for each round")
args = parser.parse_args()

queries, keys, values = np.random.default_rng(0).standard_normal((3, args.length, 64), dtype=np.float32)
kept = max(1, round(args.length * (1 - args.sparsity)))


def attend() -> object:
    weights = np.exp(queries @ keys[:kept].T / 8)
    return (weights / weights.sum(axis=1, keepdims=True)) @ values[:kept]


rounds = [[1000 * seconds for seconds in timeit.repeat(attend, number=1, repeat=30)] for _ in range(5)]
if args.label:
    print(f"{args.label} Latency: {statistics.median(rounds[-1]):.3f} ms")
else:
    for times in rounds:
        print(f"mean: {statistics.mean(times):.4f}, std: {statistics.stdev(times):.4f}")
