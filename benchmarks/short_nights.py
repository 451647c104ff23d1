"""A matrix that does not fit its night: python benchmarks/short_nights.py FOLDER [--cases 200 --fit 60 ...]

Each night is a real `tracker nightly` over a real repository and database. Only the trials are simulated:
a trial moves the tracker's clock on by its cost, and gives its case's level at that commit, with noise.
"""

import argparse
import json
import math
import random
import time
import venv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path
from statistics import mean
from unittest import mock

from planted_repository import PlantedRepository
from tracker.config.settings import load
from tracker.domain.plans import CasePlan
from tracker.domain.progress import Progress
from tracker.domain.results import Result, Sample, Status, Trial
from tracker.history import History
from tracker.jobs.nightly import Request, nightly
from tracker.measure import case
from tracker.measure.launch import TrialContext

FIRST_NIGHT = date(2026, 1, 1)
COMMITS_A_NIGHT = 3
USUAL_COST_S, COST_SPREAD, COST_NOISE = 60, 0.7, 0.1  # The last two are of the cost's logarithm.
NOISES = (0.002, 0.01)  # The cases' own lie between these.
SIZES = (0.08, 0.3)  # of the steps
WITH_PRIORITY = 0.1  # of the cases


@dataclass(frozen=True)
class Step:
    night: int
    commit: int  # its number
    cases: tuple[str, ...]
    size: float


@dataclass
class Machine(Progress):
    """It stands in for the processes, and notes which cases each night measures."""

    draw: random.Random
    costs: dict[str, float]
    noises: dict[str, float]
    steps: list[Step]
    now: float = 0
    night: int = 0
    began_at: float = 0
    lengths: dict[int, float] = field(default_factory=dict)
    turns: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def trial(self, plan: CasePlan, context: TrialContext, *_: object) -> Trial:
        name, commit = plan.case.name, int((context.folder / "number").read_text())
        level = math.prod(
            1 + each.size for each in self.steps if name in each.cases and each.commit <= commit
        )
        seconds = self.costs[name] * self.draw.lognormvariate(0, COST_NOISE)
        self.now += seconds
        latency = 10 * level * self.draw.gauss(1, self.noises[name])
        return Trial(Status.OK, samples=(Sample("latency", latency),), duration_s=seconds)

    def planned(self, cases: int) -> None:
        self.began_at = self.now

    def finished(self, result: Result, trials: Sequence[Trial]) -> None:
        self.turns[result.case.name].append(self.night)
        self.lengths[self.night] = self.now - self.began_at

    @contextmanager
    def running(self) -> Iterator[None]:
        with (
            mock.patch.object(case, "run_trial", self.trial),
            mock.patch.object(time, "monotonic", lambda: self.now),
        ):
            yield


@dataclass(frozen=True)
class Outcome:
    overruns: list[float]  # of each night, as shares of the budget
    fair_turn: float  # in nights
    longest_wait: int
    planted: int  # the steps, once for each case that they slow
    found: int  # of those, the ones in an incident that names their commit
    innocents: int  # incidents that name a commit which slowed none of their cases
    false_alarms: int  # regressions that opened, and name no commit
    false_gains: int  # and improvements, of which none is planted


def plant(draw: random.Random, names: Sequence[str], nights: range, count: int) -> list[Step]:
    """Every third step slows several cases, which then show it on different nights."""
    steps = []
    for number, commit in enumerate(
        draw.sample(range(nights.start * COMMITS_A_NIGHT, nights.stop * COMMITS_A_NIGHT), count)
    ):
        cases = draw.sample(names, 3 if number % 3 == 2 else 1)
        steps.append(Step(commit // COMMITS_A_NIGHT, commit, tuple(cases), draw.uniform(*SIZES)))
    return steps


def suite_of(cases: int) -> str:
    suite = {
        "name": "net",
        "command": ["true"],
        "matrix": {"n": list(range(cases))},
        "metrics": {"latency": {"pattern": "(.+)"}},
        "overrides": [{"when": {"n": list(range(math.ceil(WITH_PRIORITY * cases)))}, "priority": 1}],
    }
    return json.dumps(suite)


def simulate(folder: Path, cases: int, fit: int, nights: int, steps: int, seed: int = 0) -> Outcome:
    """No step comes before every case can have a baseline, or too late for its case to have another turn."""
    draw, names = random.Random(seed), [f"net_{number}" for number in range(cases)]
    costs = {name: USUAL_COST_S * draw.lognormvariate(0, COST_SPREAD) for name in names}
    noises = {name: draw.uniform(*NOISES) for name in names}
    budget_s, fair_turn = fit * mean(costs.values()), cases / fit
    longest = math.floor(2 * fair_turn)
    machine = Machine(draw, costs, noises, plant(draw, names, range(3 * longest, nights - longest), steps))

    repository = PlantedRepository(folder / "models")
    (repository.path / "suite.yaml").write_text(suite_of(cases))
    venv.create(folder / "bare", symlinks=True)  # Each build lists its packages, and this has none.
    own = {
        "repo": "models",
        "suites": "models/suite.yaml",
        "db": "tracker.db",
        "cache": "cache",
        "lock": "lock",
    }
    own["python"] = "bare/bin/python"
    (folder / "tracker.yaml").write_text(json.dumps(own | {"night_budget_s": budget_s}))
    settings, shas = load(folder / "tracker.yaml"), list[str]()
    for machine.night in range(nights):
        for _ in range(COMMITS_A_NIGHT):
            (repository.path / "number").write_text(str(len(shas)))
            shas.append(repository.commit(f"Change {len(shas)}"))
        with machine.running():
            nightly(settings, Request(night=FIRST_NIGHT + timedelta(machine.night)), machine, lambda _: None)

    with History.open(settings) as history:
        opened = [each for each in history.incidents() if each.confirmed_on and not each.is_retracted]
    planted = {(name, shas[step.commit]) for step in machine.steps for name in step.cases}
    named = [
        {(series.case, culprit.sha) for series in each.members for culprit in each.finding.culprits}
        for each in opened
        if each.finding
    ]
    idle = [each.kind for each in opened if not (each.finding and each.finding.culprits)]
    return Outcome(
        overruns=[seconds / budget_s - 1 for seconds in machine.lengths.values()],
        fair_turn=fair_turn,
        longest_wait=max(b - a for name in names for a, b in pairwise([-1, *machine.turns[name], nights])),
        planted=len(planted),
        found=len(planted & set().union(*named)),
        innocents=sum(
            bool({sha for _, sha in pairs} - {sha for _, sha in pairs & planted}) for pairs in named
        ),
        false_alarms=idle.count("regression"),
        false_gains=idle.count("improvement"),
    )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    for name, default in {"cases": 200, "fit": 60, "nights": 90, "steps": 24, "seed": 0}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = vars(parser.parse_args())
    outcome = simulate(options.pop("folder").resolve(), **options)
    overruns, turns = outcome.overruns, outcome.longest_wait / outcome.fair_turn
    print(f"A night against its budget: {mean(overruns):+.1%} on average, and {max(overruns):+.1%} at most.")
    print(f"The longest wait: {outcome.longest_wait} nights, which is {turns:.2f} fair turns.")
    print(f"Found with their commits: {outcome.found} of {outcome.planted} slowdowns of a case.")
    print(f"Incidents with an innocent commit: {outcome.innocents}.")
    print(f"Opened for no step: {outcome.false_alarms} regressions and {outcome.false_gains} improvements.")


if __name__ == "__main__":
    main()
