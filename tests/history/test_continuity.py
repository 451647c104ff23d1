"""Which testbed and form a new run continues."""

from datetime import date

import pytest

from tracker.domain.results import Case, Testbed
from tracker.history.continuity import Past

TODAY, YESTERDAY = date(2026, 3, 2), date(2026, 3, 1)
OLD, NEW = Testbed("pod-1", "1× GPU"), Testbed("pod-2", "1× GPU")


@pytest.mark.parametrize(
    ("known", "continued"),
    [
        ({}, NEW),
        ({OLD: (YESTERDAY, False)}, OLD),
        ({OLD: (TODAY, True)}, OLD),  # Other hosts have gone on as it before.
        ({OLD: (TODAY, False)}, NEW),  # It runs beside this one.
        ({Testbed("pod-1", "8× GPU"): (YESTERDAY, False)}, NEW),
        ({OLD: (YESTERDAY, False), NEW: (YESTERDAY, False)}, NEW),
    ],
)
def test_a_host_goes_on_from_one_with_the_same_hardware(known, continued):
    assert Past(testbeds=known).testbed_of(NEW, TODAY) == continued


def test_only_a_stat_that_differs_from_the_first_gives_another_form():
    case = Case("net", "abc")
    past = Past(first_stats={case: {"latency": "median"}})
    assert past.form_of(case, {"latency": "median", "tail": "p99"}) == case
    assert len({past.form_of(case, {"latency": stat}) for stat in ("median", "p99", "mean")}) == 3
    assert Past().form_of(case, {"latency": "p99"}) == case
