"""`tracker bisect`: for an incident, or between any two commits."""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import date

from tracker.config.settings import Settings
from tracker.domain.findings import Finding
from tracker.domain.incidents import Incident
from tracker.domain.progress import Progress
from tracker.domain.results import Case
from tracker.errors import TrackerError
from tracker.history import History
from tracker.investigate import commit_range, fixes, investigation
from tracker.jobs.parts import Parts


def bisect_incident(
    settings: Settings, number: int, again: bool, is_gain: bool, progress: Progress
) -> Finding:
    """It goes on with the night's search. The answer is kept, and shows in the latest night's report."""
    with History.open(settings) as every_branch:
        incident = every_branch.incident(number)
        known = _known_answer(incident, is_gain)
        if known and not again:
            return known
        if not incident.is_active and not _asks_for_the_fix(incident, is_gain):
            raise TrackerError(
                f"Incident {number} is {incident.state}. Use --good and --bad to search its commits."
            )
        history, parts = every_branch.on(incident.line), Parts(settings, progress)
        if incident.fingerprint and incident.machine != parts.testbed:
            here = parts.testbed.name
            raise TrackerError(
                f"Incident {number} is on {incident.testbed}, and this is {here}. Run it there."
            )
        with parts.holding_machine():
            found = investigate(parts, history, history.nights()[-1], [incident], anew=again)
            return [finding for each, finding in found if each.id == number][-1]


def bisect_range(
    settings: Settings,
    only: str,
    metric: str | None,
    good_ref: str,
    bad_ref: str,
    is_gain: bool,
    progress: Progress,
) -> Finding:
    parts = Parts(settings, progress)
    good, bad = parts.source.resolve(good_ref).sha, parts.source.resolve(bad_ref).sha
    if good == bad:
        raise TrackerError(f"--good and --bad are the same commit, {good[:7]}. Name an older one as --good.")
    parts.source.between(good, bad)  # A range that cannot be searched is refused before any build.
    with parts.holding_machine(), parts.runner(parts.builder) as runner:
        asked = (only, metric, good, bad, is_gain)
        how = (settings.suites, parts.testbed, parts.recipe, sorted(parts.builder.facts().items()))
        name = hashlib.sha256(repr((asked, how)).encode()).hexdigest()[:16]
        return commit_range.search(runner, *asked, notes=settings.cache / "searches" / f"{name}.json")


def investigate(
    parts: Parts, history: History, night: date, incidents: Sequence[Incident], anew: bool = False
) -> Iterator[tuple[Incident, Finding]]:
    """Measure each incident with the suites that it needs. Yields each finding as it changes for readers."""
    backfilled = history.backfilled()
    changed = (each.bench_case for incident in incidents for each in incident.current if each.metric)
    parts.references(history, night).before_a_search(
        {Case(case.planned_name, case.identity) for case in changed}
    )
    overlaid = [
        i for i in incidents if parts.repository and investigation.needs_todays_benchmarks(i, backfilled)
    ]
    if plain := [each for each in incidents if each not in overlaid]:
        with parts.runner(parts.builder) as runner:
            yield from investigation.investigate(history, runner, night, plain, anew)
    if overlaid:
        with parts.runner(parts.backfill_builder) as runner:
            yield from investigation.investigate(history, runner, night, overlaid, anew)


def _asks_for_the_fix(incident: Incident, is_gain: bool) -> bool:
    return is_gain and incident.kind != "improvement"


def _known_answer(incident: Incident, is_gain: bool) -> Finding | None:
    if not _asks_for_the_fix(incident, is_gain):
        narrowed = incident.finding.narrowed if incident.finding and incident.is_active else None
        is_known = investigation.is_settled(incident) and not (narrowed and narrowed.goes_on)
        return incident.finding if is_known else None
    if incident.state != "recovered":
        raise TrackerError(f"Incident {incident.id} has not recovered. Leave out --improvement.")
    return incident.finding.fix if incident.finding and not fixes.is_due(incident) else None
