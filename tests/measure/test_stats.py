"""`stat`: the figure that a point is made of."""

import pytest

from helpers import light_suite, tracker, values, write


@pytest.mark.parametrize(
    ("stat", "expected"),
    [
        ("median", 50.5),
        ("mean", 50.5),
        ("min", 1),
        ("MAX", 100),
        ("p99", 99),
        ("p7", 7),
        ("p99.9", 100),
        ("last", 1),
    ],
)
def test_a_stat_is_of_the_samples_after_warm_up(stat, expected):
    body = 'report("latency", 900, True)\nfor ms in range(100, 0, -1): report("latency", ms)'
    tracker("nightly", "--suite", light_suite(body, metrics=f"{{latency: {{stat: {stat}}}}}"))
    assert values("latency") == {"toy": expected}


@pytest.mark.slow
def test_a_tail_that_grows_is_a_regression_though_the_median_stays():
    write(
        "suite.yaml",
        """
        name: k
        command: [cat, printed]
        metrics:
          latency: {pattern: '(\\d+)'}
          tail: {unit: ms, better: lower, pattern: '(\\d+)', stat: p99}
        """,
    )
    for day in range(1, 8):
        write("printed", "10\n" * 97 + ("12\n" if day < 6 else "36\n") * 3)
        report = tracker("nightly", "--suite", "suite.yaml", "--date", f"2026-01-0{day}").out
    assert "1 regression open" in report and "| 10 ms (0.0%) |" in report and "200%" in report


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("metrics: {latency: {stat: p101}}", "a percentile such as p99"),
        ("metrics: {latency: {stat: 99}}", "a percentile such as p99"),
        ("metrics: {latency: {stat: p99}}\nresults: out.json", "needs samples"),
    ],
)
def test_a_stat_that_cannot_be_made_is_refused(rest, message):
    write("suite.yaml", f"name: k\ncommand: [bench]\n{rest}")
    error = tracker("plan", "--suite", "suite.yaml", code=2).err
    assert message in error and "suite.yaml:3" in error
