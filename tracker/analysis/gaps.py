"""What a night lacks: runs, cases and baselines, testbeds that have gone silent, and GPUs that stood idle."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import pairwise
from statistics import median_low

import numpy as np

from tracker.analysis.arrays import Ints
from tracker.analysis.series import SeriesTable
from tracker.domain.decisions import Decision, is_retired
from tracker.domain.night import Gaps, Silent
from tracker.domain.reasons import Reason
from tracker.domain.results import IMPORTED, Case, Result, Run, Status

USUAL = 7  # a case that ran on most of so many nights is expected tonight
REGULAR = 3  # A testbed with fewer nights was only tried out.
PACE_NIGHTS = 8  # the last nights, from which a testbed's pace is taken
GPU_FAULTS = ("no_cuda", "cuda_error", "gpus_lost")
# The machine never had a GPU, or the case was not meant to run on this night.
EXPECTED_SKIPS = ("no_gpu", "many_nodes", "other_day", "put_off", "long", "no_data")


def of_night(table: SeriesTable, night: date) -> Gaps:
    """The table may hold later nights too, as the dashboard's does. They do not count."""
    # The date of a commit that was backfilled is no night on which the job ran.
    scheduled = sorted(
        {run.night for run in table.runs.values() if run.night < night and not run.is_backfill}
    )
    if not scheduled:
        return Gaps()
    # Someone who measures once a week has not missed six nights.
    pace = median_low([(b - a).days for a, b in pairwise(scheduled[-USUAL - 1 :])] or [1])
    skipped = range(pace, (night - scheduled[-1]).days - pace + 1, pace)
    absent = _absent(table, night)
    return Gaps(
        nights=tuple(scheduled[-1] + timedelta(days) for days in skipped),
        cases=tuple(sorted(set().union(*absent.values()))),
        cases_by_testbed={testbed: sorted(cases) for testbed, cases in sorted(absent.items())},
        lost_baselines=tuple(sorted(_in_a_new_form(table, night) | _in_a_new_unit(table, night))),
        decoders=tuple(sorted(set(_decoder_changes(table, night)))),
    )


def _names(table: SeriesTable, cases: Ints) -> set[tuple[str, str]]:
    """Each is the name of a testbed and of a case."""
    return {(table.cases[number].testbed.name, table.cases[number].case.name) for number in cases.tolist()}


def _absent(table: SeriesTable, night: date) -> dict[str, set[str]]:
    """By testbed, the cases that usually run and have no result tonight."""
    if night not in table.night_numbers:
        return {}
    number, results = table.night_numbers[night], table.results
    tonight = results.on(number)
    is_expected = 2 * table.ended_on[:, max(0, number - USUAL) : number].sum(axis=1) > min(USUAL, number)
    is_expected[results.owners[tonight]] = False
    if not is_expected.any():
        return {}
    present = _names(table, results.owners[tonight])
    not_ok = _names(table, results.owners[tonight[~table.is_ok[results.outcomes[tonight]]]])
    # Imported history is no machine. Its case is present once any machine measures it.
    present |= {(IMPORTED, name) for _, name in present}
    absent: dict[str, set[str]] = {}
    for each in np.flatnonzero(is_expected).tolist():
        testbed, case = table.cases[each]
        # A benchmark of a result file is not counted again when its whole case did not run.
        is_absent = (testbed.name, case.name) not in present and (testbed.name, case.parent) not in not_ok
        is_excused = (night, testbed.name, case.name) in table.left_out or is_retired(
            table.decisions, night, testbed.name, case
        )
        if is_absent and not is_excused and not _has_moved(table, each, number, present):
            absent.setdefault(testbed.name, set()).add(case.name)
    return absent


def _has_moved(table: SeriesTable, case: int, night: int, present: Collection[tuple[str, str]]) -> bool:
    """Whether another testbed has taken the case over from one that still runs, as a shard may."""
    testbed, name = table.cases[case].testbed.name, table.cases[case].case.planned_name
    running = {each for each, _ in present}
    if testbed not in running or not any((each, name) in present for each in running - {IMPORTED}):
        return False
    last = np.flatnonzero(table.ended_on[case, :night])[-1]
    return any(
        (other.testbed.name, name) in present and not table.ended_on[number, : last + 1].any()
        for number, other in enumerate(table.cases)
        if other.case.name == name and other.testbed.name != testbed
    )


