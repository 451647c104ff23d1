"""Score what readers would have been told of a history: python benchmarks/score_history.py FILE...

Each file is imported into a database of its own, and its open regressions are read night by night. The
truth is worked out from the figures in hindsight. docs/detection.md defines the three shares.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import numpy as np

from tracker.analysis.arrays import Floats, Ints
from tracker.analysis.series import SeriesTable
from tracker.config.settings import Settings
from tracker.domain.incidents import AffectedSeries, Incident
from tracker.domain.progress import Progress
from tracker.domain.series import SeriesKey
from tracker.history import History
from tracker.jobs.import_results import Request, import_results
from tracker.readers.rows import Options

HEADER = "| History | Opened | False | Clear steps | Found in time | Untrue |\n|---|--:|--:|--:|--:|--:|"
NEAR = 2  # points between a step and the commit that is named for it
SIDE = 8  # points on each side of a clear step
IN_TIME = 4  # points
SILENT = 14  # nights after which a case is no longer measured


@dataclass
class Truth:
    """One series in hindsight. `worse` holds its logarithms, turned so that higher is worse."""

    worse: Floats
    ranks: Ints
    nights: Ints
    told: list[tuple[int, int]] = field(default_factory=list)  # each night with a point that was named on it

    def clear_steps(self) -> list[int]:
        """Of two that lie near each other, the one with the larger jump stands for both."""
        jumps, steps = np.diff(self.worse, prepend=0), list[int]()
        for point in filter(self._is_clear, range(SIDE, len(self.worse) - SIDE + 1)):
            rivals = [steps.pop()] if steps and point - steps[-1] <= NEAR else []
            steps.append(max([*rivals, point], key=jumps.__getitem__))
        return steps

    def has_step_near(self, point: int) -> bool:
        nearby = range(max(2, point - NEAR), min(point + NEAR, len(self.worse) - 3) + 1)
        return any(self._has_lasted(each) or self._is_an_outing(each) for each in nearby)

    def _is_clear(self, point: int) -> bool:
        before, after = self.worse[point - SIDE : point], self.worse[point : point + SIDE]
        return bool(after.min() > before.max() and np.median(after) - np.median(before) >= np.log(1.05))

    def _has_lasted(self, point: int) -> bool:
        """The points after it are 1.5% worse, and beyond nearly all of the last 12 or all of the last 5."""
        after = self.worse[point : point + SIDE]
        for count, share in ((12, 0.9), (5, 1.0)):
            before = self.worse[max(0, point - count) : point]
            is_beyond = np.greater.outer(after, before).mean() >= share
            if is_beyond and np.median(after) - np.median(before) >= 0.015:
                return True
        return False

    def _is_an_outing(self, point: int) -> bool:
        """For three points or more it was 4% worse, where the series around them hardly ever goes."""
        for end in range(point + 3, min(point + SIDE, len(self.worse)) + 1):
            around = np.concatenate([self.worse[max(0, point - 20) : point], self.worse[end : end + 20]])
            least = self.worse[point:end].min()
            if least > np.quantile(around, 0.95) and least >= np.median(around) + 0.04:
                return True
        return False


class Scorer:
    def __init__(self, table: SeriesTable) -> None:
        self.table = table
        self.counts: Counter[str] = Counter()
        self.found = 0.0  # Steps at one commit share one count.
        self.opened: set[int] = set()
        self.truths = {}
        for number, key in enumerate(table.keys):
            rows = table.points.of(number)
            worse = key.metric.sign * np.log(np.maximum(table.values[rows], 1e-300))
            self.truths[key] = Truth(worse, table.points.ranks[rows], table.points.nights[rows])

    def take_night(self, night: int, incidents: Sequence[Incident]) -> None:
        said: defaultdict[SeriesKey, list[tuple[float, float]]] = defaultdict(list)
        for incident in incidents:
            verdicts = []
            for change in incident.live:
                assert change.metric is not None
                key = SeriesKey(incident.machine, change.bench_case, change.metric)
                truth = self.truths[key]
                point = int(np.searchsorted(truth.ranks, self.table.order.rank(incident.bad)))
                truth.told.append((night, point))
                self.counts["claims"] += 1
                self.counts["untrue"] += not _is_true(change, truth, point, night, said[key])
                if incident.id not in self.opened and point + 3 <= len(truth.worse):
                    verdicts.append(truth.has_step_near(point))
            self.opened.add(incident.id)
            self.counts["opened"] += bool(verdicts)
            self.counts["false"] += 3 * sum(verdicts) < len(verdicts)

    def count_clear_steps(self) -> None:
        by_commit = defaultdict(list)
        for truth in self.truths.values():
            for step in truth.clear_steps():
                first, last = truth.nights[step], truth.nights[step + IN_TIME - 1]
                named = (point for night, point in truth.told if first <= night <= last)
                by_commit[truth.ranks[step]].append(any(abs(point - step) <= NEAR for point in named))
        self.counts["steps"] = len(by_commit)
        self.found = sum(sum(each) / len(each) for each in by_commit.values())


def _is_true(
    change: AffectedSeries, truth: Truth, point: int, night: int, said: list[tuple[float, float]]
) -> bool:
    """`said` holds the levels that other incidents claim of the series tonight, and gains these."""
    assert change.metric is not None
    low, high = change.metric.sign * np.log(np.maximum(change.levels, 1e-300))
    is_repeated = any(min(high, b) - max(low, a) > min(high - low, b - a) / 2 for a, b in said)
    said.append((low, high))
    known = int(np.searchsorted(truth.nights, night, "right"))
    newest = truth.worse[max(point, known - 5) : known]
    is_still_so = not len(newest) or np.median(newest) >= (low + high) / 2
    return bool(is_still_so and not is_repeated and truth.nights[known - 1] >= night - SILENT)


def score(path: Path) -> Scorer:
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(db=f"{folder}/history.db")
        import_results(settings, Request([path], (), Options(command=f"tracker import {path}")), Progress())
        with History.open(settings) as history:
            scorer = Scorer(history.table(date.min))
            for number, night in enumerate(history.nights()):
                known = history.incidents(night)
                scorer.take_night(number, [i for i in known if (i.kind, i.state) == ("regression", "open")])
    scorer.count_clear_steps()
    return scorer


def row(name: str, scorers: Sequence[Scorer]) -> str:
    counts = sum((each.counts for each in scorers), Counter[str]())

    def share(part: float, whole: str) -> str:
        return f"{part / counts[whole]:.2f}" if counts[whole] else ""

    found = share(sum(each.found for each in scorers), "steps")
    cells = [name, counts["opened"], share(counts["false"], "opened"), counts["steps"], found]
    return "| " + " | ".join(map(str, [*cells, share(counts["untrue"], "claims")])) + " |"


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print(HEADER)
    scorers = []
    for path in map(Path, sys.argv[1:]):
        scorers.append(score(path))
        print(row(path.name, scorers[-1:]), flush=True)
    print(row("All", scorers))


if __name__ == "__main__":
    main()
