"""Fit the detector's weights: python benchmarks/fit_detector.py SERIES.jsonl [0|1]

With 0 or 1 it fits on that half of the groups, and the other half shows how the score carries over.
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import scoring
from tracker.analysis import changes, evidence

ROUNDS, TRIES, KEPT = 55, 30, 8
START = (3.7, 2.6, 0.3, 0.9, -0.7, -1.9, -3.7, -1.1, 0, -10)


def main() -> None:
    series = scoring.load(Path(sys.argv[1]))
    places, rows = [], []
    for number, each in enumerate(series):
        last = len(each.values) - 1
        for night in range(2, last + 1) if len(each.values) == scoring.LONG else [last]:
            for found in evidence.candidates(
                *changes.scaled(np.array(each.values[: night + 1]), changes.DEFAULT_FLOOR)
            ):
                places.append((number, night, found.cut, found.plain))
                rows.append(found.evidence)
    where, table = np.array(places), np.array(rows, dtype=float)

    def score(weights: NDArray[np.float64], halves: list[int]) -> list[float]:
        alerts: list[list[tuple[int, int]]] = [[] for _ in series]
        for number, night, cut in where[(table @ weights > 0) | (where[:, 3] > 0), :3].tolist():
            alerts[number].append((night, cut))
        figures: list[float] = []
        for is_long in (False, True):
            chosen = [
                n
                for n, s in enumerate(series)
                if s.half in halves and (len(s.values) == scoring.LONG) == is_long
            ]
            some = [series[n] for n in chosen]
            final = [(a for a in alerts[n] if a[0] == len(series[n].values) - 1) for n in chosen]
            figures.append(scoring.f1(some, [list(scoring.first_raised(each)) for each in final]))
        return [*figures, *scoring.timely(some, [scoring.first_raised(alerts[n]) for n in chosen])]

    def merit(short: float, long: float, timely: float, false: float) -> float:
        return (
            1.5 * min(short, 0.9) + 4 * min(long, 0.907) + 2 * min(timely, 0.76) - 0.08 * max(0, false - 1.85)
        )

    halves = [int(sys.argv[2])] if len(sys.argv) > 2 else [0, 1]
    random, weights = np.random.default_rng(0), np.array(START, dtype=float)
    mean, spread = table.mean(axis=0)[:-1], np.append(table.std(axis=0)[:-1], 1)
    for number in range(ROUNDS):
        moves = random.normal(size=(TRIES, len(weights))) * max(0.12, 0.35 * 0.97**number) / spread
        moves[:, -1] -= moves[:, :-1] @ mean  # so that a change of one weight does not move the threshold too
        best = np.argsort([merit(*score(weights + move, halves)) for move in moves])[-KEPT:]
        weights = np.round(weights + moves[best].mean(axis=0), 2)
    print("weights", weights.tolist())
    for shown in ([0], [1], [0, 1]):
        print(
            f"halves {shown}: F1 short, F1 long, timely F1, false alerts:", np.round(score(weights, shown), 3)
        )


if __name__ == "__main__":
    main()
