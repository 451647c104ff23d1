"""The net change between two dates or releases, in `summary` and in the month's issue."""

import re

import pytest

from helpers import SHARED, needs_shared, store_night, tracker, write
from histories import dashboard_index, import_rows, night, sha
from tracker.domain.results import Case


def net(old, new, *flags):
    """The number of cases and the change, by family and metric."""
    table = tracker("summary", old, new, *flags).out.split("\n\n")[2]
    rows = (row.strip("| ").split(" | ") for row in table.splitlines()[2:])
    return {(family, metric): (int(cases), change) for family, metric, cases, change in rows}


def history(**values):
    """A value for each night, or None. `net_a` is the case net/a."""
    rows = (
        f"{night(n)},{sha(n)},{case.replace('_', '/')},{value}"
        for case, own in values.items()
        for n, value in enumerate(own)
        if value
    )
    import_rows(rows)


def test_it_is_a_geometric_mean_of_the_cases_that_both_ends_have_and_names_the_others():
    history(
        net_a=[10] * 8 + [40] * 8,
        net_b=[1000] * 8 + [500] * 8,
        net_old=[1] * 12,
        net_new=[None] * 8 + [99] * 8,
        io_weekly=[7, *[None] * 4, 7, *[None] * 6, 14],
    )
    assert net(night(6), night(15)) == {
        ("io", "Latency"): (1, "+100% worse"),
        ("net", "Latency"): (2, "+41% worse"),
    }
    assert net(sha(6), sha(15)) == {("net", "Latency"): (2, "+41% worse")}
    assert net(night(6), night(15), "--only", "net/b") == {("net", "Latency"): (1, "-50% better")}
    text = tracker("summary", night(6), night(40)).out
    assert "Came, and so not counted: net/new." in text and re.search(r"Went, .*: net/old\.", text)
    assert f"The last night up to `{night(40)}` is {night(15)}." in text


def test_a_spike_that_passed_does_not_decide_an_end_and_a_step_on_the_last_night_does():
    history(spike=[10] * 6 + [30] + [10] * 6, step=[10] * 12 + [15])
    assert net(night(7), night(12)) == {
        ("step", "Latency"): (1, "+50% worse"),
        ("spike", "Latency"): (1, "0.0%"),
    }


def test_a_suite_is_one_family_each_metric_has_its_direction_and_a_new_definition_is_not_compared():
    for n in range(8):
        results = {
            Case("a", suite="vision"): {
                "throughput": 100 if n < 4 else 64,
                "prepare": n + 1,
                "max_abs_diff": 0,
            },
            Case("b", suite="vision"): {"throughput": 5},
            Case("c", "first" if n < 4 else "second", suite="vision"): {"throughput": 1 if n < 4 else 50},
        }
        store_night(night(n), sha(n), results)
    assert net(night(2), night(7)) == {("vision", "Throughput"): (2, "-20% worse")}
    assert "defined otherwise, and so not counted: c." in tracker("summary", night(2), night(7)).out


@pytest.mark.parametrize(
    ("old", "new", "fix"),
    [
        (night(2), night(1), "Give the earlier date first"),
        (night(-1), night(1), f"The first night is {night(0)}"),
        ("2025-02-30", night(1), "no day of the calendar"),
        (sha(0), night(2), "Give two dates, or two releases"),
    ],
)
def test_ends_that_cannot_be_compared_are_refused(old, new, fix):
    history(net=[10] * 3)
    assert fix in tracker("summary", old, new, code=2).err


def test_the_months_issue_says_what_was_lost_accepted_and_won_back_since_the_month_before(hub):
    """Night 30 is the last of January."""
    history(
        net_lost=[None] * 18 + [10] * 16 + [12] * 8,
        net_mended=[None] * 18 + [10] * 6 + [15] * 12 + [10] * 6,
        io_meant=[None] * 18 + [10] * 8 + [20] * 16,
    )
    tracker("accept", "2", "--note", "checksums", "--by", "ada")
    tracker("publish", "--date", night(41))
    [body] = (issue["body"] for issue in hub.issues)
    assert "### Net change from 2025-01-31 to 2025-02-11" in body
    assert "| io | Latency | 1 | 0.0% |\n| net | Latency | 2 | -11% better |" in body
    lost, accepted, won_back = re.findall(r"(?m)^- (\*\*[\w ]+\.\*\* .*)", body)
    assert lost == "**Lost.** Latency: net/lost is 20% slower. Incident 3."
    assert accepted.startswith("**Accepted.** Latency: io/meant") and "`checksums` (`ada`" in accepted
    assert won_back == "**Won back.** Latency: net/mended is 50% slower. Incident 1."


def test_a_first_night_that_tried_few_cases_is_not_where_the_first_month_starts(hub):
    history(net_first=[10] * 12, io_a=[None] + [10] * 5 + [20] * 6)
    tracker("publish", "--date", night(11))
    assert (
        f"from {night(1)} to" in hub.issues[0]["body"]
        and "| io | Latency | 1 | +100% worse |" in hub.issues[0]["body"]
    )
    assert dashboard_index()["start"] == str(night(1))


@needs_shared
def test_a_month_of_cuda_jl():
    header, *rows = (SHARED / "histories" / "cuda.csv").read_text().splitlines()
    own = [row for row in rows if row.startswith("2025-") and re.search(",(latency|kernel)/", row)]
    tracker("import", write("cuda.csv", "\n".join([header, *own])))
    assert net("2025-03-24", "2025-04-24") == {
        ("latency", "Time"): (3, "+8.8% worse"),
        ("kernel", "Time"): (5, "+2.1% worse"),
    }