def _in_a_new_form(table: SeriesTable, night: date) -> set[str]:
    """The cases that ran before under their name, but on other hardware or with another definition."""
    if night not in table.night_numbers:
        return set()
    number = table.night_numbers[night]
    is_known = table.ended_on[:, :number].any(axis=1)
    new = _names(table, np.flatnonzero(table.ended_on[:, number] & ~is_known))
    if not new:
        return set()
    tonight = table.points.owners[table.points.on(number)]
    bridged = {table.keys[each].case.name for each in tonight[table.starts_with_a_baseline[tonight]].tolist()}
    return {case for _, case in new & _names(table, np.flatnonzero(is_known))} - bridged


def _in_a_new_unit(table: SeriesTable, night: date) -> set[str]:
    """The cases with a metric whose unit tonight does not convert to its earlier one."""
    tonight, points = table.night_numbers.get(night, -1), table.points
    return {
        table.keys[number].case.name
        for alike in table.in_several_units
        for number in alike
        if set(points.nights[points.of(number, tonight)].tolist()) == {tonight}
        and any((points.nights[points.of(other, tonight)] < tonight).any() for other in alike)
    }


def _decoder_changes(table: SeriesTable, night: date) -> Iterator[tuple[str, str]]:
    results, tonight = table.results, table.results.on(table.night_numbers.get(night, -1))
    has_decoder = np.array([bool(each.details.get("decoder")) for each in table.outcomes], bool)
    for row in tonight[has_decoder[results.outcomes[tonight]]].tolist():
        own = results.of(results.owners[row], results.nights[row])
        earlier = own[(results.nights[own] < results.nights[row]) & has_decoder[results.outcomes[own]]]
        if len(earlier):
            old, new = (table.outcome(results, each).details["decoder"] for each in (earlier[-1], row))
            if old != new:
                yield old, new


def silent_testbeds(
    runs: Iterable[Run], night: date, decided: Sequence[Decision], cases_on: Callable[[str, date], list[Case]]
) -> tuple[Silent, ...]:
    """A testbed is retired once all the cases of its last night are. `cases_on` gives those."""

    def is_awaited(silent: Silent) -> bool:
        cases = cases_on(silent.testbed, silent.last_night) or [Case("")]
        return not all(is_retired(decided, night, silent.testbed, case) for case in cases)

    return tuple(filter(is_awaited, _overdue(runs, night)))


def _overdue(runs: Iterable[Run], night: date) -> list[Silent]:
    """Each testbed is held to its own pace, so a weekly one is not missed on the six nights between."""
    nights: defaultdict[str, set[date]] = defaultdict(set)
    for run in runs:
        if run.night <= night and not run.is_backfill:
            nights[run.testbed.name].add(run.night)
    every = set().union(*nights.values())
    if night not in every:
        return []  # The report of such a night says that it has no results at all.
    # History that was imported before any measuring is no machine, and nobody waits for it.
    others = [min(own) for name, own in nights.items() if name != IMPORTED]
    if others and max(nights.get(IMPORTED, {date.max})) <= min(others):
        del nights[IMPORTED]
    found = []
    for testbed, own in sorted(nights.items()):
        recent = sorted(own)[-PACE_NIGHTS:]
        if len(recent) < REGULAR:
            continue
        due = recent[-1] + timedelta(median_low((b - a).days for a, b in pairwise(recent)))
        if due <= night:
            found.append(Silent(testbed, recent[-1], is_new=not any(due <= each < night for each in every)))
    return found


def idle_gpus(results: Iterable[tuple[str, Result]]) -> dict[str, list[Reason]]:
    """For each testbed that has GPUs, or had them, and measured none of its GPU cases: why not."""
    by_testbed: defaultdict[str, list[Result]] = defaultdict(list)
    for testbed, result in results:
        # Exports and comments carry a result's reason, and not its details.
        if "gpus" in result.details or result.reason.key in GPU_FAULTS:
            by_testbed[testbed].append(result)
    return {testbed: found for testbed, own in by_testbed.items() if (found := _why_skipped(own))}


def _why_skipped(results: Sequence[Result]) -> list[Reason]:
    reasons = list(dict.fromkeys(result.reason for result in results if result.status is Status.SKIPPED))
    if faults := [reason for reason in reasons if reason.key in GPU_FAULTS]:
        return faults
    if any(result.status is not Status.SKIPPED for result in results):
        return []
    unexpected = [reason for reason in reasons if reason.key not in EXPECTED_SKIPS]
    is_day_off = any(reason.key in ("other_day", "put_off") for reason in reasons)
    return [] if is_day_off and all(reason.key == "few_gpus" for reason in unexpected) else unexpected
