"""Fit the detector's weights and rank thresholds: python benchmarks/fit_detector.py SERIES.jsonl [0|1]

With 0 or 1 it fits on that half of the groups, and the other half shows how the score carries over.
"""

import itertools
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import scoring
from tracker.analysis.detect import changes, partition, rank_test, score

ROUNDS, TRIES, KEPT = 60, 30, 8
START = (3.7, 2.6, 0.3, 0.9, -0.7, -1.9, -3.7, -1.1, 0, -10)
RANK_RULES = list(itertools.product((11, 12, 13, 14), (0.04, 0.05, 0.06)))  # ORDER and WIDE

Weights = NDArray[np.float64]
Rule = tuple[int, float]


class Nights:
    """All that the detector sees on each night, so that a setting can be scored without running it again."""

    def __init__(self, series: list[scoring.Series]) -> None:
        self.series = series
        self.by_rank: dict[Rule, dict[tuple[int, int], list[int]]] = {rule: {} for rule in RANK_RULES}
        places, rows = [], []
        for number, each in enumerate(series):
            last = len(each.values) - 1
            for night in range(2, last + 1) if len(each.values) == scoring.LONG else [last]:
                x, noise, floor = changes.scaled(np.array(each.values[: night + 1]), changes.DEFAULT_FLOOR)
                bounds = partition.stretches(x / noise, floor / noise)
                for found in score.candidates(x, noise, floor, bounds):
                    places.append((number, night, found.cut, found.plain))
                    rows.append(found.evidence)
                for (order, wide), kept in self.by_rank.items():
                    if cuts := list(
                        rank_test.steps(x, bounds, rank_test.least_step(noise, floor, wide), order)
                    ):
                        kept[number, night] = cuts
        self.where, self.table = np.array(places), np.array(rows, dtype=float)

    def score(self, weights: Weights, rule: Rule, halves: list[int]) -> list[float]:
        """F1 on the short series and on the long ones, timely F1, and false alerts."""
        scores = self.table @ weights + score.PLAIN_SCORE * self.where[:, 3]
        weighed: dict[tuple[int, int], list[tuple[int, float]]] = {key: [] for key in self.by_rank[rule]}
        passed = zip(self.where[scores > 0].tolist(), scores[scores > 0].tolist(), strict=True)
        for (number, night, cut, _), weight in passed:
            weighed.setdefault((number, night), []).append((cut, weight))
        alerts: list[list[tuple[int, int]]] = [[] for _ in self.series]
        for (number, night), found in sorted(weighed.items()):
            if self.series[number].half in halves:
                cuts = changes.confirmed_cuts(night + 1, found, self.by_rank[rule].get((number, night), ()))
                alerts[number] += [(night, cut) for cut in cuts]
        figures = []
        for is_long in (False, True):
            chosen = [
                (each, found)
                for each, found in zip(self.series, alerts, strict=True)
                if each.half in halves and (len(each.values) == scoring.LONG) == is_long
            ]
            some = [each for each, _ in chosen]
            final = [[cut for night, cut in found if night == len(s.values) - 1] for s, found in chosen]
            figures.append(scoring.f1(some, final))
        return [*figures, *scoring.timely(some, [scoring.first_raised(found) for _, found in chosen])]


def merit(short: float, long: float, timely: float, false: float) -> float:
    """The worst of the four counts most, so that none is traded away."""
    slack = [(short - 0.89) / 0.02, (long - 0.9) / 0.01, (timely - 0.75) / 0.02, (2 - false) / 0.5]
    return min(slack) + 0.2 * sum(min(each, 0.5) for each in slack)


def main() -> None:
    nights = Nights(scoring.load(Path(sys.argv[1])))
    halves = [int(sys.argv[2])] if len(sys.argv) > 2 else [0, 1]
    random, weights, rule = np.random.default_rng(0), np.array(START, dtype=float), RANK_RULES[4]
    mean, spread = nights.table.mean(axis=0)[:-1], np.append(nights.table.std(axis=0)[:-1], 1)
    for number in range(ROUNDS):
        moves = random.normal(size=(TRIES, len(weights))) * max(0.12, 0.35 * 0.97**number) / spread
        moves[:, -1] -= moves[:, :-1] @ mean  # so that a change of one weight does not move the threshold too
        best = np.argsort([merit(*nights.score(weights + move, rule, halves)) for move in moves])[-KEPT:]
        weights = np.round(weights + moves[best].mean(axis=0), 2)
        if number % 10 == 9:
            rule = max(RANK_RULES, key=lambda each: merit(*nights.score(weights, each, halves)))
    print("weights", weights.tolist(), "ORDER and WIDE", rule)
    for shown in ([0], [1], [0, 1]):
        figures = np.round(nights.score(weights, rule, shown), 3)
        print(f"halves {shown}: F1 short, F1 long, timely F1, false alerts:", figures)


if __name__ == "__main__":
    main()
