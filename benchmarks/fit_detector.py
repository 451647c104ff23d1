"""Choose the detector's most sensitive parameters, leaving one history out.

    python benchmarks/fit_detector.py FILE FILE...

Each file is scored as by score_history.py with every setting of a small grid. It is then given the setting
that did best on the other files, so it has no say in the choice.
"""

import itertools
import sys
from collections.abc import Iterable
from pathlib import Path

import score_history
from score_history import Scorer
from tracker.analysis.detect.model import MODEL

GRID = {"confirm": (3.75, 4.0, 4.25), "visit": (2.0, 2.7, 3.6)}
FALSE_COSTS = 1.5  # times as much as a step that is missed


def cost(scorers: Iterable[Scorer]) -> float:
    totals = [
        (each.counts["false"], each.counts["opened"], each.found, each.counts["steps"]) for each in scorers
    ]
    false, opened, found, steps = map(sum, zip(*totals, strict=True))
    return float(FALSE_COSTS * false / max(1, opened) - found / max(1, steps))


def main() -> None:
    paths = [Path(each) for each in sys.argv[1:]]
    if len(paths) < 2:
        sys.exit(__doc__)
    print(score_history.HEADER)
    scores: dict[str, dict[Path, Scorer]] = {}
    for values in itertools.product(*GRID.values()):
        setting = dict(zip(GRID, values, strict=True))
        vars(MODEL).update(setting)  # The record is frozen, so that nothing but this can change it.
        scores[str(setting)] = {path: score_history.score(path) for path in paths}
        print(score_history.row(str(setting), list(scores[str(setting)].values())), flush=True)
    left_out = []
    for path in paths:
        costs = {name: cost(each[other] for other in paths if other != path) for name, each in scores.items()}
        best = min(costs, key=costs.__getitem__)
        left_out.append(scores[best][path])
        print(score_history.row(f"{path.name}, with {best}", left_out[-1:]))
    print(score_history.row("All, each left out", left_out))


if __name__ == "__main__":
    main()
