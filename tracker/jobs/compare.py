"""Measure two commits in turns, until each case's difference is known."""

import contextlib
from collections.abc import Iterator, Sequence

from tracker.analysis import floors
from tracker.analysis.contrast import Contrast
from tracker.config.settings import Settings
from tracker.domain import units
from tracker.domain.findings import Compared, Comparison
from tracker.domain.globs import name_matches
from tracker.domain.metrics import SECONDARY
from tracker.domain.progress import Progress
from tracker.domain.results import Case, Result, Status
from tracker.errors import TrackerError
from tracker.investigate.runner import Lab, OutOfBudget, Unmeasurable
from tracker.jobs.bisect import repository_of

MOST_PAIRS = 10

Sides = tuple[list[Result], list[Result]]


def compare(settings: Settings, refs: Sequence[str], only: Sequence[str], progress: Progress) -> Comparison:
    """Nothing is stored, so no baseline moves."""
    repository = repository_of(settings)
    base, head = (repository.revision(ref) for ref in refs)
    found: dict[str, dict[str, Sides]] = {}  # by plan, and by case within it
    with Lab.open(settings, progress) as lab, _saying_when_cut_short(progress):
        lab.cases(base.sha, ["*"])  # so that a base that does not build is said to
        found = {name: {name: ([], [])} for name in lab.cases(head.sha, only or ["*"])}
        for number in range(MOST_PAIRS):
            left = [name for name, cases in found.items() if not number or _is_open(cases, settings)]
            # A commit's cases together, since changing commits may mean building; each commit first in turn.
            for side in (0, 1) if number % 2 else (1, 0):
                for name in left:
                    sha = (base, head)[side].sha
                    progress.note(f"Round {number + 1}: {sha[:7]} {name}")
                    for result in _trial(lab, sha, name):
                        found[name].setdefault(result.case.name, ([], []))[side].append(result)
    rows = [row for cases in found.values() for row in _rows(cases, settings)]
    wanted = [*only, *(f"{pattern}/*" for pattern in only)]
    rows = [row for row in rows if not only or name_matches(row.case, wanted) or not row.metric]
    if not any(row.metric or row.reason for row in rows):
        raise TrackerError("Nothing was measured on both commits. Check --only, or raise --budget-s.")
    return Comparison(base, head, tuple(rows), settings.repo_url or head.repo_url)


@contextlib.contextmanager
def _saying_when_cut_short(progress: Progress) -> Iterator[None]:
    try:
        yield
    except OutOfBudget:
        progress.note("The budget ran out, or the GPU stayed busy; what is not settled is shown as unsure.")


def _trial(lab: Lab, sha: str, name: str) -> list[Result]:
    try:
        return lab.measure(sha, Case(name))
    except Unmeasurable as error:
        return [Result(Case(name), Status.SKIPPED, str(error))]


def _is_open(cases: dict[str, Sides], settings: Settings) -> bool:
    return any(row.verdict == "unsure" and row.metric for row in _rows(cases, settings))


def _rows(cases: dict[str, Sides], settings: Settings) -> list[Compared]:
    rows = []
    for name, (base, head) in cases.items():
        old, new = (next((r for r in side if r.status is not Status.OK), None) for side in (base, head))
        statuses = [
            bad.status if bad else Status.OK if side else Status.MISSING
            for bad, side in ((old, base), (new, head))
        ]
        if statuses != [Status.OK, Status.OK]:
            trouble = new or old
            rows.append(Compared(name, statuses[0], statuses[1], reason=trouble.reason if trouble else ""))
            continue
        shown = [point for point in base[0].points if point.metric.name not in SECONDARY] or base[0].points
        for point in shown:
            metric, sign = point.metric, 1 if point.metric.better == "lower" else -1
            first, second = (
                [
                    units.convert(own.value, own.metric.unit, metric.unit)
                    for result in side
                    if (own := result.point(metric.name)) and units.factor(own.metric.unit, metric.unit)
                ]
                for side in (base, head)
            )
            if second:
                least = floors.least_change(metric, point.value, head[0], settings.default_floors()) or 1e-12
                contrast = Contrast.of([sign * v for v in first], [sign * v for v in second], least)
                low, high = sorted(sign * contrast.quantile(share) for share in (0.025, 0.975))
                interval = (low, high) if contrast.pairs > 1 else None
                rows.append(
                    Compared(
                        name,
                        Status.OK,
                        Status.OK,
                        metric,
                        tuple(first),
                        tuple(second),
                        interval,
                        contrast.verdict(least),
                    )
                )
    return rows
