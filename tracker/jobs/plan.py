"""`tracker plan`: which cases there are, which of them this machine can run, and how long they will take."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from tracker.config import selection
from tracker.config.settings import Settings
from tracker.domain import reasons
from tracker.domain.agenda import Booking
from tracker.domain.plans import CasePlan
from tracker.domain.progress import Progress
from tracker.errors import TrackerError
from tracker.history import History, demands, storage
from tracker.history.continuity import Past
from tracker.investigate import runs
from tracker.investigate.pacing import Allowance, Pacer
from tracker.jobs import time_limit
from tracker.jobs.parts import Parts
from tracker.store.database import formats


@dataclass(frozen=True)
class Planned:
    case: str
    runnable: bool
    reason: str | None  # why it cannot run here, or will not tonight
    rounds: int = 0  # that tonight would give it
    expected_s: float | None = None


def plan(settings: Settings, only: Sequence[str], progress: Progress) -> list[Planned]:
    """It reads the suites as they are in the working tree, and builds nothing."""
    parts = Parts(settings, progress)
    root = parts.repository.root if parts.repository else None
    found = selection.load_plans(settings.suites, only, root, root, progress)
    selection.check_data(settings.data, found)
    workspace = parts.recipe.workspace(root)
    software = parts.rig.probe(workspace, found.chosen)
    if (own_torch := parts.python.own_torch) and not own_torch.is_made:
        software = own_torch.expected(found.chosen)
    elif software.error:
        progress.note(f"{workspace.python} does not run yet, so this plan is for the tracker's own Python.")
        software = parts.rig.probe(replace(parts.recipe, python=None).workspace(root), found.chosen)
    why_not = {each.case.name: parts.rig.why_not(each, software, workspace) for each in found.chosen}
    not_due = {each.case.name: runs.why_not_due(each, settings.today()) for each in found.chosen}
    due = [each for each in found.chosen if not why_not[each.case.name] and not not_due[each.case.name]]
    bookings = {each.case: each for each in _bookings(parts, due)}
    planned = []
    for case, unable in why_not.items():
        _, rounds, seconds = bookings.get(case, Booking(case, 0, None))
        reason = None if rounds else str(unable or not_due[case] or reasons.say("put_off"))
        planned.append(Planned(case, unable is None, reason, rounds, seconds and round(seconds, 1)))
    return planned


def _bookings(parts: Parts, plans: Sequence[CasePlan]) -> list[Booking]:
    settings = parts.settings
    try:
        allowance = _from_history(parts, plans)
    except TrackerError as error:
        parts.progress.note(f"No case's time is known. {error}")
        allowance = Allowance(budget_s=settings.night_budget_s)
    job_ends_at = time_limit.measuring_ends_at(settings.time_limit_s)
    return Pacer(plans, replace(allowance, job_ends_at=job_ends_at)).bookings()


def _from_history(parts: Parts, plans: Sequence[CasePlan]) -> Allowance:
    """Of a database in an older format it reads a copy, since looking at the plan must upgrade nothing."""
    settings, today = parts.settings, parts.settings.today()
    with ExitStack() as stack:
        database = stack.enter_context(storage.for_reading(settings, migrate=False))
        if (stored_format := database.examine()) is None:
            return Allowance(budget_s=settings.night_budget_s)
        if stored_format == formats()[-1]:
            history = stack.enter_context(History.read(settings))
        else:
            history = History(stack.enter_context(database.private_copy()), settings)
        testbed = parts.rig.machine.testbed(settings.testbed)
        if not settings.testbed:
            with history.database.read() as connection:
                testbed = Past.read(connection, settings.branch).testbed_of(testbed, today)
        claims = demands.of_cases(history, testbed.name, today, plans)
    return Allowance(claims, settings.night_budget_s, search_s=settings.search_budget_s)
